from duebook import due_date

from .support import CalendarCase, day


class DueDateTest(CalendarCase):
    def test_net(self):
        self.assertDay(due_date(day("2024-01-09"), "net 30", self.calendar), "2024-02-08")

    def test_end_of_month(self):
        self.assertDay(due_date(day("2024-02-03"), "EOM", self.calendar), "2024-02-29")

    def test_due_over_easter(self):
        due = due_date(day("2024-03-15"), "net 14", self.calendar)
        self.assertDay(due, "2024-04-02")

    def test_unknown_terms(self):
        with self.assertRaisesRegex(ValueError, "unknown terms: 'soon'"):
            due_date(day("2024-01-09"), "soon", self.calendar)
