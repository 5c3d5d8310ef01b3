"""Every route that the server answers."""

from reviewbot.sandbox.github.api import (
    account_routes,
    app_routes,
    check_routes,
    comment_routes,
    git_routes,
    graphql_routes,
    hook_routes,
    job_routes,
    pull_routes,
    review_routes,
)
from reviewbot.sandbox.github.api.routing import Route

GRAPHQL = "/api/graphql"
REST_ROUTES: list[Route] = [
    *account_routes.ROUTES,
    *app_routes.ROUTES,
    *check_routes.ROUTES,
    *comment_routes.ROUTES,
    *git_routes.ROUTES,
    *hook_routes.ROUTES,
    *job_routes.ROUTES,
    *pull_routes.ROUTES,
    *review_routes.ROUTES,
]
ROUTES: list[Route] = [
    *((method, f"/api/v3{template}", handler) for method, template, handler in REST_ROUTES),
    ("POST", GRAPHQL, graphql_routes.graphql),
    job_routes.STORE_ROUTE,
]
