"""Run jobs under a retry policy."""

import asyncio
import enum
import logging
from dataclasses import dataclass

log = logging.getLogger('jobline')


class State(enum.Enum):
    DONE = 'done'
    FAILED = 'failed'


@dataclass
class Outcome:
    state: State
    attempts: int
    value: object = None


async def run_job(job, policy):
    for attempt in range(1, policy.attempts + 1):
        try:
            return Outcome(State.DONE, attempt, await job())
        except Exception as error:
            log.warning('attempt %d failed: %s', attempt, error)
            if attempt < policy.attempts:
                await asyncio.sleep(policy.delay_for(attempt))
    return Outcome(State.FAILED, policy.attempts)


async def run_all(jobs, policy, limit=4):
    gate = asyncio.Semaphore(limit)

    async def guarded(job):
        async with gate:
            return await run_job(job, policy)

    return await asyncio.gather(*(guarded(job) for job in jobs))
