# Model-written; see ../oracle.ts.
from num2words import num2words


def test_302052e():
    for number in (5007, 7005003, 45006):
        words = num2words(number, lang="ar")
        assert "  " not in words and " \u0648 " in words


def test_720e3ca():
    assert [num2words(n, lang="no", to="ordinal_num") for n in (4, 37, 815)] == ["4.", "37.", "815."]


def test_d1fe269():
    for tens in (5, 6, 7, 8, 9):
        assert num2words(tens * 10 + 3, lang="pl") == f"{num2words(tens, lang='pl')}dziesiąt trzy"


def test_74ba6ee():
    for number in (10**5, 10**8, 10**11, 10**14, 10**17):
        assert num2words(number, lang="pt_BR").startswith("cem ")
    for number in (103, 110, 150, 107000):
        assert num2words(number, lang="pt_BR").startswith("cento e ")
