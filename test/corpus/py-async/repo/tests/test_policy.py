import pytest

from jobline import RetryPolicy
from jobline.policy import load_policy


@pytest.mark.parametrize(
    "attempt, expected",
    [
        (1, 0.1),
        (3, 0.9),
        (9, 5),
    ],
)
def test_delay(policy, attempt, expected):
    assert policy.delay_for(attempt) == pytest.approx(expected)


def test_constant_delay():
    assert RetryPolicy(base=2, factor=1).schedule() == [2, 2]


def test_attempt_zero(policy):
    with pytest.raises(ValueError, match="from 1"):
        policy.delay_for(0)


def test_needs_an_attempt():
    with pytest.raises(ValueError):
        RetryPolicy(attempts=0)


def test_load(tmp_path):
    path = tmp_path / "policy.json"
    path.write_text('{"attempts": 7}')
    assert load_policy(path) == RetryPolicy(attempts=7)
