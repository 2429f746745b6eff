import csv

from duebook import render

from .support import LEDGERS, CalendarCase


class StatementTest(CalendarCase):
    def test_ledgers(self):
        for source in sorted(LEDGERS.glob("*.csv")):
            with self.subTest(ledger=source.stem):
                rows = csv.reader(source.read_text().splitlines())
                expected = source.with_suffix(".out").read_text()
                self.assertEqual(render(rows, self.calendar), expected)
