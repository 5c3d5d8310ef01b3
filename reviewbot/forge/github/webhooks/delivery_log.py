"""GitHub's record of a webhook's recent deliveries. It resends none by itself."""

from itertools import islice
from typing import Any

from reviewbot.forge.admin import Delivery
from reviewbot.forge.github.transport import Api

_RECENT = 100
_MENDS = {
    400: "it could not read the event: the content type must be application/json",
    401: "the secrets differ: run `reviewbot connect` with the REVIEWBOT_WEBHOOK_SECRET of `reviewbot serve`",
    404: "nothing answers at that path: run `reviewbot connect` with the right --url",
    413: "the event was too large",
}


def recent(api: Api, path: str) -> list[Delivery]:
    """An event that failed and was then resent counts by its last attempt."""
    latest: dict[str, dict[str, Any]] = {}
    for attempt in _attempts(api, path, _RECENT):
        latest.setdefault(attempt["guid"], attempt)
    return [Delivery(_fault(attempt)) for attempt in latest.values()]


def latest_fault(api: Api, path: str) -> str | None:
    return next(map(_fault, _attempts(api, path, 1)), None)


def resend_latest_if_failed(api: Api, path: str) -> bool:
    failed = [attempt for attempt in _attempts(api, path, 1) if _fault(attempt)]
    for attempt in failed:
        api.request("POST", f"{path}/{attempt['id']}/attempts")
    return bool(failed)


def _attempts(api: Api, path: str, most: int) -> list[dict[str, Any]]:
    return list(islice(api.pages(path, per_page=most), most))


def _fault(attempt: dict[str, Any]) -> str | None:
    code = attempt["status_code"]
    if 200 <= code < 300:
        return None
    if code in _MENDS:
        return f"answer {code}, since {_MENDS[code]}"
    # GitHub makes up a status for a delivery that got no answer, and names the real cause in words.
    return f"`{attempt['status']}`: check that GitHub can reach `reviewbot serve` at that address"
