"""OAuth's routes."""

from reviewbot.sandbox.forge.forge_server import Request
from reviewbot.sandbox.forge.oauth import OAuthApplication
from reviewbot.sandbox.forge.routing import ApiError, Reply, reply
from reviewbot.sandbox.gitlab.site import Site


def answer(site: Site, application: OAuthApplication, request: Request) -> Reply | None:
    """None for any other route. The application has one scope, which does not limit the token."""
    if (request.method, request.path) == ("GET", "/oauth/authorize"):
        if request.params.get("scope") != "read_api":
            raise ApiError(400, "invalid_scope", "error")
        return application.authorize(request.params)
    if (request.method, request.path) != ("POST", "/oauth/token"):
        return None
    granted = application.redeem(request.params)
    if not granted or request.params.get("grant_type") != "authorization_code":
        raise ApiError(400, "invalid_grant", "error")
    user, scope = granted
    return reply(
        {"access_token": site.user(user).token, "token_type": "Bearer", "expires_in": 7200, "scope": scope}
    )
