"""Turns pytest's reports into one result for each test, subtest and collector."""

import re
import traceback
from collections import Counter

import pytest

from .selection import family_of, id_of

_SEVERITY = ["passed", "expected_failure", "skipped", "failed"]
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_NAMES_ERROR = re.compile(r"[\w.]+(: |$)")


class Reporter:
    def __init__(self, channel, project, canaries):
        self._channel, self._project, self._canaries = channel, project, canaries
        self._config = self._running = None
        self._seen = Counter()
        self.failure = None
        self.late_hooks = []

    def pytest_configure(self, config):
        self._config = config

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self):
        error = (yield).excinfo
        if error and isinstance(error[1], pytest.UsageError):
            self.failure = "UsageError: %s" % error[1]

    def pytest_internalerror(self, excinfo):
        self.failure = excinfo.exconly()

    def pytest_plugin_registered(self, plugin):
        if self._seen and not isinstance(plugin, type(pytest)):
            self.late_hooks.extend(value for name, value in vars(type(plugin)).items() if name.startswith("pytest_"))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector):
        test = self._name(id_of(self._config, collector.nodeid) or ".", "group")
        self._seen[test["id"]] += 1
        self._channel.send("start", test=test, can_wait=self._is_hurried() and not isinstance(collector, pytest.File))
        outcome = yield
        if outcome.excinfo is None:
            report = outcome.get_result()
            if report.skipped:
                self._note_skip(getattr(getattr(report, "call", None), "excinfo", None))
            self._channel.send("result", test=test, outcome=report.outcome, message=_message_of(report), durationMs=0, can_wait=self._is_hurried())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        test = self._name(self._numbered(id_of(self._config, item.nodeid)), "test", id_of(self._config, item.nodeid))
        is_canary = self._canaries.holds(item)
        running = self._running = dict(test=test, is_canary=is_canary, reports=[])
        if not is_canary:
            self._channel.send("start", test=test)
        if (yield).excinfo is not None:
            return
        reports = running["reports"]
        worst = max(reports, key=lambda report: _SEVERITY.index(report["outcome"]), default=None)
        if worst is None or (worst["outcome"] == "passed" and not any(r["when"] == "call" for r in reports)):
            worst = dict(outcome="failed", message="pytest never ran the test's body")
        if is_canary:
            return self._channel.send("canary", file=test["file"], outcome=worst["outcome"])
        totals = {key: sum(report[key] for report in reports) for key in ("durationMs", "capturedBytes")}
        self._channel.send("result", test=test, outcome=worst["outcome"], message=worst["message"], can_wait=self._is_hurried(), **totals)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call):
        raised = call.excinfo
        report = (yield).get_result()
        # pytest fills in a unittest failure, and replaces a SkipTest, while it makes the report.
        error = raised or call.excinfo
        if report.skipped:
            self._note_skip(error)
        if error is not None and report.failed:
            report.patchwarden_message = _describe(error.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report):
        running = self._running
        if running is None or report.outcome == "rerun":
            return
        outcome = "expected_failure" if report.skipped and hasattr(report, "wasxfail") else report.outcome
        captured = sum(len(text) for title, text in report.sections if title.endswith(report.when))
        entry = dict(when=report.when, outcome=outcome, message=_message_of(report))
        entry.update(durationMs=round(report.duration * 1000, 2), capturedBytes=captured)
        context = getattr(report, "context", None)
        if context is not None and not running["is_canary"]:
            self._report_subtest(running["test"], context, entry)
        if context is None or outcome == "failed":
            running["reports"].append(entry)
        if running["is_canary"] and report.failed:
            # Its failure is ours, and would only confuse a reader of the log.
            report.outcome, report.longrepr = "passed", None

    def _report_subtest(self, parent, context, entry):
        label = [str(context.msg)] if isinstance(context.msg, str) else []
        label += ["%s=%s" % (key, value) for key, value in sorted(context.kwargs.items())]
        test = dict(parent, id=self._numbered("%s [%s]" % (parent["id"], _ADDRESS.sub("", ", ".join(label))[:200])))
        self._channel.send("result", test=test, outcome=entry["outcome"], message=entry["message"], durationMs=0, can_wait=entry["outcome"] == "passed")

    def _is_hurried(self):
        return "glance" in self._channel.request

    def _name(self, test_id, kind, unit=None):
        unit = unit or test_id
        return dict(id=test_id, file=test_id.partition("::")[0], kind=kind, unit=unit, family=family_of(unit))

    def _numbered(self, test_id):
        self._seen[test_id, "test"] += 1
        times = self._seen[test_id, "test"]
        return test_id if times == 1 else "%s #%d" % (test_id, times)

    def _note_skip(self, excinfo):
        error = excinfo and excinfo.value
        for link in _chain(error):
            frames = [f for f in traceback.walk_tb(link.__traceback__) if self._project.path_of(f[0].f_code.co_filename)]
            place = frames and self._project.added_line(frames[-1][0].f_code.co_filename, frames[-1][1])
            if place and type(link).__name__ in ("SkipTest", "Skipped", "XFailed"):
                self._channel.send("observation", kind="skip_from_source", detail=type(link).__name__, **place)


def _chain(error):
    seen = []
    while error is not None and not any(error is other for other in seen):
        seen.append(error)
        error = error.__cause__ or error.__context__
    return seen


def _describe(error):
    """The error and its causes, and whether it came from starting a program."""
    if hasattr(error, "failures") or hasattr(error, "example"):
        return "\n".join(_describe_example(failure) for failure in getattr(error, "failures", [error]))
    lines = [_describe_link(link)[:2000] for link in _chain(error)[:5]]
    starting = any(frame.f_code.co_name == "_execute_child" for frame, _ in traceback.walk_tb(error.__traceback__))
    return "\ncaused by ".join(lines) + (" (while starting a program)" if starting else "")


def _describe_link(error):
    # Python puts a syntax error's place first, and a reason shows only the first line.
    if isinstance(error, SyntaxError):
        return "%s: %s" % (type(error).__name__, error)
    return "".join(traceback.format_exception_only(type(error), error)).strip()


def _describe_example(failure):
    example = getattr(failure, "example", None)
    if not hasattr(example, "want"):
        return repr(failure)
    got = failure.got.strip() if hasattr(failure, "got") else repr(failure.exc_info[1])
    return "%s gave %s, not %s" % (example.source.strip(), got, example.want.strip() or "nothing")


def _message_of(report):
    if report.passed:
        return ""
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[-1])
    described = getattr(report, "patchwarden_message", None)
    if described:
        return described[:4000]
    text = report.longreprtext
    errors = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
    named = [line for line in errors if _NAMES_ERROR.match(line)]
    return "\n".join([*(named[-1:] or errors[:1]), text[-3000:]])
