import os
import uuid
from collections.abc import Callable

import httpx

from hotboard import Client
from hotboard.models import Counts

direct = httpx.HTTPTransport().handle_request


def connect(network: Callable[[httpx.Request], httpx.Response] = direct, key: str = "") -> Client:
    """A client of the real server, behind a network of the test's choosing."""
    assert "HOTBOARD_URL" in os.environ, "these tests write to the server at HOTBOARD_URL: run make test-sdk"
    return Client(os.environ["HOTBOARD_URL"], key or os.environ["HOTBOARD_KEY"], transport=httpx.MockTransport(network))


def proxy_page(status: int, headers: dict[str, str] | None = None) -> httpx.Response:
    """An answer that did not come from hotboard."""
    return httpx.Response(status, headers=headers, html="<html>")


def unique() -> str:
    return uuid.uuid4().hex


def counts(article: str) -> Counts:
    connect().sync()
    return connect().get_article_stats(article)["total"]
