"""Starts pytest the way `python -m pytest` would."""

import codecs
import gc
import os
import sys
import traceback

from . import imports, probes, tampering
from .channel import Channel, Project, forget_shim
from .reads import Reads


def run():
    Session().run()


class Session:
    """In a fork server, the request that counts comes only with the fork: pytest has started by then."""

    def __init__(self):
        self._channel = Channel()
        self._project = Project(self._channel.request)
        self._nursery = self._plugins = None
        self._extras, self._older_modules = [], 0
        if "serve" in self._channel.request:
            from .nursery import Nursery

            self._nursery = Nursery(self._channel, self._project, self._begin_as_fork)

    def run(self):
        channel, project = self._channel, self._project
        _put_project_first(project, channel.request["importRoots"])
        if self._nursery:
            sys.addaudithook(self._nursery.on_audit)
        # pytest's own objects live to the end, so the collector need not keep walking them.
        gc.disable()
        import pytest

        gc.freeze()
        gc.enable()

        from .canaries import Canaries
        from .glance import Glance
        from .leftovers import Leftovers
        from .reporter import Reporter
        from .selection import Selection, id_of

        self._probe_classes = probes.classes(probes.NAMES if self._nursery else [channel.request.get("probe")])
        forget_shim()
        sys.argv[:] = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *sys.argv[1:]]
        self._reads, leftovers = Reads(channel, project), Leftovers(channel, project, id_of)
        self._listeners = [self._reads.on_audit, leftovers.on_audit]
        if not self._nursery:
            self._begin()

        failure = None
        for turn in ["plain", "reversed", "rigged"]:
            canaries = Canaries(channel, rig_all=turn == "rigged")
            reporter = Reporter(channel, project, canaries)
            self._selection = Selection(channel, project, reverse=turn == "reversed")
            glance = Glance(channel, lambda: self._end(reporter.failure))
            outcome = self._run_pytest(pytest, [self._selection, canaries, reporter, leftovers, glance, *self._extras])
            failure = failure or reporter.failure or outcome
            tampering.report(channel, project, reporter.late_hooks)
            if channel.request.get("probe") != "again":
                break
        self._end(failure)

    def _begin(self):
        request = self._channel.request
        if not (request.get("glance") and self._project.watched):
            for listener in self._listeners:
                sys.addaudithook(listener)
        if request.get("probe") in self._probe_classes:
            self._extras.append(self._probe_classes[request["probe"]](self._channel, self._project))

    def _begin_as_fork(self):
        self._project.adopt(self._channel.request)
        self._selection.adopt()
        self._older_modules = len(sys.modules) if self._channel.request.get("glance") else 0
        self._begin()
        for extra in self._extras:
            self._plugins.register(extra)

    def _end(self, failure):
        for extra in self._extras:
            extra.report()
        imports.report(self._channel, self._project, self._older_modules)
        self._channel.send("end", failure=failure)
        if self._nursery or self._channel.request.get("glance"):
            # An orderly exit would take longer than the tests did.
            os._exit(0)

    def _run_pytest(self, pytest, plugins):
        """Why pytest could not start or finish, if it could not."""
        session = self

        class StartUp:
            error = None

            @pytest.hookimpl(hookwrapper=True)
            def pytest_cmdline_parse(self):
                excinfo = (yield).excinfo
                self.error = excinfo and excinfo[1]

            def pytest_addoption(self, pluginmanager):
                session._plugins = pluginmanager

            @pytest.hookimpl(hookwrapper=True, tryfirst=True)
            def pytest_collection(self):
                if session._nursery:
                    session._nursery.serve()
                yield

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
        if isinstance(start_up.error, pytest.UsageError) and type(cause).__name__ in ("TOMLDecodeError", "ParseError"):
            return _describe_settings(str(start_up.error), self._project)
        return "%s: %s\n%s" % (type(cause).__name__, cause, start_up.error)


def _describe_settings(complaint, project):
    """pytest's complaint starts with the file's path."""
    path, _, fault = complaint.partition(":")
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                fault = " it starts with a byte order mark. Save it as plain UTF-8"
    return "pytest cannot read %s:%s" % (project.path_of(path) or path, fault)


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
