import unittest
from datetime import date, timedelta

from duebook import Calendar, due_date


class ClosureTest(unittest.TestCase):
    def test_friday_holiday(self):
        calendar = Calendar([date(2025, 7, 4)])
        self.assertEqual(calendar.roll_forward(date(2025, 7, 4)), date(2025, 7, 7))

    def test_holidays_on_both_sides_of_a_weekend(self):
        calendar = Calendar(date(2025, 12, n) for n in (25, 26, 29, 30))
        self.assertEqual(calendar.roll_forward(date(2025, 12, 25)), date(2025, 12, 31))

    def test_summer_shutdown(self):
        weeks = [date(2025, 8, 4) + timedelta(days=n) for n in range(19)]
        calendar = Calendar(day for day in weeks if day.weekday() < 5)
        self.assertEqual(due_date(date(2025, 7, 5), "net 30", calendar), date(2025, 8, 25))

    def test_no_holidays(self):
        self.assertEqual(Calendar().roll_forward(date(2024, 12, 25)), date(2024, 12, 25))
