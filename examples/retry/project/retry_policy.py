"""Decides whether a failed HTTP request is worth sending again."""


def should_retry(status):
    return status >= 500
