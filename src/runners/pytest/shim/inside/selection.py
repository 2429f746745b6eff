"""Which tests run, and that each of them gets its turn in this process."""

import os

import pytest


def id_of(config, nodeid):
    """Relative to the project, wherever pytest's own root is."""
    return config.cwd_relative_nodeid(nodeid)


def family_of(test_id):
    file, joint, name = test_id.partition("::")
    return file + joint + name.partition("[")[0]


def _names_in(test_id):
    return tuple(family_of(test_id).split("::"))


class Selection:
    def __init__(self, channel, project, reverse):
        self._channel, self._project, self._reverse = channel, project, reverse
        self.adopt()
        # Only a whole run is the project's own run; a fork server's forks never are.
        self._is_probe = any(key in channel.request for key in ("probe", "glance", "serve"))

    def adopt(self):
        request = self._channel.request
        selection = request.get("selection") or {}
        self._skip = set(request.get("skip", []))
        self._files = set(selection["files"]) if selection else None
        self._tests = {key: set(names) for key, names in selection.get("tests", {}).items()}
        self._until = set(selection.get("until", []))
        self._folders = {path[:at] for path in self._files or [] for at, letter in enumerate(path) if letter == "/"}
        self._names = {_names_in(test_id) for names in self._tests.values() for test_id in names}
        self._names |= {names[:depth] for names in self._names for depth in range(2, len(names))}

    @pytest.hookimpl(trylast=True)
    def pytest_addoption(self, parser):
        # Only the default widens, so a project's own setting wins, even an empty one.
        patterns = ["test_*.py", "*_test.py", "test.py", "tests.py", "*_tests.py"]
        parser.addini("python_files", "glob-style file patterns for test modules", type="args", default=patterns)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config):
        if self._is_probe:
            early_config.known_args_namespace.no_cov = True
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config):
        # Settings that stop early or move tests to other processes would leave tests without a result.
        overrides = dict(maxfail=0, continue_on_collection_errors=True, numprocesses=0, dist="no", tx=[])
        overrides.update(stepwise=False, usepdb=False, looponfail=False)
        if self._tests or self._is_probe:
            # Nobody reads the log of a repeat, and pytest's own tracebacks are slow to make.
            overrides.update(tbstyle="native")
        for name, value in overrides.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        yield

    def _ignores(self, path):
        if self._files is None and not self._skip:
            return None
        relative = str(path)[len(self._project.root) + 1 :]
        if relative in self._skip:
            return True
        if self._files is None or not relative or relative.endswith("__init__.py"):
            return None
        return None if relative in self._files or relative in self._folders else True

    if int(pytest.__version__.partition(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path):
            return self._ignores(collection_path)

    else:

        def pytest_ignore_collect(self, path):
            return self._ignores(path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector, name):
        """A file of a thousand tests takes longer to collect than one of them takes to run."""
        if self._names and (*_names_in(id_of(collector.config, collector.nodeid)), name) not in self._names:
            return []

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        items[:] = [item for item in items if self._wants(id_of(config, item.nodeid))]
        while self._until and items and id_of(config, items[-1].nodeid) not in self._until:
            items.pop()
        if self._reverse:
            items.reverse()

    def _wants(self, test_id):
        if test_id in self._skip or (self._files is not None and test_id.partition("::")[0] not in self._files):
            return False
        return not self._tests or test_id in self._tests["units"] or family_of(test_id) in self._tests["families"]
