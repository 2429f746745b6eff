import unittest

import pytest

from cronish import CronError, parse


class TestFields:
    def test_step(self):
        assert parse("10-30/10 * * * *")["minute"] == [10, 20, 30]

    def test_month_range(self):
        assert parse("0 0 1 MAR-MAY *")["month"] == [3, 4, 5]

    def test_weekday_range(self):
        assert parse("0 9 * * MON-FRI")["weekday"] == [1, 2, 3, 4, 5]


class TestErrors:
    @pytest.mark.parametrize("text", ["* * *", "60 * * * *", "*/0 * * * *", "0 0 * * xyz"])
    def test_refused(self, text):
        with pytest.raises(CronError):
            parse(text)


class MessageTests(unittest.TestCase):
    def test_names_the_field(self):
        with self.assertRaisesRegex(CronError, "hour out of range"):
            parse("0 24 * * *")
