"""GitHub Apps: their keys, their installations, and what their tokens cover."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from reviewbot.sandbox.github.hooks import Hook
from reviewbot.sandbox.github.site import Site, Token, User, not_found, unauthorized

if TYPE_CHECKING:
    from reviewbot.sandbox.github.project import Project

LONGEST_JWT_SECONDS = 600
# The permission that each event takes.
EVENTS = {
    "pull_request": "pull_requests",
    "pull_request_review": "pull_requests",
    "pull_request_review_comment": "pull_requests",
    "pull_request_review_thread": "pull_requests",
    "issue_comment": "issues",
    "push": "contents",
    "check_run": "checks",
    "check_suite": "checks",
    "merge_group": "merge_queues",
}
ALL_PERMISSIONS = {
    **dict.fromkeys(("pull_requests", "checks", "contents"), "write"),
    **dict.fromkeys(("issues", "metadata", "actions", "merge_queues"), "read"),
}


@cache
def _key() -> rsa.RSAPrivateKey:
    """One for the process, since making one is slow."""
    return rsa.generate_private_key(65_537, 2_048)


@dataclass(eq=False)
class Installation(Collection[str]):
    """As a collection, the paths of the repositories that it covers now."""

    id: int
    app: App
    account: User
    created_at: datetime
    # What the account has accepted, which can be less than the App asks for.
    permissions: dict[str, str]
    events: list[str]
    # None for all of the account's.
    selected: list[Project] | None = None
    suspended_at: datetime | None = None
    tokens: list[Token] = field(default_factory=list)

    @property
    def projects(self) -> list[Project]:
        owned = (each for each in self.app.site.projects.values() if each.owner is self.account)
        return [each for each in owned if self.selected is None or each in self.selected]

    def __iter__(self) -> Iterator[str]:
        return (project.path for project in self.projects)

    def __contains__(self, path: object) -> bool:
        return any(project.path == path for project in self.projects)

    def __len__(self) -> int:
        return len(self.projects)

    def revoke_tokens(self) -> None:
        while self.tokens:
            self.app.site.tokens.pop(self.tokens.pop().value, None)


class App:
    def __init__(
        self, site: Site, name: str, owner: User, permissions: dict[str, str], events: list[str]
    ) -> None:
        self.site = site
        self.id = site.next_id()
        self.owner = owner
        self.user = site.add_user(name, bot=True)
        # An App acts only through its installations' tokens.
        del site.tokens[self.user.token]
        self.created_at = site.now()
        self.permissions = permissions
        self.events = events
        self.public = False
        self.hook = Hook(site.next_id(), "", ["*"], content_type="json", active=False)
        # If set, every account that owns a repository has installed it, also those that come later.
        self.everywhere = False
        self._installations: list[Installation] = []

    @property
    def slug(self) -> str:
        return self.user.username

    @property
    def pem(self) -> str:
        encoding = serialization.Encoding.PEM
        form = serialization.PrivateFormat.TraditionalOpenSSL
        return _key().private_bytes(encoding, form, serialization.NoEncryption()).decode()

    @property
    def installations(self) -> list[Installation]:
        for project in self.site.projects.values() if self.everywhere else ():
            if all(each.account is not project.owner for each in self._installations):
                self.add_installation(project.owner, None)
        return self._installations

    def add_installation(self, account: User, selected: list[Project] | None) -> Installation:
        site = self.site
        made = Installation(
            site.next_id(), self, account, site.now(), dict(self.permissions), list(self.events), selected
        )
        self._installations.append(made)
        return made

    def covering(self, project: Project) -> Installation | None:
        return next((each for each in self.installations if project in each.projects), None)


def app_signing(apps: list[App], bearer: str) -> App:
    """The App whose JWT this is."""
    try:
        checks = ("verify_exp", "verify_iat")
        claims = jwt.decode(bearer, _key().public_key(), ["RS256"], dict.fromkeys(checks, False))  # type: ignore[arg-type]
    except jwt.PyJWTError:
        raise unauthorized("A JSON web token could not be decoded") from None
    now = time.time()
    issued = claims.get("iat")
    expires = claims.get("exp")
    if not isinstance(issued, int) or issued > now:
        raise unauthorized("'Issued at' claim ('iat') must be an Integer representing a time in the past")
    if not isinstance(expires, int) or expires <= now:
        raise unauthorized(
            "'Expiration time' claim ('exp') must be a numeric value representing a future time"
        )
    if expires > now + LONGEST_JWT_SECONDS:
        raise unauthorized("'Expiration time' claim ('exp') is too far in the future")
    for app in apps:
        if str(app.id) == str(claims.get("iss")):
            return app
    raise not_found("Integration not found")
