"""Payment terms."""

from calendar import monthrange
from datetime import timedelta


def nominal_date(issued, terms):
    words = terms.lower().split()
    if words == ["eom"]:
        return issued.replace(day=monthrange(issued.year, issued.month)[1])
    if len(words) == 2 and words[0] == "net" and words[1].isdigit():
        return issued + timedelta(days=int(words[1]))
    raise ValueError(f"unknown terms: {terms!r}")


def due_date(issued, terms, calendar):
    return calendar.roll_forward(nominal_date(issued, terms))
