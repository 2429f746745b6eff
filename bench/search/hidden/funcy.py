# Model-written; see ../oracle.ts.
from funcy import cache, iffy


def test_a96b449():
    calls = []
    note = cache(100)(lambda word: calls.append(word))
    note.invalidate("never")
    note("a"), note("b")
    note.invalidate("a"), note.invalidate("a")
    note("a"), note("b")
    assert calls == ["a", "b", "a"]


def test_592b6ea():
    echo = cache(100)(lambda *args, **kwargs: (args, kwargs))
    assert echo("a", "b", c=3) == (("a", "b"), {"c": 3})
    assert echo(d=4) == ((), {"d": 4})
    assert echo("e") == (("e",), {})


def test_77e4c5e():
    assert [iffy(str.upper, default="none")(word) for word in ("ab", "")] == ["AB", "none"]
    assert iffy(len, default=repr)([]) == "[]"
    assert iffy(len)([]) == []
