import pytest

from jobline import RetryPolicy


@pytest.mark.parametrize(
    "settings, expected",
    [
        ({}, [0.5, 1]),
        ({"attempts": 7, "base": 1, "cap": 20}, [1, 2, 4, 8, 16, 20]),
        ({"attempts": 4, "base": 0.004, "factor": 5}, [0.004, 0.02, 0.1]),
    ],
)
def test_schedule(settings, expected):
    got = RetryPolicy(**settings).schedule()
    assert [round(float(d), 6) for d in got] == expected
