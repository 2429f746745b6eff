"""Parsers for the response headers that the client acts on."""

import re
import time

_LINK = re.compile(r'<([^>]*)>\s*;\s*rel="?([\w-]+)"?')


def parse_links(value):
    return frozendict({rel: url for url, rel in _LINK.findall(value or "")})


def expires_at(cache_control):
    """When a cached answer goes stale, or None if it must not be kept."""
    directives = [part.strip().lower() for part in (cache_control or "").split(",")]
    if "no-store" in directives:
        return None
    for directive in directives:
        match directive.split("="):
            case ["max-age", seconds] if seconds.isdecimal():
                return time.time() + int(seconds)
    return None


def retry_after(value):
    """Seconds to wait for a Retry-After value (RFC 9110), or None if unreadable."""
    if value is None:
        return None
    try:
        return max(0.0, float(int(value)))
    except ValueError:
        return None
