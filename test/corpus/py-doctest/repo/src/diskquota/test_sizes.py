import pytest

from diskquota import parse_size


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("512", 512),
        ("7 B", 7),
        ("3kB", 3000),
        (" 2.5 gb ", 2_500_000_000),
        ("4 KiB", 4096),
        ("1.5 MiB", 1_572_864),
        ("3GiB", 3_221_225_472),
    ],
)
def test_parses(text, expected):
    assert parse_size(text) == expected


@pytest.mark.parametrize("text", ["", "lots", "-1 kB", "5 iB", "1::2 [MB]"])
def test_refuses(text):
    with pytest.raises(ValueError, match="not a size"):
        parse_size(text)
