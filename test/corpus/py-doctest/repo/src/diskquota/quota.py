"""Limits on disk use."""

from .sizes import parse_size


class Quota:
    def __init__(self, limit):
        self.limit = parse_size(limit)

    def remaining(self, *used):
        """Return the bytes left after these sizes, never less than zero.

        >>> scratch.remaining("4 MB", "500 kB")
        5500000
        >>> scratch.remaining("1 GB")
        0
        """
        return max(0, self.limit - sum(map(parse_size, used)))

    def allows(self, size):
        return parse_size(size) <= self.limit
