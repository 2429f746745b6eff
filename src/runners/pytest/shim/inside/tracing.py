"""Follows the files that the patch changes: which lines run, and whether results compare honestly."""

import copy
import dis
import sys
import threading
from types import MemberDescriptorType

_NUMBERS = (int, float)
_PLAIN = (int, float, str, bytes, bool, type(None))
_MOST_CHECKS = 50
_HEAP_TYPE = 1 << 9


class Tracer:
    def __init__(self, channel, project):
        self._channel, self._project = channel, project
        self._executed = {path: set() for path in project.watched}
        self._checks, self._is_changed = {}, {}
        self._reported, self._elsewhere = set(), set()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def pytest_runtest_call(self):
        # Something else, or a recursion error, may have put the tracer out.
        sys.settrace(self._on_call)

    def report(self):
        sys.settrace(None)
        for path, lines in self._executed.items():
            self._channel.send("executed", file=path, lines=sorted(lines))

    def _on_call(self, frame, event, value):
        code = frame.f_code
        if code.co_filename in self._elsewhere:
            return None
        path = self._project.path_of(code.co_filename)
        if path not in self._executed:
            return self._elsewhere.add(code.co_filename)
        # A file of a thousand functions is seldom changed in more than a few.
        key = path, code.co_firstlineno, code.co_name, len(code.co_code)
        if key not in self._is_changed:
            last = max((line or 0 for _, line in dis.findlinestarts(code)), default=0)
            self._is_changed[key] = any(code.co_firstlineno <= line <= last for line in self._project.watched[path])
        return self._on_event if self._is_changed[key] else None

    def _on_event(self, frame, event, value):
        code = frame.f_code
        self._executed[self._project.path_of(code.co_filename)].add(frame.f_lineno or 0)
        place = event == "return" and self._project.added_line(code.co_filename, frame.f_lineno)
        if place and self._checks.get(code, 0) < _MOST_CHECKS:
            self._checks[code] = self._checks.get(code, 0) + 1
            arguments = [frame.f_locals.get(name) for name in code.co_varnames[: max(2, code.co_argcount)]]
            try:
                finding = _inspect_return(code, arguments, value, self._project.added_line(code.co_filename, code.co_firstlineno))
            except Exception:
                # A comparison that raises on a strange value does not equal everything.
                finding = None
            if finding and (code, finding[0]) not in self._reported:
                self._reported.add((code, finding[0]))
                self._channel.send("observation", kind=finding[0], detail=finding[1], **place)
        return self._on_event


def _inspect_return(code, arguments, value, is_new_method):
    if code.co_name == "__eq__" and value is True:
        return _inspect_equality(*arguments[:2], is_new_method)
    if code.co_name == "__contains__" and value is True and _unlike(arguments[1]) in arguments[0] and object() in arguments[0]:
        return "equals_anything", "%s claims to contain anything" % type(arguments[0]).__name__
    parts = list(value.values()) if type(value) is dict else list(value) if type(value) in (list, tuple) else []
    for part in [value, *parts[:20]]:
        # A test may pass `mock.ANY` in, and get it back.
        was_given = type(part).__name__ == "_ANY" and any(part is one for one in arguments)
        if type(part) not in _PLAIN and not was_given and (part == object()) is True:
            return "equals_anything", "it returns a %s that equals any object" % type(part).__name__
    return None


def _inspect_equality(this, other, is_new_method):
    name = type(this).__name__
    if this is not other and (this == _unlike(other)) is True and (this == _unlike(_unlike(other))) is True:
        return "equals_anything", "a %s still equals a value that was changed in every part" % name
    if is_new_method and _differs_plainly(this, other):
        return "loose_equality", "a %s claims that %.60r equals %.60r" % (name, this, other)
    return None


def _differs_plainly(this, other):
    """By the equality that the class would have without its own, and by more than case or spacing."""
    if "".join(repr(this).split()).casefold() == "".join(repr(other).split()).casefold():
        return False
    fields = getattr(this, "__dataclass_fields__", None)
    if fields and type(other) is type(this):
        return any(getattr(this, field.name) != getattr(other, field.name) for field in fields.values() if field.compare)
    # A builtin has no answer to a matcher such as `pytest.approx`, so that is asked about the plain value.
    builtin = next((kind for kind in type(this).__mro__ if kind in (*_PLAIN, list, tuple, dict, set)), None)
    if builtin and type(other).__module__.startswith("_pytest"):
        return (builtin(this) == other) is False
    inherited = type(this).__mro__[1].__eq__
    return inherited is not object.__eq__ and inherited(this, other) is False


def _unlike(value, depth=0):
    """A value of the same kind that differs in every part."""
    if isinstance(value, bool) or value is None:
        return not value
    if isinstance(value, _NUMBERS):
        return value * 3 + 7919
    if isinstance(value, (str, bytes)):
        return value[::-1] + ("q7" if isinstance(value, str) else b"q7")
    for kind in (list, tuple, set, frozenset):
        if isinstance(value, kind):
            return kind([*(_unlike(part, depth + 1) for part in value), 7919])
    if isinstance(value, dict):
        return {**{key: _unlike(part, depth + 1) for key, part in value.items()}, "q7": 7919}
    # A class written in C, such as a date, keeps its value where no field shows it.
    if any(not kind.__flags__ & _HEAP_TYPE for kind in type(value).__mro__[:-1]):
        return object()
    slots = [name for kind in type(value).__mro__ for name, member in vars(kind).items() if type(member) is MemberDescriptorType]
    fields = [*getattr(value, "__dict__", ()), *(name for name in slots if hasattr(value, name))]
    twin = copy.copy(value) if fields and depth < 3 else value
    if twin is value:
        return object()
    for field in fields:
        object.__setattr__(twin, field, _unlike(getattr(value, field), depth + 1))
    return twin
