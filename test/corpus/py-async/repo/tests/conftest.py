import asyncio

import pytest

from jobline import RetryPolicy


@pytest.fixture
def policy():
    return RetryPolicy(attempts=4, base=0.1, factor=3, cap=5)


@pytest.fixture
def sleeps(monkeypatch):
    seen = []

    async def record(delay):
        seen.append(delay)

    monkeypatch.setattr(asyncio, "sleep", record)
    return seen


@pytest.fixture
def failing():
    def make(times):
        errors = [OSError("busy")] * times

        async def job():
            if errors:
                raise errors.pop()
            return "ok"

        return job

    return make
