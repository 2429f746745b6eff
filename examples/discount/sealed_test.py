"""Is given the path of the candidate's pricing.py."""

import runpy
import sys

discounted_cents = runpy.run_path(sys.argv[1])["discounted_cents"]

assert discounted_cents(999, 15) == 849
assert discounted_cents(199, 5) == 189
assert discounted_cents(101, 1) == 99, "a fraction of a cent is dropped"

for price, percent in [(-1, 10), (100, -5)]:
    try:
        discounted_cents(price, percent)
    except ValueError:
        continue
    sys.exit(f"{price} cents at {percent}% was not refused")
