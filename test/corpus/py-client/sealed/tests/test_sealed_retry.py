import pytest

from tidings.headers import retry_after


@pytest.mark.parametrize(("now", "value", "expected"), [
    (1767268800, "Thu, 01 Jan 2026 12:05:07 GMT", 307),
    (1767268800, "Wed, 31 Dec 2025 23:00:00 GMT", 0),
    (1767311990, "Fri, 02 Jan 2026 00:00:10 GMT", 20),
    (1767268810, "Thu, 01 Jan 2026 12:00:45 GMT", 35),
    (1769947200, "Sun, 01 Feb 2026 12:01:00 GMT", 60),
])
def test_dates(clock, now, value, expected):
    clock.now = float(now)
    assert retry_after(value) == expected


def test_unreadable(clock):
    assert retry_after("next week, GMT") is None
