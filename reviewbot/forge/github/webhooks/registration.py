"""The webhook of a repository or an organisation."""

from typing import Any

from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.admin import Hook, ListedHook, Place, Registration
from reviewbot.forge.base import Refused
from reviewbot.forge.github.client import GitHub
from reviewbot.forge.github.webhooks import delivery_log
from reviewbot.forge.github.webhooks.reader import webhook_secret
from reviewbot.forge.http import unless_refused

# Only a push event tells that a target branch was rewound.
HOOK_EVENTS = (
    "pull_request",
    "issue_comment",
    "pull_request_review",
    "pull_request_review_comment",
    "pull_request_review_thread",
    "push",
)
_EVENTS = (*HOOK_EVENTS, "merge_group")
_DENIED = (403, 404)
# GitHub names every hook "web", so ours are known by the end of their address.
_MARK = "?for=reviewbot"


def hook_config(config: ForgeConfig, url: str) -> dict[str, str]:
    return {"url": url, "content_type": "json", "secret": webhook_secret(config)}


def config_fault(config: dict[str, Any]) -> str | None:
    if not config.get("url"):
        return "without an address"
    if not config.get("secret"):
        return "without a secret"
    return None if config.get("content_type") == "json" else "not set to send JSON"


def register(github: GitHub, place: Place, url: str) -> Registration:
    api = github.account
    path = _path(place)
    fields = {"config": hook_config(github.config, url + _MARK), "events": _EVENTS, "active": True}
    result = Registration.UPDATED

    def write() -> None:
        nonlocal result
        same = [hook for hook in api.pages(path) if _address(hook) == url]
        for hook in same:
            api.patch(f"{path}/{hook['id']}", **fields)
            delivery_log.resend_latest_if_failed(api, f"{path}/{hook['id']}/deliveries")
        if not same:
            result = Registration.CREATED
            api.post(path, name="web", **fields)

    try:
        github.transport.retrying(write)
    except Refused as refusal:
        if refusal.status == 422:
            raise SetupError(f"{refusal} GitHub must be able to reach {url}.") from None
        if refusal.status not in _DENIED:
            raise
        return Registration.DENIED
    return result


def own_hooks(github: GitHub, place: Place) -> list[Hook] | None:
    hooks = _read(github, place)
    if hooks is None:
        return None
    return [Hook(_fault_of(github, place, hook)) for hook in hooks if _url(hook).endswith(_MARK)]


def all_hooks(github: GitHub, place: Place) -> list[ListedHook] | None:
    hooks = _read(github, place)
    if hooks is None:
        return None
    return [ListedHook(hook["id"], _address(hook), _url(hook).endswith(_MARK)) for hook in hooks]


def remove(github: GitHub, place: Place, hook: ListedHook) -> bool:
    try:
        github.transport.retrying(lambda: github.account.delete(f"{_path(place)}/{hook.id}"))
    except Refused as refusal:
        if refusal.status not in _DENIED:
            raise
        # 404 is also the answer for a hook that is gone already.
        left = all_hooks(github, place)
        return left is not None and hook not in left
    return True


def _read(github: GitHub, place: Place) -> list[dict[str, Any]] | None:
    return unless_refused(lambda: list(github.account.pages(_path(place))), *_DENIED)


def _path(place: Place) -> str:
    return f"/{'orgs' if place.is_group else 'repos'}/{place.path}/hooks"


def _url(hook: dict[str, Any]) -> str:
    return str(hook["config"].get("url", ""))


def _address(hook: dict[str, Any]) -> str:
    return _url(hook).removesuffix(_MARK).rstrip("/")


def _fault_of(github: GitHub, place: Place, hook: dict[str, Any]) -> str | None:
    if not hook["active"]:
        return "turned off"
    if "*" not in hook["events"] and (missing := [each for each in _EVENTS if each not in hook["events"]]):
        return f"not set to send {' or '.join(missing)} events"
    if fault := config_fault(hook["config"]):
        return fault
    failure = delivery_log.latest_fault(github.account, f"{_path(place)}/{hook['id']}/deliveries")
    return f"failing with {failure}" if failure else None
