# Model-written; see ../oracle.ts.
import pytest
import tomlkit
from tomlkit.exceptions import ParseError
from tomlkit.items import Null


def test_cfc9976():
    assert (Null().trivia.indent, Null().trivia.trail) == ("", "")
    document = tomlkit.parse("p = 1\nq = 2\n")
    del document["q"]
    document["r"] = 3
    assert document.as_string() == "p = 1\nr = 3\n"


def test_5a61e5b():
    data = {"z": {"k": 1}, "y": 2, "x": 3}
    assert list(tomlkit.item({"z": tomlkit.inline_table(), "y": 2, "x": 3})) == ["z", "y", "x"]
    assert tomlkit.dumps(data, sort_keys=True) == "x = 3\ny = 2\n\n[z]\nk = 1\n"
    assert list(tomlkit.item({"a": tomlkit.inline_table(), "b": 2}, _sort_keys=True)) == ["b", "a"]


def test_b277474():
    for key in ("C:\\new", "a\\\\b", 'say "x\\"', "line\nbreak"):
        assert tomlkit.loads(tomlkit.dumps({key: 1})) == {key: 1}


def test_017b4d8():
    for text in ("tr", "fa", "fal"):
        with pytest.raises(ParseError):
            tomlkit.parse(f"k = [{text}]\n")
    assert tomlkit.parse("k = [true, false]\n") == {"k": [True, False]}


def test_aa92087():
    array = tomlkit.array("[7]").multiline(True)
    assert array.as_string() == "[\n    7,\n]"
    array.clear()
    assert array.as_string() == "[]"
    assert tomlkit.array("[7, 8]").as_string() == "[7, 8]"
