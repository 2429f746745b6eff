from .support import CalendarCase, day


class IsWorkdayTest(CalendarCase):
    def test_weekday(self):
        self.assertTrue(self.calendar.is_workday(day("2024-02-14")))

    def test_closed_days(self):
        self.assertFalse(self.calendar.is_workday(day("2024-02-17")))
        self.assertFalse(self.calendar.is_workday(day("2024-05-06")))


class RollForwardTest(CalendarCase):
    def test_weekday(self):
        self.assertDay(self.calendar.roll_forward(day("2024-02-14")), "2024-02-14")

    def test_weekend(self):
        self.assertDay(self.calendar.roll_forward(day("2024-02-17")), "2024-02-19")

    def test_holidays(self):
        rows = [
            ("2024-01-01", "2024-01-02"),
            ("2024-05-04", "2024-05-07"),
            ("2024-03-29", "2024-04-02"),
            ("2024-12-25", "2024-12-27"),
        ]
        for start, expected in rows:
            with self.subTest(start=start):
                self.assertDay(self.calendar.roll_forward(day(start)), expected)
