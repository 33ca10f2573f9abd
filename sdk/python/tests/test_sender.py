import json
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

import httpx
import pytest
from helpers import connect, counts, direct, proxy_page, unique

from hotboard import Client, Sender
from hotboard.models import Event


def record(client: Client, capacity: int = 1000) -> tuple[Sender, list[str]]:
    """A sender, and why it gave up on each event."""
    causes: list[str] = []
    sender = Sender(client, capacity=capacity, on_error=lambda events, e: causes.extend([str(e)] * len(events)))
    return sender, causes


def share(article: str) -> Event:
    return {"type": "share", "article_id": article}


def test_resends_count_once() -> None:
    bodies: list[bytes] = []

    def network(request: httpx.Request) -> httpx.Response:
        bodies.append(request.content)
        if len(bodies) == 1:
            direct(request).close()
            raise httpx.ReadError("stored, but the answer is lost")
        return proxy_page(503) if len(bodies) == 2 else direct(request)

    sender, article = Sender(connect(network)), unique()
    with ThreadPoolExecutor(5) as threads:
        assert all(threads.map(sender.send, [share(article)] * 2500))
    assert sender.close() == 0
    assert counts(article)["shares"] == 2500
    assert bodies[0] == bodies[2]
    assert b'"at":' in bodies[0]


def test_events_go_without_a_flush_and_in_order() -> None:
    requested = threading.Event()

    def network(request: httpx.Request) -> httpx.Response:
        requested.set()
        return direct(request)

    article, at = unique(), (datetime.now(UTC) - timedelta(minutes=1)).isoformat()
    with Sender(connect(network)) as sender:
        sender.send({"type": "like", "article_id": article, "user_id": "r", "at": at})
        sender.send({"type": "collect", "article_id": article, "user_id": "r", "at": at})
        assert requested.wait(60)
        sender.send({"type": "uncollect", "article_id": article, "user_id": "r", "at": at})
        assert sender.flush()
        assert counts(article) == {"views": 0, "likes": 1, "comments": 0, "collections": 0, "shares": 0}


def test_datetimes_and_uuids_become_text() -> None:
    sent: list[Any] = []

    def network(request: httpx.Request) -> httpx.Response:
        sent.extend(json.loads(request.content)["events"])
        return direct(request)

    (sender, causes), key = record(connect(network)), uuid.uuid4()
    at = datetime(2026, 1, 2, 5, 30, tzinfo=timezone(timedelta(hours=2)))
    event: Any = {"type": "like", "article_id": key, "user_id": key, "id": key, "at": at}
    assert sender.send(event)
    assert not sender.send(event | {"at": at.replace(tzinfo=None)})
    assert sender.close() == 1
    assert causes == ["a datetime needs a time zone"]
    assert (sent[0]["at"], sent[0]["user_id"]) == ("2026-01-02T03:30:00+00:00", str(key))
    assert counts(str(key))["likes"] == 1


def test_bad_events_are_lost_alone() -> None:
    (sender, causes), article = record(connect()), unique()
    assert not sender.send(share("\ud800"))
    assert not sender.send(share("x" * 10_000))
    for _ in range(45):  # more than one refusal names
        sender.send(share(article))
        sender.send({"type": "like", "article_id": article})
    assert sender.close() == 47
    assert counts(article)["shares"] == 45
    assert sum(".user_id: is required" in cause for cause in causes) == 45


def test_batch_too_large_for_a_proxy_is_split() -> None:
    sender = Sender(connect(lambda request: proxy_page(413) if len(request.content) > 2000 else direct(request)))
    article = unique()
    for _ in range(50):
        sender.send(share(article))
    assert sender.close() == 0
    assert counts(article)["shares"] == 50


def test_no_retry_that_cannot_help() -> None:
    # In an hour the server may have forgotten the ids.
    busy = connect(lambda _: proxy_page(429, {"Retry-After": "3600"}))
    for status, client in {"401": connect(key="wrong"), "429": busy}.items():
        sender, causes = record(client)
        sender.send(share(unique()))
        assert sender.flush(60)
        assert [cause[:3] for cause in causes] == [status]


def test_outage_fills_the_sender_and_close_reports_the_rest() -> None:
    sender, causes = record(connect(lambda _: proxy_page(502)), capacity=2)
    assert [sender.send(share(article)) for article in "abc"] == [True, True, False]
    assert sender.close(timeout=0) == 3
    assert not sender.send(share("d"))
    assert (len(causes), causes[0], causes[3]) == (4, "the sender is full", "the sender is closed")


def test_lasting_outage_is_logged(caplog: pytest.LogCaptureFixture) -> None:
    outage = [proxy_page(502) for _ in range(4)]
    with Sender(connect(lambda request: outage.pop() if outage else direct(request))) as sender:
        sender.send(share(unique()))
    assert caplog.text.count("keeps trying") == 1


def test_callback_that_raises_does_not_stop_the_sender(caplog: pytest.LogCaptureFixture) -> None:
    sender, article = Sender(connect(), on_error=lambda *_: 1 / 0), unique()
    sender.send(share(""))
    sender.send(share(article))
    assert sender.close() == 1
    assert counts(article)["shares"] == 1
    assert "ZeroDivisionError" in caplog.text


def test_a_program_and_its_fork_each_deliver_on_exit() -> None:
    program = """
import os, sys
from hotboard import Client, Sender
sender = Sender(Client(os.environ["HOTBOARD_URL"], os.environ["HOTBOARD_KEY"]))
sender.send({"type": "share", "article_id": sys.argv[1]})
sender.flush()
sender.send({"type": "share", "article_id": sys.argv[1]})
parent = os.fork()
sender.send({"type": "share", "article_id": sys.argv[1]})
if parent:
    os.wait()
"""
    subprocess.run([sys.executable, "-c", program, article := unique()], check=True, timeout=120)
    assert counts(article)["shares"] == 4
