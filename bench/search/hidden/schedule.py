# Model-written; see ../oracle.ts.
import datetime

import schedule
from test_schedule import mock_datetime


def test_1b34599():
    # The project's tests put the clock in Berlin, where 09:00 in New York is 15:00.
    for hour, day in ((8, 10), (12, 10), (14, 10), (16, 11)):
        with mock_datetime(2021, 1, 10, hour, 0):
            job = schedule.Scheduler().every().day.at("09:00", "America/New_York").do(print)
            assert job.next_run == datetime.datetime(2021, 1, day, 15, 0)


def test_bcfa357():
    scheduler, ran = schedule.Scheduler(), []

    def work(n):
        ran.append(n)
        return schedule.CancelJob if n < 2 else None

    for n in range(4):
        scheduler.every(9 - n).hours.do(work, n)
    scheduler.run_all()
    assert (ran, len(scheduler.jobs)) == ([0, 1, 2, 3], 2)
