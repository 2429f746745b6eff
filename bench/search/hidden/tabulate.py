# Model-written; see ../oracle.ts.
from tabulate import tabulate


def test_87a9a4e():
    def words(rows, headers):
        return tabulate(rows, headers, "plain", maxheadercolwidths=2).split()

    assert words([], ["abcd", "efgh"]) == ["ab", "ef", "cd", "gh"]
    assert words([[1, 2]], ["abcd", "efgh"]) == ["ab", "ef", "cd", "gh", "1", "2"]
    assert words([[1, 2]], []) == ["1", "2"]


def test_5921892():
    rows = [["k", "v"], ["a", 7], ["b", 8]]
    for headers in ((), "firstrow", "keys"):
        assert tabulate(iter(rows), headers) == tabulate(rows, headers)
    assert tabulate(({"n": n} for n in (5, 6)), "keys", "plain").split() == ["n", "5", "6"]
