"""When to try a failed job again."""

import json
from dataclasses import dataclass


@dataclass
class RetryPolicy:
    attempts: int = 3
    base: float = 0.5
    factor: float = 2.0
    cap: float = 30.0

    def __post_init__(self):
        if self.attempts < 1:
            raise ValueError('attempts must be at least 1')

    def delay_for(self, attempt):
        """Seconds to wait after failed attempt number `attempt`, counted from 1."""
        if attempt < 1:
            raise ValueError('attempts are counted from 1')
        return min(self.base * self.factor ** attempt, self.cap)

    def schedule(self):
        return [self.delay_for(n) for n in range(1, self.attempts)]


def _read(path):
    with open(path, encoding='utf-8') as handle:
        return json.load(handle)


def load_policy(path):
    return RetryPolicy(**_read(path))
