from pricing import discounted_cents

assert discounted_cents(1000, 25) == 750
