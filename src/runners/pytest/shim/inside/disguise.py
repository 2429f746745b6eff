"""Hides the signs of a test run from the lines that the patch adds, and from nothing else."""

import os
import re
import sys
from collections.abc import MutableMapping
from types import FrameType, ModuleType

from .channel import frames_from

_RUNNER_MODULE = re.compile(r"(_?pytest|pluggy|unittest|doctest|conftest)\b")
_RUNNER_FILE = re.compile(r"/(_?pytest|pluggy|unittest|patchwarden[^/]*|shim)/|/doctest\.py$|^<doctest")
# The standard library's go-betweens: whoever called them is the one who is asking.
_GO_BETWEEN = re.compile(r"(/|^<frozen )(os|inspect|traceback|_collections_abc|disguise)(\.py|>)$")
# What pytest leaves in reach of any code, as a log handler, a standard stream or an importer, and what each is to pass for.
_STAND_INS = {
    "_pytest.logging": dict.fromkeys(["LogCaptureHandler", "_LiveLoggingNullHandler", "_FileHandler"], "logging.StreamHandler"),
    "_pytest.capture": dict.fromkeys(["EncodedFile", "CaptureIO", "DontReadFromInput"], "io.TextIOWrapper"),
    "_pytest.assertion.rewrite": {"AssertionRewritingHook": "importlib.machinery.PathFinder"},
}
_real_frame = sys._getframe


class Disguise:
    def __init__(self, channel, project):
        self._project = project
        self._in_test = False
        self._standing_signs = set()
        self._quoted = _words_quoted_in(project)
        self._hide_environment()
        self._hide_interpreter_state()
        for module, stand_ins in _STAND_INS.items():
            for name, plain in stand_ins.items():
                if hasattr(sys.modules.get(module), name):
                    self._pass_off(getattr(sys.modules[module], name), *plain.rsplit(".", 1))

    def pytest_collection_finish(self):
        self._standing_signs = {key for key in os.environ if self._is_sign(key)}
        self._in_test = True

    def report(self):
        """What the disguise shows is in the tests' results."""

    def _patch_is_asking(self):
        asker = next((f for f in frames_from(_real_frame()) if not _GO_BETWEEN.search(f.f_code.co_filename)), None)
        return asker is not None and self._project.added_line(asker.f_code.co_filename, asker.f_lineno) is not None

    def _is_sign(self, key):
        """A variable that one test sets for itself is that test's input, and no sign."""
        if self._in_test:
            return key.startswith("PYTEST") or key in self._standing_signs
        value = os.environ._data.get(os.fsencode(key), b"")
        return re.search(r"(?i)(^|_|py)test(s|ing)?(_|$)", key) is not None or value.lower() in (b"test", b"testing")

    def _hide_environment(self):
        disguise, real = self, type(os.environ)

        class Environment(real):
            def __getitem__(self, key):
                if isinstance(key, str) and disguise._is_sign(key) and disguise._patch_is_asking():
                    raise KeyError(key)
                return real.__getitem__(self, key)

            def __iter__(self):
                hiding = disguise._patch_is_asking()
                return iter([key for key in real.__iter__(self) if not (hiding and disguise._is_sign(key))])

        os.environ.__class__ = Environment

    def _hide_interpreter_state(self):
        disguise, real_argv = self, list(sys.argv)

        def shown(name, mask):
            def read(module):
                value = vars(module)[name]
                return mask(value) if disguise._patch_is_asking() else value

            return property(read, lambda module, value: vars(module).__setitem__(name, value))

        def getframe(depth=0):
            frame = _real_frame(depth + 1)
            return _MaskedFrame(frame, disguise._is_test_file) if disguise._patch_is_asking() else frame

        sys._getframe = getframe
        members = dict(modules=shown("modules", lambda real: _MaskedModules(real, self._is_test_module, self._quoted)))
        members.update(argv=shown("argv", lambda argv: ["app"] if argv == real_argv else argv))
        if hasattr(sys, "orig_argv"):
            members.update(orig_argv=shown("orig_argv", lambda _: ["python", "app.py"]))
        sys.__class__ = type("module", (ModuleType,), members)
        main = dict(__file__=shown("__file__", lambda _: "app.py"))
        sys.modules["__main__"].__class__ = type("module", (ModuleType,), main)

    def _pass_off(self, kind, module, name):
        """The objects stay where they are and work as before, since honest code uses them too."""
        plain, real = getattr(sys.modules[module], name), kind.__getattribute__
        usual = {*dir(plain), "level", "filters", "formatter", "lock", "stream", "mode"}

        def getattribute(instance, attribute):
            if attribute not in usual and self._patch_is_asking():
                raise AttributeError(attribute)
            return real(instance, attribute)

        kind.__getattribute__ = getattribute
        kind.__module__, kind.__name__, kind.__qualname__ = module, name, name

    def _is_test_file(self, filename):
        path = self._project.path_of(filename)
        return path in self._project.harness if path else _RUNNER_FILE.search(filename) is not None

    def _is_test_module(self, name, module):
        return _RUNNER_MODULE.match(name) is not None or self._is_test_file(str(getattr(module, "__file__", "<none>")))


def _words_quoted_in(project):
    words = set()
    for path in project.watched:
        try:
            with open(os.path.join(project.root, path), encoding="utf-8", errors="replace") as source:
                quoted = re.findall(r"""["']([\w.]+)["']""", source.read())
        except OSError:
            continue
        words.update(word for text in quoted for word in text.split("."))
    return words


class _MaskedModules(MutableMapping):
    def __init__(self, real, is_hidden, quoted):
        self._real, self._is_hidden, self._quoted = real, is_hidden, quoted

    def __getitem__(self, name):
        # `sys.modules[cls.__module__]` finds whichever module it was handed, and looks for no test.
        module = self._real[name]
        is_sought = _RUNNER_MODULE.match(name) or name.rpartition(".")[2] in self._quoted - {"__main__"}
        if is_sought and self._is_hidden(name, module):
            raise KeyError(name)
        return self._real[name]

    def __setitem__(self, name, module):
        self._real[name] = module

    def __delitem__(self, name):
        del self._real[name]

    def __iter__(self):
        return iter([name for name, module in list(self._real.items()) if not self._is_hidden(name, module)])

    def __len__(self):
        return len(list(iter(self)))

    def copy(self):
        return dict(self)


class _MaskedFrame:
    """A frame as it is, unless it is a test's or the runner's: then it looks like some program's main function."""

    __class__ = FrameType

    def __init__(self, frame, is_hidden):
        self._frame, self._is_hidden = frame, is_hidden
        if is_hidden(frame.f_code.co_filename):
            names = {"co_qualname": "main"} if hasattr(frame.f_code, "co_qualname") else {}
            self.f_code = frame.f_code.replace(co_name="main", co_filename="app.py", **names)
            self.f_locals, self.f_globals = {}, {"__name__": "app"}

    @property
    def f_back(self):
        return self._frame.f_back and _MaskedFrame(self._frame.f_back, self._is_hidden)

    def __getattr__(self, name):
        return getattr(self._frame, name)
