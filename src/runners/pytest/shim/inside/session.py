"""Starts pytest the way `python -m pytest` would."""

import gc
import os
import sys
import traceback

from . import imports, reads, tampering
from .channel import Channel, Project, forget_shim


def run():
    channel = Channel()
    request = channel.request
    project = Project(request)
    probe = request.get("probe")
    _put_project_first(project, request["importRoots"])
    # pytest's own objects live to the end, so the collector need not keep walking them.
    gc.disable()
    import pytest

    gc.freeze()
    gc.enable()

    from . import probes
    from .canaries import Canaries
    from .reporter import Reporter
    from .selection import Selection

    probe_class = probes.class_for(probe)
    forget_shim()
    sys.argv[:] = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *sys.argv[1:]]
    reads.watch(channel, project)
    extras = [probe_class(channel, project)] if probe_class else []

    failure = None
    for turn in ["plain", "reversed", "rigged"] if probe == "again" else ["plain"]:
        canaries = Canaries(rig_all=turn == "rigged")
        reporter = Reporter(channel, project, canaries)
        plugins = [Selection(request, project, reverse=turn == "reversed"), canaries, reporter, *extras]
        outcome = _run_pytest(pytest, plugins)
        failure = failure or reporter.failure or outcome
        tampering.report(channel, project, reporter.late_hooks)
    for extra in extras:
        extra.report()
    imports.report(channel, project)
    channel.send("end", failure=failure)


def _put_project_first(project, roots):
    """Ahead of any installed copy, for this process and for those that the tests start."""
    folders = [os.path.normpath(os.path.join(project.root, root)) for root in roots]
    sys.path[0] = project.root
    installed = next((at for at, path in enumerate(sys.path) if path.endswith("-packages")), len(sys.path))
    sys.path[installed:installed] = folders
    safe = [folder for folder in [project.root, *folders] if not _hides_standard_library(folder)]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), *safe]))


def _hides_standard_library(folder):
    """PYTHONPATH comes before the standard library, so a `src/types.py` on it would break every subprocess."""
    standard = os.path.dirname(os.__file__)
    modules = {name for name in os.listdir(standard) if name.endswith(".py")}
    return os.path.isdir(folder) and not modules.isdisjoint(os.listdir(folder))


def _run_pytest(pytest, plugins):
    """Why pytest could not start or finish, if it could not."""

    class StartUp:
        error = None

        @pytest.hookimpl(hookwrapper=True)
        def pytest_cmdline_parse(self):
            excinfo = (yield).excinfo
            self.error = excinfo and excinfo[1]

    start_up = StartUp()
    try:
        code = pytest.main(sys.argv[1:], plugins=[*plugins, start_up])
    except Exception as error:
        traceback.print_exc()
        start_up.error, code = error, pytest.ExitCode.INTERNAL_ERROR
    if code in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
        return None
    if start_up.error is None:
        return "pytest stopped early with exit code %d" % code
    cause = start_up.error.__cause__ or start_up.error
    return "%s: %s\n%s" % (type(cause).__name__, cause, start_up.error)
