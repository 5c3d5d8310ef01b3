"""The webhook of a project or a group, and whether GitLab delivers it."""

from collections.abc import Sequence
from typing import Any

from gitlab.v4.objects import GroupHook, GroupHookManager, ProjectHook, ProjectHookManager

from reviewbot.core.errors import SetupError
from reviewbot.forge.admin import Hook, ListedHook, Place, Registration
from reviewbot.forge.base import Refused
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.http import unless_refused

_DENIED = (403, 404)
_NAME = "reviewbot"
# Only a push event tells that a target branch was rewound.
_EVENTS = {"merge_requests_events": True, "note_events": True, "push_events": True}
# A hook without them is at no fault where the gate is off.
_FOR_THE_GATE = {"pipeline_events": True}
_TURNED_OFF = {"temporarily_disabled": "paused after failures", "disabled": "disabled after failures"}


def register(gitlab: GitLab, place: Place, url: str, secrets: dict[str, str]) -> Registration:
    hooks = _hooks_of(gitlab, place)
    fields: dict[str, Any] = {"url": url, "name": _NAME, **_EVENTS, **_FOR_THE_GATE, **secrets}
    result = Registration.UPDATED

    def write() -> None:
        nonlocal result
        same = [hook for hook in hooks.list() if hook.url.rstrip("/") == url]
        for hook in same:
            hooks.update(hook.id, fields)
            if _turned_off(hook):
                _turn_on(place, hook)
        if not same:
            result = Registration.CREATED
            hooks.create(fields)

    try:
        gitlab.retrying(write)
    except Refused as refusal:
        if refusal.status == 422:
            raise SetupError(
                f"{refusal} For a private address, a GitLab administrator must allow webhooks "
                "to reach the local network."
            ) from None
        if refusal.status not in _DENIED:
            raise
        return Registration.DENIED
    return result


def own_hooks(gitlab: GitLab, place: Place) -> list[Hook] | None:
    hooks = _read(gitlab, place)
    return None if hooks is None else [Hook(_fault_of(hook)) for hook in hooks if _marked(hook) is not False]


def all_hooks(gitlab: GitLab, place: Place) -> list[ListedHook] | None:
    hooks = _read(gitlab, place)
    if hooks is None:
        return None
    return [ListedHook(hook.id, hook.url.rstrip("/"), _marked(hook)) for hook in hooks]


def remove(gitlab: GitLab, place: Place, hook: ListedHook) -> bool:
    try:
        gitlab.retrying(lambda: _hooks_of(gitlab, place).delete(hook.id))
    except Refused as refusal:
        if refusal.status not in _DENIED:
            raise
        # 404 is also the answer for a hook that is gone already.
        left = all_hooks(gitlab, place)
        return left is not None and hook not in left
    return True


def _read(gitlab: GitLab, place: Place) -> Sequence[GroupHook | ProjectHook] | None:
    return unless_refused(lambda: _hooks_of(gitlab, place).list(), *_DENIED)


def _hooks_of(gitlab: GitLab, place: Place) -> GroupHookManager | ProjectHookManager:
    return gitlab.group(place.path).hooks if place.is_group else gitlab.project(place.path).hooks


def _turn_on(place: Place, hook: GroupHook | ProjectHook) -> None:
    """GitLab does so after a test delivery that succeeds."""
    try:
        hook.test("push_events")
    except Refused as refusal:
        raise SetupError(
            f"The hook of {place.path} is {_turned_off(hook)}, and a test did not turn it on. "
            f"Check that `reviewbot serve` answers at {hook.url} with the same secret. Then run this again, "
            f"or test the hook under Settings > Webhooks. {refusal}"
        ) from None


def _marked(hook: GroupHook | ProjectHook) -> bool | None:
    # Hooks have had names since GitLab 17.1.
    if hasattr(hook, "name"):
        return bool(hook.name == _NAME)
    return None if hook.url.rstrip("/").endswith("/webhook") else False


def _turned_off(hook: GroupHook | ProjectHook) -> str | None:
    return _TURNED_OFF.get(getattr(hook, "alert_status", ""))


def _fault_of(hook: GroupHook | ProjectHook) -> str | None:
    missing = [name.replace("_", " ") for name in _EVENTS if not getattr(hook, name, False)]
    return _turned_off(hook) or (f"not set to send {' or '.join(missing)}" if missing else None)
