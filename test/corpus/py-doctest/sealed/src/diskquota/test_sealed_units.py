import pytest

from diskquota import Quota, parse_size


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9 KiB", 9216),
        ("2 TiB", 2 * 1024**4),
        ("64mib", 64 * 1024**2),
        ("5 GIB", 5 * 1024**3),
        ("256Mi", 256 * 1024**2),
        ("0.3 KiB", 307),
        ("1.001 KiB", 1025),
        ("1.001 kB", 1001),
        ("4 KB", 4000),
        ("8 TB", 8 * 1000**4),
    ],
)
def test_units(text, expected):
    assert parse_size(text) == expected


def test_mixed_units():
    assert Quota("1 MiB").remaining("1 MB", "1 KiB") == 47552
