"""An App's own routes, which take its JWT, and the tokens of its installations."""

import secrets
from datetime import timedelta

from reviewbot.sandbox.forge.routing import Reply, reply
from reviewbot.sandbox.github.api import app_entities, entities, hook_routes
from reviewbot.sandbox.github.api.routing import PAGING, REPO, Call, Route
from reviewbot.sandbox.github.apps import App, Installation, app_signing
from reviewbot.sandbox.github.hooks import Hook
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.site import forbidden, not_found, refusal, unauthorized

HOUR = timedelta(hours=1)
MOST_REPOSITORIES = 500


def _app(call: Call) -> App:
    if not call.headers.get("Authorization", "").startswith("Bearer "):
        raise unauthorized("A JSON web token could not be decoded")
    return app_signing(call.site.integrations.apps, call.bearer)


def _hook(call: Call) -> Hook:
    hook = _app(call).hook
    if not hook.active:
        raise not_found()
    return hook


def _shown(found: list[Installation]) -> Reply:
    if not found:
        raise not_found()
    return reply(app_entities.installation(found[0]))


def installations(call: Call) -> Reply:
    call.only(*PAGING)
    return call.page(_app(call).installations, app_entities.installation)


def on_account(call: Call) -> Reply:
    named = [
        each for each in _app(call).installations if each.account.login.lower() == call.names["login"].lower()
    ]
    return _shown([each for each in named if each.account.organization or "/users/" in call.path])


def on_repository(call: Call) -> Reply:
    path = f"{call.names['owner']}/{call.names['repo']}".lower()
    return _shown([each for each in _app(call).installations if path in map(str.lower, each)])


def _narrowed(call: Call, installation: Installation) -> list[Project] | None:
    asked = [name.lower() for name in call.params.get("repositories", [])] + call.params.get(
        "repository_ids", []
    )
    known = {key: each for each in installation.projects for key in (each.name.lower(), each.id)}
    if len(asked) > MOST_REPOSITORIES or any(key not in known for key in asked):
        reason = "There is at least one repository that does not exist or is not accessible to the parent installation."
        raise refusal(422, reason)
    return [known[key] for key in asked] or None


def access_token(call: Call) -> Reply:
    call.only("repositories", "repository_ids", "permissions")
    app = _app(call)
    installation = next((each for each in app.installations if str(each.id) == call.names["id"]), None)
    if installation is None:
        raise not_found()
    if installation.suspended_at:
        raise forbidden("This installation has been suspended")
    permissions = call.params.get("permissions") or installation.permissions
    if any(installation.permissions.get(name) not in (level, "write") for name, level in permissions.items()):
        raise refusal(422, "The permissions requested are not granted to this installation.")
    projects = _narrowed(call, installation)
    token = call.site.add_token(
        app.user,
        permissions,
        {each.path for each in projects} if projects else installation,
        installation=True,
        expires_at=call.site.now() + HOUR,
        # As long as GitHub's newer ones.
        value=f"ghs_{app.id}_{'.'.join(secrets.token_urlsafe(size) for size in (30, 240, 64))}",
    )
    installation.tokens.append(token)
    shown = {
        "token": token.value,
        "expires_at": entities.timestamp(token.expires_at),
        "permissions": permissions,
        "repository_selection": "all" if projects is None and installation.selected is None else "selected",
    }
    return reply(
        shown | ({"repositories": list(map(entities.repository, projects))} if projects else {}), 201
    )


def installed_repositories(call: Call) -> Reply:
    call.only(*PAGING)
    if not call.token.installation:
        raise forbidden(
            "You must authenticate with an installation access token in order to list repositories."
        )
    projects = [each for each in call.site.projects.values() if call.token.covers(each)]
    return call.page(projects, entities.repository, "repositories")


def convert_manifest(call: Call) -> Reply:
    waiting = call.site.integrations.codes.pop(call.names["code"], None)
    if waiting is None or call.site.now() - waiting[1] > HOUR:
        raise not_found()
    app = waiting[0]
    own = {
        "client_id": f"Iv1.{app.id}",
        "client_secret": secrets.token_hex(20),
        "webhook_secret": app.hook.secret,
    }
    return reply(app_entities.app(app) | own | {"pem": app.pem}, 201)


def update_hook(call: Call) -> Reply:
    call.only(*hook_routes.CONFIG_FIELDS)
    hook = _hook(call)
    hook_routes.configure(
        hook, {"url": hook.url, "content_type": hook.content_type, "secret": hook.secret} | call.params
    )
    return reply(app_entities.hook_config(hook))


ROUTES: list[Route] = [
    ("GET", "/app", lambda call: reply(app_entities.app(_app(call)))),
    ("GET", "/app/installations", installations),
    ("POST", "/app/installations/:id/access_tokens", access_token),
    ("GET", "/orgs/:login/installation", on_account),
    ("GET", "/users/:login/installation", on_account),
    ("GET", f"{REPO}/installation", on_repository),
    ("GET", "/installation/repositories", installed_repositories),
    ("POST", "/app-manifests/:code/conversions", convert_manifest),
    ("GET", "/app/hook/config", lambda call: reply(app_entities.hook_config(_hook(call)))),
    ("PATCH", "/app/hook/config", update_hook),
    ("GET", "/app/hook/deliveries", lambda call: hook_routes.deliveries(call, _hook(call))),
    ("POST", "/app/hook/deliveries/:attempt/attempts", lambda call: hook_routes.redeliver(call, _hook(call))),
]
