import random
from collections.abc import Sequence

import httpx

from .models import Fault


class HotboardError(Exception):
    """The server's refusal of a call.

    `errors` has the first 20 faults of the request. `retry_after` is how many seconds the server asks to be left alone.
    """

    def __init__(self, status: int, detail: str, errors: Sequence[Fault] = (), retry_after: int = 0) -> None:
        super().__init__(status, detail, errors, retry_after)
        self.status = status
        self.detail = detail
        self.errors = errors
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.status}: {self.detail}"


def refusal(response: httpx.Response) -> HotboardError:
    response.read()
    # A proxy's error page is not a problem document.
    problem = response.json() if response.headers.get("Content-Type") == "application/problem+json" else {}
    retry_after = response.headers.get("Retry-After", "")
    return HotboardError(
        response.status_code,
        problem.get("detail", response.reason_phrase),
        problem.get("errors", ()),
        int(retry_after) if retry_after.isdecimal() else 0,
    )


def temporary(error: Exception) -> bool:
    """Whether the same call might succeed later."""
    if isinstance(error, HotboardError):
        return error.status >= 500 or error.status in (408, 429)
    return isinstance(error, httpx.TransportError)


def backoff(failures: int, error: Exception) -> float:
    """The seconds to wait after an error, when so many tries failed before it.

    The jitter keeps clients that failed together from returning together.
    """
    asked = error.retry_after if isinstance(error, HotboardError) else 0
    return asked + (1 << min(failures, 6)) * random.uniform(0.1, 0.2)
