from datetime import date
from pathlib import Path

from tally import usage_report

EXPECTED = Path(__file__).parent / "expected"
BUCKETS = [("logs", 1536, "0.125"), ("media", 1073741000, "1204.5"), ("scratch", 512, "0")]


def test_usage_report():
    assert usage_report(date(2026, 3, 3), BUCKETS) == (EXPECTED / "usage.txt").read_text()


def test_empty_report():
    assert usage_report(date(2026, 3, 3), []).startswith("Usage on 3 Mar 2026: 0 buckets")
