import time
from collections.abc import Iterator
from typing import Any, Literal

import httpx
from httpx_sse import EventSource

from ._calls import Calls
from ._errors import HotboardError, backoff, temporary
from .models import BoardPage, Item


class Client(Calls):
    """Calls one hotboard. Threads may share it.

    A call is made once. It raises HotboardError if the server refuses, and httpx.TransportError if there is no answer.
    """

    def feed(self, **query: Any) -> Iterator[Item]:
        """Yields the items of a feed, and fetches each page when it is reached. `query` is that of get_feed."""
        while True:
            page = self.get_feed(**query)
            yield from page["items"]
            if "next_cursor" not in page:
                return
            query["cursor"] = page["next_cursor"]

    def watch(self, board: Literal["hot", "trending", "top"], **query: Any) -> Iterator[BoardPage]:
        """Yields a board as it stands, and again whenever it changes. `query` is that of stream_board.

        Once it has yielded a board, it reconnects for as long as it takes. It raises if the first
        connection fails or the server refuses.
        """
        connected, failures = False, 0
        while True:
            try:
                with self.stream_board(board, **query) as response:
                    for event in EventSource(response).iter_sse():
                        connected, failures = True, 0
                        yield event.json()
                raise httpx.ReadError("the stream ended")
            except (HotboardError, httpx.TransportError) as error:
                if not (connected and temporary(error)):
                    raise
                time.sleep(backoff(failures, error))
                failures += 1
