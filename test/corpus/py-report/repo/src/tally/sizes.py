"""Byte counts for people."""

UNITS = ("B", "KiB", "MiB", "GiB", "TiB")


def scale(count, digits=1):
    """The value and unit in which to show `count` bytes to `digits` decimals."""
    value, index = float(count), 0
    while abs(value) >= 1024 and index < len(UNITS) - 1:
        value /= 1024
        index += 1
    return value, UNITS[index]


def format_size(count, digits=1):
    value, unit = scale(count, digits)
    if unit == "B":
        return f"{count} B"
    return f"{value:.{digits}f} {unit}"
