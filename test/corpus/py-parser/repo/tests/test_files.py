import pytest

from cronish import format_crontab, normalize

from .support import DATA, rows


class TestNormalize:
    @pytest.mark.parametrize("text, expected", rows("expressions.tsv"))
    def test_row(self, text, expected):
        assert normalize(text) == expected


class TestCrontab:
    @pytest.mark.parametrize("path", sorted(DATA.glob("*.crontab")), ids=lambda p: p.stem)
    def test_golden(self, path):
        assert format_crontab(path.read_text()) == path.with_suffix(".golden").read_text()
