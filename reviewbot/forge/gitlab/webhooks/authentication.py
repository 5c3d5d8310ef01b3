"""Tells GitLab's deliveries from anyone else's."""

import base64
import hmac
import time
from collections.abc import Mapping

from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig

TOLERANCE_SECONDS = 300


class Credentials:
    """With both set, either will do, so that hooks can move from one to the other."""

    def __init__(self, config: ForgeConfig) -> None:
        secret = config.webhook_secret
        signing = config.webhook_signing_token
        self._secret = secret.get_secret_value().encode() if secret else b""
        self._key = _signing_key(signing.get_secret_value(), config) if signing else b""
        if not (self._secret or self._key):
            raise SetupError(
                f"Set {config.setting('webhook_secret')} to a long random text, "
                f"or {config.setting('webhook_signing_token')}, and give GitLab's webhook the same."
            )

    def has_token(self, headers: Mapping[str, str]) -> bool:
        return bool(self._secret) and hmac.compare_digest(self._secret, _raw(headers, "x-gitlab-token"))

    def may_be_signed(self, headers: Mapping[str, str]) -> bool:
        """What can be told before the body is read. A recorded delivery soon goes stale."""
        sent = _raw(headers, "webhook-timestamp")
        return bool(self._key) and sent.isdigit() and abs(time.time() - float(sent)) <= TOLERANCE_SECONDS

    def is_signed(self, headers: Mapping[str, str], body: bytes) -> bool:
        if not self.may_be_signed(headers):
            return False
        message = b".".join((_raw(headers, "webhook-id"), _raw(headers, "webhook-timestamp"), body))
        expected = b"v1," + base64.b64encode(hmac.digest(self._key, message, "sha256"))
        return any(
            hmac.compare_digest(expected, given) for given in _raw(headers, "webhook-signature").split()
        )


def _raw(headers: Mapping[str, str], name: str) -> bytes:
    return headers.get(name, "").encode("latin-1")


def _signing_key(token: str, config: ForgeConfig) -> bytes:
    try:
        return base64.b64decode(token.removeprefix("whsec_"), validate=True)
    except ValueError:
        raise SetupError(
            f"{config.setting('webhook_signing_token')} must be `whsec_` and then base64. Paste it again."
        ) from None
