# Model-written; see ../oracle.ts.
from jinja2 import DictLoader, Environment


def render(page, **values):
    templates = {"page": page, "frame": "<{% block body %}{% endblock %}>"}
    return Environment(loader=DictLoader(templates)).get_template("page").render(**values)


def test_ca124c5c():
    page = "{% for item in tree recursive %}({{ loop(item) }}){% else %}leaf{% endfor %}"
    assert render(page, tree=[[], [[]]]) == "(leaf)((leaf))"


def test_2c74f246():
    macro = "{% macro twice(n) %}{{ caller(n * 2) }}{% endmacro %}"
    assert render(macro + "{% set n = 4 %}{% call(n) twice(n) %}[{{ n }}]{% endcall %}{{ n }}") == "[8]4"


def test_e308bf25():
    page = "{% extends 'frame' %}lost{% macro hi(n) %}hi {{ n }}{% endmacro %}lost{% block body %}{{ hi(1) }}{% endblock %}"
    assert render(page) == "<hi 1>"
