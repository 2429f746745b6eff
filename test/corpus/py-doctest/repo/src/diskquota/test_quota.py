import pytest


@pytest.mark.parametrize("size", ["900 MB", "1 GB", "1050 MB"])
def test_allows(home, size):
    assert home.allows(size)


@pytest.mark.parametrize("size", ["1100 MB", "1 TB"])
def test_refuses(home, size):
    assert not home.allows(size)


def test_nothing_remains_when_full(home):
    assert home.remaining("1 GiB") == 0
