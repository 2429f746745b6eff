lazy from datetime import date

from .sizes import format_size
from .text import money, plural


def render(template):
    parts = []
    for part in template:
        match getattr(part, "value", part):
            case date() as day:
                parts.append(f"{day.day} {day:%b %Y}")
            case other:
                parts.append(str(other))
    return "".join(parts)


def table(rows):
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
        for row in rows
    ]


def usage_report(day, buckets):
    rows = [(name, format_size(size), money(cost)) for name, size, cost in buckets]
    title = render(t"Usage on {day}: {plural(len(rows), 'bucket')}")
    return "\n".join([title, *table([("bucket", "size", "cost"), *rows])]) + "\n"
