# Model-written; see ../oracle.ts.
import itertools

import jsonpatch


def round_trip(before, after):
    patch = jsonpatch.make_patch(before, after)
    assert patch.apply(before) == after
    return list(patch)


def test_1b83d63():
    round_trip({"7": "v"}, {"p": 1, "q": 2, "r": "v", "s": 3})
    for name, other in itertools.permutations("abcdef", 2):
        round_trip({"42": "v"}, {other: 0, name: "v"})
    for order in itertools.permutations(range(4)):
        round_trip([0, 1, 2, 3], list(order))
        round_trip([9, 0, 1, 2, 3], list(order))


def test_72a90e3():
    round_trip({"k": [{"p": 1, "q": 2, "r": 3}]}, {"k": [{"q": 2, "r": 3}]})
    assert [step["path"] for step in round_trip({"k": [{"p": 1, "q": 2}]}, {"k": [{"p": 1, "q": 5}]})] == ["/k/0/q"]


def test_3f2328e():
    # Two common runs, each shifted, so that the two lists' offsets differ.
    split = jsonpatch._split_by_common_seq
    assert split([1, 2, 3, 4, 5], [0, 0, 1, 2, 3, 8, 4, 9])[1][1] == [(4, 5), (7, 8)]
    assert split([0, 0, 1, 2, 3, 8, 4, 9], [1, 2, 3, 4, 5])[1][1] == [(7, 8), (4, 5)]


def test_a2e51fb():
    round_trip([5, 6], [5, 6, 7])
    round_trip(["a"], [])
    round_trip({"p": 1}, {"q": 2})
    assert round_trip([3], [3]) == []


def test_0c4ec87():
    def patch(*paths):
        return jsonpatch.JsonPatch([{"op": "remove", "path": path} for path in paths])

    assert patch("/p", "/q") == patch("/p", "/q")
    assert patch("/p", "/q") != patch("/q", "/p")
    assert patch("/p") != patch("/p", "/p")
    assert hash(patch("/p")) == hash(patch("/p"))
