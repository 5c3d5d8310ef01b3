"""Webhooks that are really sent, one at a time, and the record of each attempt."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from http.client import HTTPConnection, HTTPException
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from reviewbot.sandbox.github.webhooks import Payload, signed

if TYPE_CHECKING:
    from reviewbot.sandbox.github.project import Project
    from reviewbot.sandbox.github.site import Site, User

TIMEOUT_SECONDS = 10


@dataclass(eq=False)
class Attempt:
    id: int
    payload: Payload
    delivered_at: datetime
    redelivery: bool
    status_code: int
    status: str


@dataclass(eq=False)
class Hook:
    """An App's, a repository's or an organization's."""

    id: int
    url: str
    events: list[str]
    secret: str | None = field(default=None, repr=False)
    content_type: str = "form"
    active: bool = True
    owner: Project | User | None = None
    attempts: list[Attempt] = field(default_factory=list)

    def wants(self, event: str) -> bool:
        return self.active and (event in self.events or "*" in self.events)


class Courier:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._waiting: deque[Callable[[], None]] = deque()
        self._changed = threading.Condition()

    def send(self, hook: Hook, payload: Payload, *, redelivery: bool = False) -> None:
        """It does not block, so it may be called with the site's lock held."""
        url = hook.url
        headers, body = signed(payload, hook.secret, as_form=hook.content_type == "form")

        def deliver() -> None:
            code, status = _post(url, headers, body)
            with self._site.lock:
                hook.attempts.append(
                    Attempt(self._site.next_id(), payload, self._site.now(), redelivery, code, status)
                )

        with self._changed:
            self._waiting.append(deliver)
            if len(self._waiting) == 1:
                threading.Thread(target=self._work, daemon=True).start()

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting)

    def _work(self) -> None:
        while True:
            self._waiting[0]()
            with self._changed:
                self._waiting.popleft()
                if not self._waiting:
                    self._changed.notify_all()
                    return


def _post(url: str, headers: dict[str, str], body: bytes) -> tuple[int, str]:
    """Nothing leaves this machine: any other address fails as one that cannot be reached."""
    address = urlsplit(url)
    if (address.scheme, address.hostname) != ("http", "127.0.0.1"):
        return 502, "failed to connect to host"
    connection = HTTPConnection(address.netloc, timeout=TIMEOUT_SECONDS)
    try:
        connection.request("POST", address._replace(scheme="", netloc="").geturl(), body, headers)
        code = connection.getresponse().status
    except TimeoutError:
        return 504, "timed out"
    except (OSError, HTTPException):
        return 502, "failed to connect to host"
    finally:
        connection.close()
    return code, "OK" if 200 <= code < 300 else f"Invalid HTTP Response: {code}"
