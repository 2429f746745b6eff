import pytest

from retry_policy import should_retry


@pytest.mark.parametrize("status", [408, 409, 429, 500, 502, 503, 599])
def test_transient_failures_are_retried(status):
    assert should_retry(status) is True


@pytest.mark.parametrize("status", [200, 201, 204, 400, 401, 403, 404, 422])
def test_permanent_outcomes_are_not_retried(status):
    assert should_retry(status) is False
