import unittest
from datetime import date
from pathlib import Path

from duebook import Calendar

LEDGERS = Path(__file__).parent / "ledgers"
HOLIDAYS = ["2024-01-01", "2024-03-29", "2024-04-01", "2024-05-06", "2024-12-25", "2024-12-26"]


def day(text):
    return date.fromisoformat(text)


class CalendarCase(unittest.TestCase):
    def setUp(self):
        self.calendar = Calendar(map(day, HOLIDAYS))

    def assertDay(self, actual, expected):
        self.assertEqual(actual, day(expected))
