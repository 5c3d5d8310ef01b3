"""`WebhookReader` for GitHub."""

import hmac
from collections.abc import Mapping

from pydantic import ValidationError

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.deliveries import DeliveredEvent, MalformedDelivery
from reviewbot.forge.github.webhooks.payloads import read_payload

_SIGNATURE = "x-hub-signature-256"


def webhook_secret(config: ForgeConfig) -> str:
    if not config.webhook_secret:
        raise SetupError(
            f"Set {config.setting('webhook_secret')}, to the same value for `reviewbot serve` and "
            "`reviewbot connect`. `openssl rand -hex 32` makes one."
        )
    return config.webhook_secret.get_secret_value()


class GitHubWebhookReader:
    def __init__(self, config: ForgeConfig) -> None:
        self._forge = config.name
        self._secret = webhook_secret(config).encode()

    def may_be_authentic(self, headers: Mapping[str, str]) -> bool:
        return headers.get(_SIGNATURE, "").startswith("sha256=")

    def is_authentic(self, headers: Mapping[str, str], body: bytes) -> bool:
        expected = f"sha256={hmac.digest(self._secret, body, 'sha256').hex()}"
        return hmac.compare_digest(expected.encode(), headers.get(_SIGNATURE, "").encode())

    def delivery_id(self, headers: Mapping[str, str]) -> str | None:
        return headers.get("x-github-delivery") or None

    def read(self, headers: Mapping[str, str], body: bytes) -> list[DeliveredEvent]:
        if body.startswith(b"payload="):
            raise MalformedDelivery("Set the webhook's content type to application/json.")
        try:
            notices = read_payload(headers.get("x-github-event", ""), body)
        except ValidationError as error:
            raise MalformedDelivery.at("GitHub", error) from None
        return [
            DeliveredEvent(ChangeRef(self._forge, notice.path, notice.number), notice.details, notice.id)
            for notice in notices
        ]
