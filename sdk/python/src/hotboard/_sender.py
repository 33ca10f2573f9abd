import atexit
import json
import os
import threading
import uuid
from datetime import UTC, datetime
from typing import Self, cast

from ._client import Client
from ._delivery import Delivery, GiveUp, logger
from .models import Event

BATCH_SIZE = 1000
# How many seconds a batch that is not full waits for more.
LINGER = 0.2
# More than any valid event takes.
MAX_EVENT_BYTES = 8192


def log(events: list[Event], error: Exception) -> None:
    logger.error("hotboard gave up on %d events: %r", len(events), error)


def plain(value: object) -> object:
    """Returns a UUID or a datetime as the API takes it, and any other value as it is."""
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise ValueError("a datetime needs a time zone")
        return value.astimezone(UTC).isoformat()
    return value


class Sender:
    """Delivers events from a background thread, in batches and in order. Threads may share it.

    Each event is counted once or given to `on_error`, which must not call flush or close.
    `capacity` is the most events that wait or are on their way.
    """

    def __init__(self, client: Client, *, capacity: int = 100_000, on_error: GiveUp = log) -> None:
        self._client = client
        self._capacity = capacity
        self._on_error = on_error
        self._closed = False
        self._reset()
        atexit.register(self.close)

    def _reset(self) -> None:
        self._changed = threading.Condition()
        self._aborted = threading.Event()
        # It begins with the batch that is on its way. A thread is at work whenever it is not empty.
        self._queue: list[Event] = []
        # How many events have left the queue, and how many a flush waits for.
        self._settled = self._wanted = 0
        self._lost = 0
        self._pid = os.getpid()

    def _lock(self) -> threading.Condition:
        if self._pid != os.getpid():
            self._reset()  # a fork has no thread, and leaves the queue to its parent
        return self._changed

    def send(self, event: Event) -> bool:
        """Queues an event and returns whether it could. It never waits for the server, and never raises.

        An event without an id or a time gets them now, and keeps them in every try.
        A UUID and a datetime with a time zone become text.
        """
        stamped = event.copy()
        if stamped.get("id") is None:
            stamped["id"] = uuid.uuid4().hex
        if stamped.get("at") is None:
            stamped["at"] = datetime.now(UTC).isoformat()
        try:
            stamped = cast(Event, {name: plain(value) for name, value in stamped.items()})
            if len(json.dumps(stamped, ensure_ascii=False, allow_nan=False).encode()) > MAX_EVENT_BYTES:
                raise ValueError("the event is too large")
            self._enqueue(stamped)
        except (TypeError, ValueError, OverflowError, RuntimeError) as error:
            self._give_up([stamped], error)
            return False
        return True

    def _enqueue(self, event: Event) -> None:
        with self._lock():
            if self._closed:
                raise RuntimeError("the sender is closed")
            if len(self._queue) >= self._capacity:
                raise RuntimeError("the sender is full")
            if not self._queue:
                threading.Thread(target=self._drain, name="hotboard-sender", daemon=True).start()
            self._queue.append(event)
            if len(self._queue) == BATCH_SIZE:
                self._changed.notify_all()

    def flush(self, timeout: float | None = None) -> bool:
        """Waits until every event sent before it is stored or given up. Returns False if the timeout came first."""
        with self._lock():
            wanted = self._wanted = self._settled + len(self._queue)
            self._changed.notify_all()
            return self._changed.wait_for(lambda: self._settled >= wanted, timeout)

    def close(self, timeout: float = 30) -> int:
        """Takes no more events and delivers those that wait. It also runs when the interpreter exits.

        After the timeout it waits only for a request in flight, and gives up on the rest.
        It returns the number of events that the sender ever gave up on.
        """
        with self._lock():
            self._closed = True
        if not self.flush(timeout):
            self._aborted.set()
            self.flush()
        atexit.unregister(self.close)
        return self._lost

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _drain(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: len(self._queue) >= BATCH_SIZE or self._settled < self._wanted, LINGER)
                batch = self._queue[:BATCH_SIZE]
            Delivery(self._client, self._give_up, self._aborted).deliver(batch)
            with self._changed:
                del self._queue[: len(batch)]
                self._settled += len(batch)
                self._changed.notify_all()
                if not self._queue:
                    return

    def _give_up(self, events: list[Event], error: Exception) -> None:
        with self._lock():
            self._lost += len(events)
        try:
            self._on_error(events, error)
        except Exception:
            logger.exception("on_error failed")
