"""Plain-text statements."""

from datetime import date

from .terms import due_date


def render(invoices, calendar):
    """One line for each (number, ISO date, terms) row."""
    lines = []
    for number, issued, terms in invoices:
        due = due_date(date.fromisoformat(issued), terms, calendar)
        lines.append(f"{number:<8}{terms:<8}due {due:%a} {due}")
    return "\n".join(lines) + "\n"
