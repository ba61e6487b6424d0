"""Timing that the benchmarks and the peers' scripts share. Standard library only."""

import http.client
import json
import statistics
import time
from urllib.parse import urlsplit


def latencies(call, inputs, warm_up=10):
    """p50 and p95 in milliseconds, over one call for each input. The first few only warm it up."""
    seconds = [took(call, value) for value in inputs][warm_up:]
    cuts = statistics.quantiles(seconds, n=20)
    return {"p50": cuts[9] * 1000, "p95": cuts[18] * 1000}


def took(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


class Wire:
    """One kept-alive connection, with as little client in the figure as Python allows."""

    def __init__(self, url, headers=None):
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=600)
        self._headers = {"Content-Type": "application/json"} | (headers or {})

    def __call__(self, method, path, body=None, allowing=None):
        self._connection.request(method, path, None if body is None else json.dumps(body).encode(), self._headers)
        response = self._connection.getresponse()
        content = response.read()
        assert response.status < 300 or response.status == allowing, (
            f"{method} {path}: {response.status} {content[:300]}"
        )
        return json.loads(content) if content and "json" in response.getheader("Content-Type", "") else content
