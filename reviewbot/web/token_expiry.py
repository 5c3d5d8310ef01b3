"""When the forge's token expires. The forge is asked in the background, so a scrape never waits for it."""

import logging
import math
import threading
import time
from datetime import UTC, datetime

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.jobs.services import Services

log = logging.getLogger(__name__)
_KEEP_SECONDS = 3_600
_RETRY_SECONDS = 300


class TokenExpiry:
    def __init__(self, services: Services, forge: str) -> None:
        self._forge = forge
        self._services = services
        self._expires: float | None = None
        self._ask_at = 0.0

    def days_left(self) -> float | None:
        """None until the forge has answered; infinite for a token that never expires."""
        if time.monotonic() >= self._ask_at:
            self._ask_at = time.monotonic() + _RETRY_SECONDS
            threading.Thread(target=self._ask, daemon=True, name="token-expiry").start()
        return None if self._expires is None else (self._expires - time.time()) / 86_400

    def _ask(self) -> None:
        try:
            day = self._services.forge(self._forge).admin.token_expiry()
        except (SetupError, TransientError) as error:
            log.warning("The token's expiry is not known for %s. %s", self._forge, error)
            return
        self._expires = datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp() if day else math.inf
        self._ask_at = time.monotonic() + _KEEP_SECONDS
