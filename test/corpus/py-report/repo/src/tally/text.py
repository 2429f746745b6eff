from decimal import ROUND_HALF_UP, Decimal

SYMBOLS = frozendict(USD="$", EUR="€")
IRREGULAR = frozendict(index="indices", person="people")


def money(amount, currency="USD"):
    rounded = Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP)
    sign = "-" if rounded < 0 else ""
    return f"{sign}{SYMBOLS[currency]}{abs(rounded):,}"


def plural(count, noun):
    return f"{count} {noun if count == 1 else IRREGULAR.get(noun, noun + 's')}"
