import logging
import time
from dataclasses import dataclass, field
lazy import json

from .headers import expires_at, parse_links, retry_after

log = logging.getLogger(__name__)

RETRYABLE = frozenset({429, 503})


class ApiError(Exception):
    def __init__(self, status):
        super().__init__(f"request failed with status {status}")
        self.status = status


@dataclass(frozen=True)
class Response:
    status: int
    body: str = "null"
    headers: dict[str, str] = field(default_factory=dict)

    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, transport, *, retries=3, backoff=0.5):
        self.transport = transport
        self.retries = retries
        self.backoff = backoff
        self._cache = {}

    def get(self, url):
        if (hit := self._cache.get(url)) and time.time() < hit[0]:
            return hit[1]
        response = self._send(url)
        if (until := expires_at(response.headers.get("cache-control"))) is not None:
            self._cache[url] = (until, response)
        return response

    def items(self, url):
        while url:
            response = self.get(url)
            yield from response.json()
            url = parse_links(response.headers.get("link")).get("next")

    def _send(self, url):
        for attempt in range(self.retries + 1):
            response = self.transport("GET", url)
            if response.status < 400:
                return response
            if response.status not in RETRYABLE or attempt == self.retries:
                raise ApiError(response.status)
            delay = retry_after(response.headers.get("retry-after"))
            if delay is None:
                delay = self.backoff * 2**attempt
            log.warning("status %d, retrying in %.1fs", response.status, delay)
            time.sleep(delay)
