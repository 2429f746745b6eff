from tidings.headers import expires_at, parse_links, retry_after


def test_links():
    links = parse_links('</a?page=2>; rel="next", </a?page=9>; rel=last')
    assert dict(links) == {'next': '/a?page=2', 'last': '/a?page=9'}


def test_no_store_wins(clock):
    assert expires_at('max-age=60, no-store') is None


def test_retry_after_seconds():
    assert retry_after('120') == 120


def test_retry_after_garbage():
    assert retry_after('soon') is None


def test_retry_after_date(clock):
    assert retry_after('Thu, 01 Jan 2026 12:00:45 GMT') == 45


def test_retry_after_date_in_the_past(clock):
    assert retry_after('Thu, 01 Jan 2026 11:58:00 GMT') == 0
