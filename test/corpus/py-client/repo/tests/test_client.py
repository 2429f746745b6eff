from unittest.mock import call

import pytest

from tidings import ApiError, Response


def test_follows_next_links(client, transport):
    transport.side_effect = [Response(200, '[1, 2]', {'link': '</n?page=2>; rel="next"'}), Response(200, '[3]')]
    assert list(client.items('/n')) == [1, 2, 3]
    assert transport.call_args_list == [call('GET', '/n'), call('GET', '/n?page=2')]


def test_cache_expires(client, transport, clock):
    transport.return_value = Response(200, '1', {'cache-control': 'max-age=60'})
    client.get('/n')
    client.get('/n')
    transport.assert_called_once()
    clock.now += 61
    client.get('/n')
    assert transport.call_count == 2


def test_not_found_is_not_retried(client, transport):
    transport.return_value = Response(404)
    with pytest.raises(ApiError, match='404'):
        client.get('/n')
    transport.assert_called_once_with('GET', '/n')


def test_backs_off_then_gives_up(client, transport, clock):
    transport.return_value = Response(503)
    with pytest.raises(ApiError):
        client.get('/n')
    assert clock.slept == [0.5, 1.0, 2.0]


def test_waits_the_given_seconds(client, transport, clock):
    transport.side_effect = [Response(429, headers={'retry-after': '7'}), Response(200)]
    client.get('/n')
    assert clock.slept == [7]


def test_waits_until_the_given_date(client, transport, clock, caplog):
    busy = Response(503, headers={'retry-after': 'Thu, 01 Jan 2026 12:00:30 GMT'})
    transport.side_effect = [busy, Response(200)]
    client.get('/n')
    assert clock.slept == [30]
    assert 'retrying in 30.0s' in caplog.text
