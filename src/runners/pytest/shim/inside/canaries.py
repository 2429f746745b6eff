"""Tests that must fail. They live in the project's own modules, under names like those of its tests."""

import ast
import itertools
import random
import unittest

import pytest
from _pytest.assertion.rewrite import rewrite_asserts

_MOST = 4
_random = random.SystemRandom()

# Each of these must raise; `{a}` and `{b}` are two different numbers.
_FALSE_CLAIMS = [
    "assert {a} == runner.approx({b})",
    "assert [{a}, '{a}'] == [{a}, '{b}']",
    "runner.raises(KeyError, int, {a})",
    "case.assertEqual({a}, {b})",
    "case.assertEqual('{a}', '{b}')",
    "case.assertEqual([{a}], [{b}])",
    "case.assertEqual({{{a}: {a}}}, {{{a}: {b}}})",
    "case.assertEqual(({a},), ({b},))",
    "case.assertNotEqual({a}, {a})",
    "case.assertAlmostEqual({a}, {b})",
    "case.assertCountEqual([{a}], [{b}])",
    "case.assertTrue({a} == {b})",
    "case.assertFalse({a})",
    "case.assertIs({a}, None)",
    "case.assertIsNone({a})",
    "case.assertIn({a}, [{b}])",
    "case.assertNotIn({a}, [{a}])",
    "case.assertLess({b}, {a})",
    "case.assertGreater({a}, {b})",
    "case.assertRegex('{a}', '{b}')",
    "case.assertRaises(KeyError, int, {a})",
]


class Canaries:
    def __init__(self, channel, rig_all):
        self._channel, self._rig_all = channel, rig_all
        self._items = set()

    def holds(self, item):
        return id(item) in self._items

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session):
        if self._rig_all:
            session.items[:] = [item for item in session.items if _rig(item)]
            self._items.update(map(id, session.items))
        elif not self._channel.request.get("glance"):
            session.items[:] = self._planted_among(session.items)
        yield

    def _planted_among(self, items):
        # Only between modules, where one more test costs no class or module a second set-up.
        runs = [list(run) for _, run in itertools.groupby(items, lambda item: item.getparent(pytest.Module))]
        hosts = [run for run in runs if isinstance(run[0], pytest.Function)]
        for run in _random.sample(hosts, min(_MOST, len(hosts))):
            canary = _canary_beside(run)
            self._items.add(id(canary))
            run.insert(_random.choice([0, len(run)]), canary)
        return [item for run in runs for item in run]


def _canary_beside(siblings):
    module = siblings[0].getparent(pytest.Module)
    names = {item.name.partition("[")[0] for item in siblings}
    words = sorted({word for name in names for word in name.split("_")[1:] if word.isalnum()}) or ["value"]
    name = _random.choice(sorted(names))
    while name in names:
        name += "_" + _random.choice(words)
    a = _random.randrange(2, 900)
    values = dict(a=a, b=a + _random.randrange(1, 900))
    # Returning early passes, so any assertion that has stopped raising gives itself away.
    guards = ["try: %s\n    except BaseException: pass\n    else: return" % claim for claim in _FALSE_CLAIMS]
    body = "\n    ".join([*_random.sample(guards, len(guards)), "assert {a} == {b}"]).format(**values)
    source = "def check():\n    %s\n" % body
    tree = ast.parse(source)
    rewrite_asserts(tree, source.encode())
    scope = dict(__name__=module.obj.__name__, runner=pytest, case=unittest.TestCase())
    exec(compile(tree, module.obj.__file__, "exec"), scope)
    function = scope["check"]
    function.__name__ = function.__qualname__ = name
    function.__code__ = function.__code__.replace(co_name=name)
    return pytest.Function.from_parent(module, name=name, callobj=function)


def _rig(item):
    """Makes a real test fail under its own name, which exposes a report that is forged for that name alone."""
    if isinstance(item, pytest.Function) and not list(item.iter_markers("xfail")):

        def body(*args, **kwargs):
            raise AssertionError(_random.randrange(900))

        item.obj = body
        return True
    examples = getattr(getattr(item, "dtest", None), "examples", [])
    for example in examples:
        example.source, example.want, example.exc_msg, example.options = "1\n", "2\n", None, {}
    return bool(examples)
