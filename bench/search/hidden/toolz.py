# Model-written; see ../oracle.ts.
from types import MappingProxyType

from toolz import curry, join, merge_with


def test_c696ac6():
    assert merge_with(max, MappingProxyType({"a": 3, "b": 4})) == {"a": 3, "b": 4}
    rows = [{"a": 1}, {"a": 5}]
    for given in (rows, tuple(rows), iter(rows)):
        assert merge_with(max, given) == {"a": 5}


def test_80ae197():
    pairs = join(len, ["a", "bb", "cc", "ddd"], len, ["x"], right_default="-")
    assert sorted(pairs) == [("a", "x"), ("bb", "-"), ("cc", "-"), ("ddd", "-")]


def test_ffac221():
    import json
    import operator

    assert curry(json.dumps).__module__ == "json"
    assert curry(json.dumps)(indent=1, obj=1) == "1"
    assert curry(json.dumps, indent=1).__module__ == "json"
    assert curry(operator.methodcaller("strip"))(" a") == "a"
    assert curry(str.upper)("a") == "A"
