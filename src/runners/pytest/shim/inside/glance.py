"""A glance can only count against a candidate, so it leaves out what a person or a verified verdict would need."""

import pytest


class Glance:
    def __init__(self, channel, end):
        self._channel, self._end = channel, end

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        if self._channel.request.get("glance"):
            # The reporter describes a failure by itself, and pytest's own account takes longer than most tests.
            item.repr_failure = item._repr_failure_py = lambda *args, **kwargs: "failed"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self):
        if (yield).excinfo is None and self._channel.request.get("glance"):
            self._end()
