import pytest

from tally import format_size


@pytest.mark.parametrize(("count", "digits", "expected"), [
    (1048524, 1, "1023.9 KiB"),
    (1048525, 1, "1.0 MiB"),
    (1048100, 0, "1 MiB"),
    (1048560, 2, "1023.98 KiB"),
    (-1048570, 1, "-1.0 MiB"),
    (1024**4 - 9, 1, "1.0 TiB"),
    (1010 * 1024, 1, "1010.0 KiB"),
])
def test_boundaries(count, digits, expected):
    assert format_size(count, digits) == expected
