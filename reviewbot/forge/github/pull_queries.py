"""What the GraphQL queries about one pull request share."""

from reviewbot.core.change_request import User
from reviewbot.forge.base import Refused
from reviewbot.forge.github.api_models import BOT_SUFFIX, GHOST
from reviewbot.forge.github.transport import Api, Json

ACTOR = "{ __typename login ... on User { databaseId } ... on Bot { databaseId } }"


def ask_pull(api: Api, number: int, fields: str, **cursors: str | None) -> Json:
    """`api` is a repository's. `fields` may use each of `cursors` as a variable."""
    owner, name = api.prefix.split("/")[-2:]
    declared = "".join(f", ${cursor}: String" for cursor in cursors)
    query = (
        f"query($owner: String!, $name: String!, $number: Int!{declared}) "
        f"{{ repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ {fields} }} }} }}"
    )
    data = api.graphql(query, owner=owner, name=name, number=number, **cursors)
    pull: Json | None = (data.get("repository") or {}).get("pullRequest")
    if not pull:
        raise Refused(404, f"GitHub has no pull request {number} in {owner}/{name}.")
    return pull


def nodes_of(connection: Json | None) -> list[Json]:
    """Without those that the token may not see."""
    return list(filter(None, (connection or {}).get("nodes") or ()))


def actor_of(actor: Json | None) -> User:
    if not (actor and actor.get("databaseId")):
        return GHOST
    login = actor["login"]
    # GraphQL drops the suffix that REST and the webhooks have.
    if actor["__typename"] == "Bot":
        login = login.removesuffix(BOT_SUFFIX) + BOT_SUFFIX
    return User(id=actor["databaseId"], username=login)
