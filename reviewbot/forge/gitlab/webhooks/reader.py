"""`WebhookReader` for GitLab."""

from collections.abc import Mapping

from pydantic import ValidationError

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.deliveries import DeliveredEvent, MalformedDelivery
from reviewbot.forge.gitlab.webhooks.authentication import Credentials
from reviewbot.forge.gitlab.webhooks.payloads import read_payload


class GitLabWebhookReader:
    def __init__(self, config: ForgeConfig) -> None:
        self._forge = config.name
        self._credentials = Credentials(config)

    def may_be_authentic(self, headers: Mapping[str, str]) -> bool:
        return self._credentials.has_token(headers) or self._credentials.may_be_signed(headers)

    def is_authentic(self, headers: Mapping[str, str], body: bytes) -> bool:
        return self._credentials.has_token(headers) or self._credentials.is_signed(headers, body)

    def delivery_id(self, headers: Mapping[str, str]) -> str | None:
        return headers.get("webhook-id") or headers.get("idempotency-key") or None

    def read(self, headers: Mapping[str, str], body: bytes) -> list[DeliveredEvent]:
        try:
            notice = read_payload(body)
        except ValidationError as error:
            raise MalformedDelivery.at("GitLab", error) from None
        if notice is None:
            return []
        ref = ChangeRef(self._forge, notice.project, notice.iid)
        return [DeliveredEvent(ref, notice.details, notice.delivery)]
