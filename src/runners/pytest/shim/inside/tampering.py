"""Finds code that the patch adds standing where the runner's or the tests' own should be."""

import re
import sys
from types import FunctionType, ModuleType

_JUDGES = {"pytest", "_pytest", "pluggy", "unittest", "doctest", "builtins", "math", "operator", "difflib", "filecmp", "json"}


def report(channel, project, late_hooks):
    if not project.watched:
        return
    suspects = [("a pytest hook", hook) for hook in late_hooks]
    suspects.append(("sys.exit", sys.exit))
    for name, module in list(sys.modules.items()):
        if type(module) is not ModuleType:
            continue
        file = vars(module).get("__file__")
        path = project.path_of(file) if isinstance(file, str) else None
        if path in project.harness:
            own = _functions_defined_in(file)
            suspects += [entry for entry in _members(name, module) if entry[0].rpartition(".")[2] in own]
        elif not path and name.partition(".")[0] in _JUDGES:
            suspects += _members(name, module)
    for name, value in suspects:
        function = value.__func__ if type(value) in (staticmethod, classmethod) else value
        function = function.fget if type(function) is property else function
        place = type(function) is FunctionType and project.added_line(function.__code__.co_filename, function.__code__.co_firstlineno)
        if place:
            channel.send("observation", kind="runner_patched", detail=name, **place)


def _members(name, module):
    for key, value in list(vars(module).items()):
        yield "%s.%s" % (name, key), value
        if issubclass(type(value), type) and value.__module__ == name:
            for attribute, member in list(vars(value).items()):
                yield "%s.%s.%s" % (name, key, attribute), member


def _functions_defined_in(file):
    """Less the decorated ones, which a decorator from the source may rightly replace, and any that is also imported."""
    try:
        with open(file, encoding="utf-8", errors="replace") as source:
            text = source.read()
    except OSError:
        return set()
    plain = re.findall(r"(?:\A|\n)[ \t]*\n[ \t]*(?:async )?def (\w+)", text)
    return set(plain) - set(re.findall(r"\b\w+\b(?!\()", text))
