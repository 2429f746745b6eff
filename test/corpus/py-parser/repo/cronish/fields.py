"""The five fields of a cron expression."""

from collections import namedtuple


class CronError(ValueError):
    pass


Field = namedtuple("Field", "label low high names")

_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec"
MONTHS = {name: n for n, name in enumerate(_MONTH_NAMES.split(), 1)}

FIELDS = (
    Field("minute", 0, 59, {}),
    Field("hour", 0, 23, {}),
    Field("day", 1, 31, {}),
    Field("month", 1, 12, MONTHS),
    Field("weekday", 0, 6, {}),
)


def _value(token, field):
    if token.lower() in field.names:
        return field.names[token.lower()]
    if not token.isdigit():
        raise CronError(f"bad {field.label}: {token!r}")
    if not field.low <= int(token) <= field.high:
        raise CronError(f"{field.label} out of range: {token}")
    return int(token)


def parse_field(text, field):
    values = set()
    for part in text.split(","):
        span, slash, step = part.partition("/")
        if slash and (not step.isdigit() or int(step) == 0):
            raise CronError(f"bad step: {step!r}")
        if span == "*":
            low, high = field.low, field.high
        else:
            first, dash, last = span.partition("-")
            low = _value(first, field)
            high = _value(last, field) if dash else low
        if low > high:
            raise CronError(f"backwards range: {span}")
        values.update(range(low, high + 1, int(step or 1)))
    return sorted(values)


def format_field(values, field):
    if len(values) == field.high - field.low + 1:
        return "*"
    if len(values) > 2 and values[-1] - values[0] == len(values) - 1:
        return f"{values[0]}-{values[-1]}"
    return ",".join(map(str, values))
