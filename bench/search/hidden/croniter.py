# Model-written; see ../oracle.ts.
from datetime import datetime

from croniter import croniter


def test_f329964():
    for step in (2, 4, 5, 6):
        for month in range(1, 13):
            cron = croniter(f"0 0 1 */{step} *", datetime(2021, month, 1), expand_from_start_time=True)
            assert cron.expanded[3] == [m for m in range(1, 13) if (m - month) % step == 0]
