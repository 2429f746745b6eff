"""Sums up the state that a failing test ran in. Where that is the same without the other tests, it needs none of them."""

import os
import sys
import zlib
from collections import deque
from itertools import islice
from types import FunctionType, ModuleType

import pytest

from .channel import now

_MOST_ITEMS, _DEEPEST = 30, 3
_PLAIN = (int, float, str, bytes, bool, type(None))
_BOOKKEEPING = ("__", "_abc_", "_class", "_pytest", "pytestmark", "tearDown_exceptions")
_RUNNERS_OWN = ("/pytest-of-", "/__pycache__/", "/.pytest_cache/", "/.hypothesis/", "/.coverage", "/dev/")


class Leftovers:
    def __init__(self, channel, project, id_of):
        self._channel, self._project, self._id_of = channel, project, id_of
        self._written, self._running, self._seconds_left = {}, None, 0.3

    def on_audit(self, event, args):
        if event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) and type(args[0]) is str:
            self._written[args[0]] = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        self._running = None if self._project.watched or self._seconds_left < 0 else (item, len(self._written))

    def pytest_runtest_logreport(self, report):
        if not report.failed or not self._running:
            return
        (item, earlier), self._running, start = self._running, None, now()
        try:
            states = self._states(item, list(self._written)[:earlier])
            digests = {name: zlib.crc32(ascii(state).encode()) for name, state in states}
        except Exception:
            # A state that cannot be read is like no other.
            digests = {"<unreadable>": int(start * 1000)}
        self._channel.send("state", unit=self._id_of(item.config, item.nodeid), digests=digests)
        self._seconds_left -= now() - start

    def _states(self, item, written):
        yield "<process>", (os.getcwd(), sorted(pair for pair in os.environ.items() if not pair[0].startswith(("PYTEST", "COV_"))))
        paths = [os.path.abspath(path) for path in written]
        yield "<files>", sorted(path for path in paths if os.path.isfile(path) and not any(part in path for part in _RUNNERS_OWN))
        definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        shared = [name for name, (*_, own) in definitions.items() if own.scope != "function" and not own.func.__module__.startswith("_pytest")]
        yield "<fixtures>", [_outline((item.funcargs or {}).get(name), _DEEPEST) for name in shared]
        for name, module in list(sys.modules.items()):
            file = vars(module).get("__file__") if type(module) is ModuleType else None
            if isinstance(file, str) and self._project.path_of(file):
                yield name, _members(module, name)


def _members(owner, module_name, depth=_DEEPEST):
    found = []
    for key, value in list(vars(owner).items()):
        if key.startswith(_BOOKKEEPING) or type(value) is ModuleType:
            continue
        is_own_class = issubclass(type(value), type) and value.__module__ == module_name and depth > 1
        found.append((key, _members(value, module_name, depth - 1) if is_own_class else _outline(value, depth)))
    return sorted(found, key=lambda entry: entry[0])


def _outline(value, depth):
    """Calls none of the project's code, and names no address."""
    kind = type(value)
    if kind in _PLAIN:
        # So large a number is a hash, an address or a time, and differs in every process.
        return kind.__name__ if kind in (int, float) and abs(value) > 1e9 else value
    if depth == 0 or issubclass(kind, (type, ModuleType)):
        return kind.__name__
    if kind is FunctionType:
        return value.__qualname__, _outline(value.__defaults__, depth - 1)
    if issubclass(kind, (set, frozenset)):
        return (set if issubclass(kind, set) else frozenset).__len__(value)
    if issubclass(kind, dict):
        return dict.__len__(value), [_outline(part, depth - 1) for part in islice(dict.values(value), _MOST_ITEMS)]
    for base in (list, tuple, deque):
        if issubclass(kind, base):
            return base.__len__(value), [_outline(part, depth - 1) for part in islice(base.__iter__(value), _MOST_ITEMS)]
    try:
        return kind.__name__, _outline(object.__getattribute__(value, "__dict__"), depth - 1)
    except AttributeError:
        return kind.__name__
