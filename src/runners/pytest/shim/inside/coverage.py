"""Reports which lines of the source each test runs, and where a failure came from."""

import dis
import faulthandler
import signal
import sys
import threading
import traceback

import pytest

from .channel import frames_from
from .selection import id_of

_START_UP = "pytest"
_MOST_CALLS = 300000
_CALLS_BEFORE_LOADING = 3000
_MOST_STEPS = 5000
_MOST_FRAMES = 30


class _CutOff(BaseException):
    pass


class Coverage:
    def __init__(self, channel, project):
        self._channel, self._project = channel, project
        self._cut_offs = channel.request.get("sampling", {}).get("cutOffMs", {})
        self._line_starts, self._foreign = {}, set()
        self._is_timed = False
        self._begin(_START_UP)
        # The first of the project's files may be about to run.
        self._follow(_CALLS_BEFORE_LOADING)
        sys.addaudithook(self._on_audit)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self):
        error = (yield).excinfo
        self._error = error and error[1]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        self._send(self._unit, "")
        self._begin(id_of(collector.config, collector.nodeid) or ".")
        outcome = yield
        call = None if outcome.excinfo else getattr(outcome.get_result(), "call", None)
        self._error = call and call.excinfo and call.excinfo.value
        self._send(self._unit, "")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item):
        self._begin(id_of(item.config, item.nodeid))
        self._follow(_MOST_CALLS)
        yield
        self._send(self._unit)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call):
        # Making a report is slow when traced, and a recursion error has put the tracer out in any case.
        sys.settrace(None)
        self._set_alarm(0)
        raised = call.excinfo
        yield
        # pytest fills in a unittest failure while it makes the report.
        error = raised or call.excinfo
        self._error = self._error or (error and error.value)
        if call.when == "setup":
            self._set_alarm(self._cut_offs.get(self._unit, 0) / 1000)
            self._follow(_MOST_CALLS)

    def report(self):
        self._send(self._unit, "")

    def _begin(self, unit):
        self._unit, self._error = unit, None
        self._lines, self._followers = {}, {}
        self._set_alarm(self._cut_offs.get(self._unit, 0) / 1000)

    def _on_audit(self, event, args):
        # Collecting is five times as slow when traced, so the tracer waits until a module of the project's runs.
        if event == "exec" and self._project.path_of(getattr(args[0], "co_filename", "<unknown>")):
            self._follow(_MOST_CALLS)

    def _follow(self, calls):
        self._calls_left = calls
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _send(self, *units):
        sys.settrace(None)
        self._set_alarm(0)
        lines = {path: sorted(found) for path, found in list(self._lines.items())}
        frames = self._places(_stack_of(self._error))
        for unit in units:
            self._channel.send("covered", unit=unit, lines=lines, frames=frames)
        self._lines, self._error = {}, None

    def _on_call(self, frame, event, value):
        self._calls_left -= 1
        if self._calls_left < 0:
            sys.settrace(None)
        # Each look at `f_code` runs the audit hooks, which is too slow for all of the runner's own calls.
        if frame.f_globals.get("__file__") in self._foreign:
            return None
        code = frame.f_code
        path = self._project.path_of(code.co_filename)
        if path is None or path in self._project.harness:
            if frame.f_globals.get("__file__") == code.co_filename:
                self._foreign.add(code.co_filename)
            return None
        if (path, code) not in self._followers:
            self._followers[path, code] = self._follower_for(path, code)
        return self._followers[path, code]

    def _follower_for(self, path, code):
        if (path, code) not in self._line_starts:
            self._line_starts[path, code] = {line for _, line in dis.findlinestarts(code) if line}
        unseen, steps = set(self._line_starts[path, code]), 0
        if code.co_name != "<module>":
            unseen.discard(code.co_firstlineno)
            self._note(path, [code.co_firstlineno])

        def follow(frame, event, value):
            nonlocal steps
            steps += 1
            if frame.f_lineno in unseen:
                unseen.discard(frame.f_lineno)
                self._note(path, [frame.f_lineno])
            elif steps > _MOST_STEPS and self._unit not in self._cut_offs:
                # Too busy to follow. A line wrongly counted costs less than one wrongly cleared.
                self._note(path, unseen)
                unseen.clear()
            if not unseen:
                frame.f_trace_lines = False
                self._followers[path, code] = None
            return follow

        return follow

    def _note(self, path, lines):
        self._lines.setdefault(path, set()).update(lines)
        if self._unit in self._cut_offs:
            # The process may end at any moment.
            self._channel.send("covered", unit=self._unit, lines={path: list(lines)}, frames=[])

    def _set_alarm(self, seconds):
        if seconds:
            signal.signal(signal.SIGALRM, self._cut_off)
            # For a loop that swallows the exception, or that is written in C.
            faulthandler.dump_traceback_later(seconds + 1, exit=True, file=sys.__stderr__)
        elif self._is_timed:
            faulthandler.cancel_dump_traceback_later()
        if seconds or self._is_timed:
            signal.setitimer(signal.ITIMER_REAL, seconds)
        self._is_timed = bool(seconds)

    def _cut_off(self, number, innermost):
        stack = [(frame.f_code.co_filename, frame.f_lineno) for frame in frames_from(innermost)]
        self._channel.send("covered", unit=self._unit, lines={}, frames=self._places(stack))
        raise _CutOff()

    def _places(self, stack):
        places = dict.fromkeys((self._project.path_of(filename), line) for filename, line in stack)
        return [dict(file=path, line=line) for path, line in places if path and line][:_MOST_FRAMES]


def _stack_of(error, depth=0):
    """Innermost first, and an error's cause before the error."""
    if not isinstance(error, BaseException) or depth > 5:
        return []
    # A doctest keeps the error of its example aside.
    example = getattr(error, "failures", None) if type(error).__name__ == "MultipleDoctestFailures" else None
    aside = getattr(example[0] if example else error, "exc_info", None)
    cause = aside[1] if isinstance(aside, tuple) else error.__cause__ or error.__context__
    unparsed = [(error.filename, error.lineno)] if isinstance(error, SyntaxError) and error.filename else []
    own = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return [*_stack_of(cause, depth + 1), *unparsed, *reversed(own)]
