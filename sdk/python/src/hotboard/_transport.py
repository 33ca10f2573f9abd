import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Self
from urllib.parse import quote

import httpx

from ._errors import refusal

# Longer than the server lets any call take, and three of a stream's heartbeats.
TIMEOUT = httpx.Timeout(45, connect=10)


class Transport:
    def __init__(self, url: str, key: str, *, transport: httpx.BaseTransport | None = None) -> None:
        """`url` is the server's address, such as http://127.0.0.1:8080."""
        headers = {"Authorization": f"Bearer {key}"}
        self._connect = partial(httpx.Client, base_url=url, headers=headers, timeout=TIMEOUT, transport=transport)
        self._http, self._pid = self._connect(), os.getpid()

    def close(self) -> None:
        """Closes the connections. Close any sender first."""
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _open(
        self, method: str, path: str, *, query: Mapping[str, Any] | None = None, body: object = None
    ) -> Iterator[httpx.Response]:
        """Gives a successful answer whose body is still to be read."""
        if self._pid != os.getpid():  # on its parent's connections, a fork could read its parent's answers
            self._http, self._pid = self._connect(), os.getpid()
        params = {name: value for name, value in (query or {}).items() if value is not None}
        content, json = (body, None) if isinstance(body, bytes) else (None, body)
        with self._http.stream(method, path, params=params, content=content, json=json) as response:
            if not response.is_success:
                raise refusal(response)
            yield response

    def _call(self, method: str, path: str, *, query: Mapping[str, Any] | None = None, body: object = None) -> object:
        with self._open(method, path, query=query, body=body) as response:
            return response.json() if response.read() else None


def segment(value: str | int) -> str:
    # With plain dots, the id ".." would name another call.
    return quote(str(value), safe="").replace(".", "%2E")
