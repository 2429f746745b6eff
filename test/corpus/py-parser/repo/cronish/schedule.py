"""Whole expressions and crontab files."""

from .fields import FIELDS, CronError, format_field, parse_field

MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
}


def parse(text):
    parts = MACROS.get(text, text).split()
    if len(parts) != len(FIELDS):
        raise CronError(f"expected 5 fields, got {len(parts)}")
    return {f.label: parse_field(part, f) for part, f in zip(parts, FIELDS)}


def normalize(text):
    parsed = parse(text)
    return " ".join(format_field(parsed[f.label], f) for f in FIELDS)


def format_crontab(text):
    lines = []
    for line in text.splitlines():
        if line.strip() and not line.startswith("#"):
            *when, command = line.split(None, 1 if line.startswith("@") else 5)
            line = f"{normalize(' '.join(when))} {command}"
        lines.append(line)
    return "\n".join(lines) + "\n"
