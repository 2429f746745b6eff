"""Sizes as text."""

import re
from decimal import Decimal

PREFIXES = "kmgt"
SIZE = re.compile(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", re.IGNORECASE)


def parse_size(text):
    """Return the number of bytes that `text` names.

    >>> parse_size("20 MB")
    20000000
    >>> parse_size("2 KiB")
    2048
    """
    match = SIZE.fullmatch(text.strip())
    if match is None:
        raise ValueError(f"not a size: {text!r}")
    number, prefix, _ = match.groups()
    power = PREFIXES.index(prefix.lower()) + 1 if prefix else 0
    return int(Decimal(number) * 1000**power)


def format_size(count):
    """Write a number of bytes in decimal units.

    >>> format_size(999)
    '999 B'
    >>> format_size(1500000)
    '1.5 MB'
    """
    for power, unit in ((4, "TB"), (3, "GB"), (2, "MB"), (1, "kB")):
        if count >= 1000**power:
            return f"{count / 1000**power:.1f} {unit}"
    return f"{count} B"
