import asyncio

import pytest

from jobline import Outcome, State, run_all, run_job


def test_first_time(policy, sleeps, failing):
    assert asyncio.run(run_job(failing(0), policy)) == Outcome(State.DONE, 1, "ok")
    assert sleeps == []


def test_backs_off(policy, sleeps, failing):
    outcome = asyncio.run(run_job(failing(2), policy))
    assert outcome.state is State.DONE
    assert sleeps == pytest.approx([0.1, 0.3])


def test_gives_up(policy, sleeps, failing, caplog):
    assert asyncio.run(run_job(failing(9), policy)).state is State.FAILED
    assert "attempt 4 failed: busy" in caplog.text


def test_keeps_order(policy, sleeps, failing):
    outcomes = asyncio.run(run_all([failing(1), failing(0)], policy))
    assert [o.attempts for o in outcomes] == [2, 1]
