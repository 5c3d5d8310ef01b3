"""Users, their repositories and their roles."""

from reviewbot.sandbox.forge.routing import Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.api import entities
from reviewbot.sandbox.github.api.routing import PAGING, REPO, Call, Route
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.site import ADMIN, MAINTAIN, READ, TRIAGE, WRITE, User, forbidden, not_found

ABILITIES = {"pull": READ, "triage": TRIAGE, "push": WRITE, "maintain": MAINTAIN, "admin": ADMIN}


def _profile(call: Call, user: User) -> Reply:
    return reply(
        entities.user(call.site, user)
        | dict.fromkeys(("name", "bio", "blog", "company", "email", "hireable", "location"))
        | dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0)
        | dict.fromkeys(("created_at", "updated_at"), "2020-01-01T00:00:00Z")
    )


def _named(call: Call) -> User:
    for login, user in call.site.users.items():
        if login.lower() == call.names["login"].lower():
            return user
    raise not_found()


def _abilities(level: int) -> Json:
    return {name: level >= needed for name, needed in ABILITIES.items()}


def current_user(call: Call) -> Reply:
    if call.token.installation:
        raise forbidden(call.token.refusal)
    answer = _profile(call, call.user)
    if call.token.permissions is None:
        answer.headers["X-OAuth-Scopes"] = "repo"
    if expiry := call.token.expires_at:
        answer.headers["GitHub-Authentication-Token-Expiration"] = expiry.strftime("%Y-%m-%d %H:%M:%S UTC")
    return answer


def user_by_id(call: Call) -> Reply:
    for user in call.site.users.values():
        if str(user.id) == call.names["id"]:
            return _profile(call, user)
    raise not_found()


def _repository(call: Call, project: Project) -> Json:
    """`permissions` is the user's role, whatever the token allows. An installation has no role."""
    level = project.level(call.user) if call.viewer and not call.token.installation else 0
    return entities.repository(project) | {"permissions": _abilities(level)}


def repository(call: Call) -> Reply:
    return reply(_repository(call, call.project) | {"network_count": 0, "subscribers_count": 0})


def owned_repositories(call: Call) -> Reply:
    call.only(*PAGING, "type")
    if call.params.get("type", "all") != "all":
        raise Unsupported
    owner, of_organization = _named(call), "/orgs/" in call.path
    if of_organization and not owner.organization:
        raise not_found()
    # The route for users lists public repositories only, whoever asks.
    projects = [
        project
        for project in call.site.projects.values()
        if project.owner is owner and (project.public or (of_organization and call.token.covers(project)))
    ]
    return call.page(projects, lambda project: _repository(call, project))


def own_repositories(call: Call) -> Reply:
    call.only(*PAGING)
    if call.token.installation:
        raise forbidden(call.token.refusal)
    given = [
        each
        for each in call.site.projects.values()
        if each.members.get(call.user) and call.token.covers(each)
    ]
    return call.page(given, lambda project: _repository(call, project))


def permission(call: Call) -> Reply:
    project, user = call.allowed("metadata", "read", WRITE), _named(call)
    if user.organization:
        raise not_found(f"{user.login} is not a user")
    level, role = project.level(user), project.role_name(user)
    coarse = "admin" if level >= ADMIN else "write" if level >= WRITE else "read" if level else "none"
    shown = entities.user(call.site, user) | {"role_name": role, "permissions": _abilities(level)}
    return reply({"permission": coarse, "role_name": role, "user": shown})


ROUTES: list[Route] = [
    ("GET", "/user", current_user),
    ("GET", "/user/repos", own_repositories),
    ("GET", "/user/:id", user_by_id),
    ("GET", "/users/:login", lambda call: _profile(call, _named(call))),
    ("GET", "/users/:login/repos", owned_repositories),
    ("GET", "/orgs/:login/repos", owned_repositories),
    ("GET", REPO, repository),
    ("GET", f"{REPO}/collaborators/:login/permission", permission),
]
