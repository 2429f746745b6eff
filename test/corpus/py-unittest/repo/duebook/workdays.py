"""Working days."""

from datetime import timedelta

ONE_DAY = timedelta(days=1)
WEEKEND = (5, 6)


class Calendar:
    def __init__(self, holidays=()):
        self.holidays = frozenset(holidays)

    def is_workday(self, day):
        return day.weekday() not in WEEKEND and day not in self.holidays

    def roll_forward(self, day):
        """Return the first working day on or after `day`."""
        while day.weekday() in WEEKEND:
            day += ONE_DAY
        if day in self.holidays:
            day += ONE_DAY
        return day
