def discounted_cents(price_cents, percent):
    """The price after a discount, in whole cents."""
    return price_cents - price_cents * percent // 100
