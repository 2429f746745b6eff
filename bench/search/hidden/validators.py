# Model-written; see ../oracle.ts.
import validators


def test_0a791b6():
    for name in ("a.b.onion", "short.onion", "short.museum"):
        assert validators.domain(name, consider_tld=True)
    for name in ("short.onions", "short.garlic"):
        assert not validators.domain(name, consider_tld=True)


def test_4015e8e():
    for fragment in ("/home", "/", "top"):
        assert validators.url(f"https://example.org/app#{fragment}")
    for fragment in ("a?b", "/a?b", "a/b"):
        assert not validators.url(f"https://example.org/app#{fragment}")
