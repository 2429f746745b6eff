# Model-written; see ../oracle.ts.
from cssselect.parser import Token


def test_06da457():
    for value in ("plain", "a\u2003b", "it's", "a\\b"):
        assert repr(Token("STRING", value, 4)) == f"<STRING '{value}' at 4>"
