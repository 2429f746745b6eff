import pytest

from cronish import CronError, parse


class TestWeekdayNames:
    @pytest.mark.parametrize("number, name", list(enumerate("SUN mon Tue wed THU fri sat".split())))
    def test_name(self, number, name):
        assert parse(f"1 1 * * {name}")["weekday"] == [number]

    def test_only_in_their_field(self):
        with pytest.raises(CronError):
            parse("mon 1 * * *")
