"""Turns objects into the `Value` of `runners/insight.ts`, and back."""

import inspect
import itertools
import json
import math
import re
import sys
from types import MemberDescriptorType

MOST_PARTS = 40
_MOST_VALUES = 300
_DEEPEST = 5
_LONGEST_TEXT = 2000
_HEAP_TYPE = 1 << 9
_SEQUENCES = dict(list=list, tuple=tuple, set=set)
_ADDRESS = re.compile(r" at 0x[0-9a-f]+| id='\d+'")


class Encoder:
    def __init__(self, project, rebuilds=True):
        self.held = []
        self._project, self._rebuilds, self._room = project, rebuilds, _MOST_VALUES

    def encode(self, value, depth=0):
        self._room -= 1
        kind = type(value)
        if kind is bool:
            return dict(kind="boolean", value=value)
        if (kind is int and abs(value) < 2**53) or (kind is float and math.isfinite(value)):
            return dict(kind="integer" if kind is int else "float", value=value)
        if kind in (str, bytes) and len(value) <= _LONGEST_TEXT:
            return dict(kind="string", value=value) if kind is str else dict(kind="bytes", value=value.decode("latin-1"))
        is_container, is_own = kind in (list, tuple, set, dict), self._is_own(kind)
        if not is_container and not is_own:
            return self._holding("opaque", _text_of(value), value, {}, depth)
        if depth >= _DEEPEST or self._room < 0:
            return self._holding("opaque", "<%s>" % kind.__name__, value, {}, depth)
        if is_container:
            return self._container(value, depth)
        arguments = self._arguments_for(value) if self._rebuilds else None
        if arguments is not None:
            return self._holding("built", kind.__name__, kind, arguments, depth)
        fields = _fields_of(value)
        return self._holding("opaque", kind.__name__ if fields else "<%s>" % kind.__name__, value, fields, depth)

    def _container(self, value, depth):
        name = type(value).__name__
        if name == "dict" and len(value) <= MOST_PARTS and len(set(map(_text_of, value))) == len(value):
            return self._holding("mapping", "", list(value), {_text_of(key): part for key, part in value.items()}, depth)
        parts = sorted(value, key=_text_of) if name == "set" else value.items() if name == "dict" else value
        if name != "dict" and len(value) <= MOST_PARTS:
            return dict(kind=name, parts=[self.encode(part, depth + 1) for part in parts])
        first = dict(first=list(itertools.islice(parts, MOST_PARTS)))
        return self._holding("opaque", "%s of %d" % (name, len(value)), value, first, depth)

    def _holding(self, kind, text, held, parts, depth):
        self.held.append(held)
        number = len(self.held) - 1
        encoded = [self.encode(part, depth + 1) for part in parts.values()]
        return dict(kind=kind, text=text, held=number, labels=list(parts), parts=encoded)

    def _is_own(self, kind):
        """One of the project's classes, with all of its state in fields."""
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        if not file or not self._project.path_of(file) or hasattr(kind, "__members__"):
            return False
        return hasattr(kind, "_fields") or all(base.__flags__ & _HEAP_TYPE for base in kind.__mro__[:-1])

    def _arguments_for(self, value):
        """What the constructor makes the same object from. Only the constructor knows what must hold between fields."""
        fields = _fields_of(value)
        try:
            names = inspect.signature(type(value)).parameters
            arguments = {name: fields[name if name in fields else "_" + name] for name in names}
            states = [json.dumps(Encoder(self._project, False).encode(one)) for one in (value, type(value)(**arguments))]
        except Exception:
            return None
        return arguments if states[0] == states[1] else None


def decode(value, held):
    kind = value["kind"]
    if "value" in value:
        plain = value["value"]
        return float(plain) if kind == "float" else plain.encode("latin-1", "replace") if kind == "bytes" else plain
    if kind == "opaque":
        return held[value["held"]]
    parts = [decode(part, held) for part in value["parts"]]
    if kind == "mapping":
        return dict(zip(held[value["held"]], parts))
    return held[value["held"]](**dict(zip(value["labels"], parts))) if kind == "built" else _SEQUENCES[kind](parts)


def _fields_of(value):
    slots = [name for kind in type(value).__mro__ for name, member in vars(kind).items() if type(member) is MemberDescriptorType]
    names = [*getattr(type(value), "_fields", ()), *getattr(value, "__dict__", ()), *slots]
    return {name: getattr(value, name) for name in names[:MOST_PARTS] if hasattr(value, name)}


def _text_of(value):
    if inspect.isclass(value) or inspect.isroutine(value):
        return getattr(value, "__name__", "<function>")
    try:
        return _ADDRESS.sub("", repr(value))[:_LONGEST_TEXT]
    except Exception:
        return "<%s>" % type(value).__name__
