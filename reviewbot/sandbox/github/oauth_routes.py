"""OAuth's routes, which are on the web host and outside the API's description."""

from urllib.parse import urlencode

from reviewbot.sandbox.forge.forge_server import Request
from reviewbot.sandbox.forge.oauth import OAuthApplication
from reviewbot.sandbox.forge.routing import Reply, reply
from reviewbot.sandbox.github.site import Site


def answer(site: Site, application: OAuthApplication, request: Request) -> Reply | None:
    """None for any other route."""
    if (request.method, request.path) == ("GET", "/login/oauth/authorize"):
        return application.authorize(request.params)
    if (request.method, request.path) != ("POST", "/login/oauth/access_token"):
        return None
    # GitHub refuses with status 200, and answers with a form unless it is asked for JSON.
    body = {"error": "bad_verification_code"}
    if granted := application.redeem(request.params):
        user, scope = granted
        token = site.add_token(user, repositories=None if "repo" in scope.split() else ())
        body = {"access_token": token.value, "token_type": "bearer", "scope": scope}
    if "application/json" in request.headers.get("Accept", ""):
        return reply(body)
    return Reply(200, urlencode(body).encode(), {"Content-Type": "application/x-www-form-urlencoded"})
