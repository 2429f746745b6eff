import time
from unittest.mock import Mock

import pytest

from tidings import Client


class Clock:
    def __init__(self):
        self.now = 1767268800.0  # 2026-01-01 12:00:00 UTC
        self.slept = []

    def sleep(self, seconds):
        self.slept.append(seconds)
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(time, 'time', lambda: clock.now)
    monkeypatch.setattr(time, 'sleep', clock.sleep)
    return clock


@pytest.fixture
def transport():
    return Mock(name='transport')


@pytest.fixture
def client(transport, clock):
    return Client(transport)
