from datetime import UTC, datetime, timedelta

import httpx
import pytest
from helpers import connect, direct, proxy_page, unique

from hotboard import HotboardError

# str.splitlines would break a stream's line here.
TITLE = "新闻\u2028on\x85three lines"


def publish(channel: str, count: int) -> list[str]:
    """Returns the ids of new articles, in the order of their board."""
    times = {f"{channel}{i}": (datetime.now(UTC) - timedelta(minutes=i + 1)).isoformat() for i in range(count)}
    connect().put_articles(
        {"articles": [{"id": id, "title": TITLE, "channel": channel, "published_at": at} for id, at in times.items()]}
    )
    connect().sync()
    return list(times)


@pytest.mark.parametrize("id", [1302977754114826243, "a/b?c#d %2F+", "..", "新闻"])
def test_ids_and_metadata_stay_exact(id: str | int) -> None:
    connect().put_articles({"articles": [{"id": id, "title": TITLE, "metadata": {"id": id}}]})
    article = connect().get_article(str(id))
    assert (article["id"], article["metadata"]) == (str(id), {"id": id})


def test_queries_carry_lists() -> None:
    first, second, third = publish(channel := unique(), 3)
    board = connect().get_board("hot", channel=channel, exclude=[first, third])
    assert [item["article"]["id"] for item in board["items"]] == [second]


def test_refusal_names_the_field() -> None:
    with pytest.raises(HotboardError) as refused:
        connect().put_article(unique(), {"title": ""})
    assert (refused.value.status, refused.value.errors[0]["location"]) == (422, "body.title")


def test_feed_walks_every_page() -> None:
    want = publish(channel := unique(), 5)
    assert [item["article"]["id"] for item in connect().feed(channel=channel, limit=2)] == want


def test_watch_follows_changes_across_a_break() -> None:
    responses: list[httpx.Response] = []

    def network(request: httpx.Request) -> httpx.Response:
        responses.append(proxy_page(502) if len(responses) == 1 else direct(request))
        return responses[-1]

    channel, boards = unique(), []
    for board in connect(network).watch("hot", channel=channel):
        boards.append([item["article"]["title"] for item in board["items"]])
        if len(boards) == 3:
            break
        if len(boards) == 2:
            responses[0].close()
        publish(channel, len(boards))
    assert boards == [[], [TITLE], [TITLE, TITLE]]
    assert len(responses) == 3


def test_watch_raises_if_it_never_connects() -> None:
    with pytest.raises(HotboardError, match="502: Bad Gateway"):
        next(connect(lambda _: proxy_page(502)).watch("hot"))
