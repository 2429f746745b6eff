import pytest
from tally import scale, format_size, plural, money
from decimal import Decimal

SIZES = [
    (0, "0 B"),
    (1023, "1023 B"),
    (1536, "1.5 KiB"),
    (5*1024**3, "5.0 GiB"),
    (1048575, "1.0 MiB"),
]

@pytest.mark.parametrize("count,expected", SIZES)
def test_format_size(count, expected):
    assert format_size(count) == expected

def test_scale():
    assert scale(2500000) == (pytest.approx(2.384, abs=1e-3), "MiB")

def test_scale_moves_up_when_rounding_reaches_the_next_unit():
    value, unit = scale(1048560)
    assert unit == "MiB"
    assert value == pytest.approx(1.0, abs=1e-3)

@pytest.mark.parametrize("amount,expected", [("2.665", "$2.67"), ("-1200", "-$1,200.00")])
def test_money(amount, expected):
    assert money(Decimal(amount)) == expected

def test_plural():
    assert [plural(1, "file"), plural(2, "file"), plural(0, "index")] == ["1 file", "2 files", "0 indices"]
