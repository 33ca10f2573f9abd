import itertools
import logging
import threading
import time
from collections.abc import Callable

from ._client import Client
from ._errors import HotboardError, backoff, temporary
from .models import Event

# Well within the hour for which a server is sure to remember an id. Past that hour, a resend could count twice.
RETRY_FOR = 30 * 60
# How many failures pass in silence. Without a warning, a wrong address would show only after RETRY_FOR.
WARN_AFTER = 3

logger = logging.getLogger("hotboard")

GiveUp = Callable[[list[Event], Exception], object]


class Delivery:
    """Gets one batch to the server."""

    def __init__(self, client: Client, give_up: GiveUp, aborted: threading.Event) -> None:
        self._client = client
        self._give_up = give_up
        self._aborted = aborted
        self._deadline = time.time() + RETRY_FOR

    def deliver(self, events: list[Event]) -> None:
        """Returns when each event is stored or given up."""
        while events and (error := self._post(events)):
            rest, half = self._drop_named(events, error), len(events) // 2
            if len(rest) < len(events):
                events = rest
            elif half and isinstance(error, HotboardError) and error.status in (400, 413):
                self.deliver(events[:half])
                events = events[half:]
            else:
                self._give_up(events, error)
                return

    def _post(self, events: list[Event]) -> Exception | None:
        last: Exception = RuntimeError("the sender is closed")
        for failures in itertools.count():
            # The deadline is checked after each wait too: a frozen process has slept for much longer.
            if self._aborted.is_set() or time.time() > self._deadline:
                break
            try:
                self._client.send_events({"events": events})
                return None
            except Exception as error:
                last, wait = error, backoff(failures, error)
            if not temporary(last) or time.time() + wait > self._deadline:
                break
            if failures == WARN_AFTER:
                logger.warning("hotboard cannot deliver events, and keeps trying: %r", last)
            self._aborted.wait(wait)
        return last

    def _drop_named(self, events: list[Event], error: Exception) -> list[Event]:
        """Gives up on the events that a refusal names, and returns the others."""
        if not isinstance(error, HotboardError):
            return events
        faults = {fault["location"].partition("]")[0]: fault for fault in error.errors}
        rest = []
        for index, event in enumerate(events):
            if fault := faults.get(f"body.events[{index}"):
                self._give_up([event], HotboardError(error.status, f"{fault['location']}: {fault['message']}", [fault]))
            else:
                rest.append(event)
        return rest
