# Model-written; see ../oracle.ts.
from w3lib.html import get_meta_refresh, replace_entities
from w3lib.url import url_query_cleaner


def test_fef8724():
    for entity in ("&#xFFFFFFFFFFF;", "&#x110000;", "&#x81;"):
        assert replace_entities(f"a{entity}&#65;") == "aA"
        assert replace_entities(entity, remove_illegal=False) == entity


def test_81b8b34():
    assert url_query_cleaner("/p?a=1&b=2", ["b"], keep_fragments=True) == "/p?b=2"
    assert url_query_cleaner("/p", ["b"], keep_fragments=True) == "/p"
    assert url_query_cleaner("/p?a=1#top", ["b"], keep_fragments=True) == "/p#top"
    assert url_query_cleaner("/p?a=1#top", ["a"]) == "/p?a=1"


def test_98b12b9():
    page = '<meta http-equiv="refresh" content="1;url=/\u0436?q=\u0436">'
    for encoding, query in (("cp1251", "%E6"), ("koi8-r", "%D6"), ("utf-8", "%D0%B6")):
        assert get_meta_refresh(page.encode(encoding), "http://a.test", encoding)[1] == f"http://a.test/%D0%B6?q={query}"
