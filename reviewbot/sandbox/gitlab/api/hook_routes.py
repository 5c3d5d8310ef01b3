"""Routes for hooks. The sandbox sends no delivery: a test says how the receiver answers."""

from reviewbot.sandbox.forge.routing import ApiError, Reply, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.api.routing import PROJECT, Call, Route
from reviewbot.sandbox.gitlab.project import Project
from reviewbot.sandbox.gitlab.site import MAINTAINER, OWNER, forbidden, not_found

_DEFAULTS = {
    "name": None,
    "push_events": True,
    "merge_requests_events": False,
    "note_events": False,
    "failures": 0,
    "receiver_status": 200,
}
_HIDDEN = ("token", "signing_token", "failures", "receiver_status")
_FAILURES_TO_PAUSE = 4
_FAILURES_TO_DISABLE = 40


def delivering_hooks(project: Project) -> list[Json]:
    """Those that get the project's events. A group's hook is accepted without a licence, and never used."""
    site = project.site
    groups = [group for group in site.groups.values() if project.path.startswith(f"{group.path}/")]
    inherited = [hook for group in groups for hook in group.hooks] if site.premium else []
    return [hook for hook in (*project.hooks, *inherited) if _alert_status(hook) == "executable"]


def _alert_status(hook: Json) -> str:
    if hook["failures"] >= _FAILURES_TO_DISABLE:
        return "disabled"
    return "temporarily_disabled" if hook["failures"] >= _FAILURES_TO_PAUSE else "executable"


def _hooks(call: Call) -> list[Json]:
    if "project" in call.names:
        return call.project_as(MAINTAINER).hooks
    if call.site.inherited_level(call.group.path, call.user) < OWNER:
        raise forbidden()
    return call.group.hooks


def _hook(call: Call) -> Json:
    hook = next((hook for hook in _hooks(call) if str(hook["id"]) == call.names["hook"]), None)
    if hook is None:
        raise not_found("Hook")
    return hook


def _entity(hook: Json) -> Json:
    shown = {name: value for name, value in hook.items() if name not in _HIDDEN}
    return shown | {"alert_status": _alert_status(hook)}


def _fields(call: Call) -> Json:
    """A server drops a parameter that it does not know, and says nothing."""
    unknown = () if call.site.has_signing_tokens else ("signing_token",)
    return {name: value for name, value in call.params.items() if name not in unknown}


def create_hook(call: Call) -> Reply:
    hooks = _hooks(call)
    hooks.append(_DEFAULTS | _fields(call) | {"id": call.site.next_id(), "url": call.required("url")})
    return reply(_entity(hooks[-1]), 201)


def edit_hook(call: Call) -> Reply:
    hook = _hook(call)
    if call.params.get("url", hook["url"]) != hook["url"]:  # A secret does not follow a new address.
        hook.pop("token", None)
    hook.update(_fields(call))
    return reply(_entity(hook))


def delete_hook(call: Call) -> Reply:
    _hooks(call).remove(_hook(call))
    return Reply(204)


def send_test(call: Call) -> Reply:
    """Only a delivery that succeeds turns a hook on again. An edit does not."""
    hook = _hook(call)
    if hook["receiver_status"] >= 300:
        raise ApiError(422, f"Hook returned HTTP {hook['receiver_status']}")
    hook["failures"] = 0
    return reply({"message": "201 Created"}, 201)


ROUTES: list[Route] = []
for owner in (PROJECT, "/groups/:group"):
    ROUTES += [
        ("GET", f"{owner}/hooks", lambda call: call.page(_hooks(call), _entity)),
        ("POST", f"{owner}/hooks", create_hook),
        ("PUT", f"{owner}/hooks/:hook", edit_hook),
        ("DELETE", f"{owner}/hooks/:hook", delete_hook),
        ("POST", f"{owner}/hooks/:hook/test/push_events", send_test),
    ]
