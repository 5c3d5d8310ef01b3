"""The hooks of repositories and organizations, and any hook's deliveries."""

from urllib.parse import urlencode

from reviewbot.sandbox.forge.routing import Reply, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.api import app_entities
from reviewbot.sandbox.github.api.routing import DEFAULT_PAGE, MAX_PAGE, PAGING, REPO, Call, Route
from reviewbot.sandbox.github.apps import EVENTS
from reviewbot.sandbox.github.hooks import Hook
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.site import ADMIN, User, invalid, not_found

CONFIG_FIELDS = ("url", "content_type", "secret", "insecure_ssl")


def _owner(call: Call) -> Project | User:
    """For anyone who may not manage them, the hooks do not exist."""
    if "login" in call.names:
        if (call.names["login"], call.user) not in call.site.integrations.organization_owners:
            raise not_found()
        return call.site.account(call.names["login"])
    if call.project.level(call.user) < ADMIN:
        raise not_found()
    return call.allowed("repository_hooks", "read" if call.params.keys() <= {*PAGING} else "write", ADMIN)


def _hooks(call: Call) -> list[Hook]:
    owner = _owner(call)
    return [hook for hook in call.site.integrations.hooks if hook.owner is owner]


def _named(call: Call) -> Hook:
    for hook in _hooks(call):
        if str(hook.id) == call.names["id"]:
            return hook
    raise not_found()


def _shown(call: Call, hook: Hook) -> Json:
    url = f"{call.site.url}{call.path.rpartition('/hooks')[0]}/hooks/{hook.id}"
    shown = {
        "id": hook.id,
        "name": "web",
        "type": "Organization",
        "active": hook.active,
        "events": hook.events,
        "config": app_entities.hook_config(hook),
        "url": url,
        "ping_url": f"{url}/pings",
        **dict.fromkeys(("created_at", "updated_at"), "2020-01-01T00:00:00Z"),
    }
    if isinstance(hook.owner, User):
        return shown
    last = hook.attempts[-1] if hook.attempts else None
    response = {
        "code": last and last.status_code,
        "status": "active" if last else "unused",
        "message": last and last.status,
    }
    return shown | {"type": "Repository", "test_url": f"{url}/test", "last_response": response}


def configure(hook: Hook, config: Json) -> None:
    """What is left out is lost, the secret too."""
    if not str(config.get("url")).startswith(("http://", "https://")):
        raise invalid("Config must contain a URL", "Hook")
    hook.url = config["url"]
    hook.secret = config.get("secret")
    hook.content_type = config.get("content_type", "form")


def _apply(call: Call, hook: Hook) -> None:
    events = call.params.get("events", hook.events)
    if unknown := set(events) - {*EVENTS, "*"}:
        raise invalid(f"Invalid event: {', '.join(sorted(unknown))}", "Hook")
    if "config" in call.params:
        configure(hook, call.params["config"])
    hook.events = events
    hook.active = call.params.get("active", hook.active)


def listed(call: Call) -> Reply:
    call.only(*PAGING)
    return call.page(_hooks(call), lambda hook: _shown(call, hook))


def create(call: Call) -> Reply:
    call.only("name", "config", "events", "active")
    hook = Hook(call.site.next_id(), "", ["push"], owner=_owner(call))
    call.required("config")
    _apply(call, hook)
    if any(other.url == hook.url and {*other.events} & {*hook.events} for other in _hooks(call)):
        raise invalid("Hook already exists", "Hook")
    call.site.integrations.hooks.append(hook)
    call.site.integrations.ping(hook)
    return reply(_shown(call, hook), 201)


def update(call: Call) -> Reply:
    call.only("config", "events", "active")
    _apply(call, hook := _named(call))
    return reply(_shown(call, hook))


def delete(call: Call) -> Reply:
    call.site.integrations.hooks.remove(_named(call))
    return Reply(204)


def deliveries(call: Call, hook: Hook) -> Reply:
    """The newest first, paged by a cursor."""
    call.only("per_page", "cursor")
    size = min(int(call.params.get("per_page", DEFAULT_PAGE)), MAX_PAGE)
    cursor = call.params.get("cursor")
    older = [
        each
        for each in reversed(hook.attempts)
        if cursor is None or each.id < int(cursor.removeprefix("v1_"))
    ]
    headers = {}
    if len(older) > size:
        query = urlencode({"per_page": size, "cursor": f"v1_{older[size - 1].id}"})
        headers["Link"] = f'<{call.site.url}{call.path}?{query}>; rel="next"'
    return reply([app_entities.attempt(each) for each in older[:size]], headers=headers)


def redeliver(call: Call, hook: Hook) -> Reply:
    for attempt in hook.attempts:
        if str(attempt.id) == call.names["attempt"]:
            call.site.integrations.courier.send(hook, attempt.payload, redelivery=True)
            return reply({}, 202)
    raise not_found()


ROUTES: list[Route] = [
    route
    for hooks in (f"{REPO}/hooks", "/orgs/:login/hooks")
    for route in list[Route](
        [
            ("GET", hooks, listed),
            ("POST", hooks, create),
            ("PATCH", f"{hooks}/:id", update),
            ("DELETE", f"{hooks}/:id", delete),
            ("GET", f"{hooks}/:id/deliveries", lambda call: deliveries(call, _named(call))),
            ("POST", f"{hooks}/:id/deliveries/:attempt/attempts", lambda call: redeliver(call, _named(call))),
        ]
    )
]
