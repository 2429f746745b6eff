# Model-written; see ../oracle.ts.
import enum

from schema import Schema


def test_a651b39():
    level = enum.IntEnum("Level", "LOW")
    assert not Schema({"n": [int]}).is_valid({"n": [2, False]})
    for kind, value in ((bool, True), (object, False), (int, 0), (int, level.LOW), (Exception, KeyError())):
        assert Schema(kind).is_valid(value)
