"""Sessions. Each is all in its signed cookie, so any `serve` can read it and nothing is stored."""

import hashlib
import hmac
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache

from itsdangerous import BadData, URLSafeTimedSerializer

from reviewbot.core.change_ref import ForgeProject
from reviewbot.forge.sign_in import Person

SESSION_SECONDS = 3600
# A bit for each, which a cookie has room for whatever their pattern.
MOST_PROJECTS = 16_000


@dataclass(frozen=True)
class Session:
    forge: str
    person: Person
    projects: frozenset[ForgeProject]


def signer(secret: str, purpose: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(secret, purpose, signer_kwargs={"digest_method": hashlib.sha256})


class _ListChanged(Exception):
    """The ledger's projects are not those that the cookie's bits stand for."""


class Sessions:
    """A cookie names no project: it has a bit for each that `projects_of` gives for its forge."""

    def __init__(self, secret: str, projects_of: Callable[[str], Sequence[ForgeProject]]) -> None:
        self._secret, self._projects_of = secret, projects_of
        self._signer = signer(secret, "session")
        self._listed = lru_cache(32)(self._list_with)

    def cookie(
        self, forge: str, person: Person, listed: Sequence[ForgeProject], readable: Collection[ForgeProject]
    ) -> str:
        """`listed` is the start of what `projects_of` gives."""
        bits = sum(1 << place for place, project in enumerate(listed) if project in readable)
        return self._signer.dumps([forge, astuple(person), len(listed), self._digest(listed), f"{bits:x}"])

    def read(self, cookie: str) -> Session | None:
        try:
            forge, person, count, digest, digits = self._signer.loads(cookie, SESSION_SECONDS)
            listed = self._listed(forge, count, digest)
        except (BadData, _ListChanged):
            return None
        bits = int(digits, 16)
        return Session(
            forge, Person(*person), frozenset(each for place, each in enumerate(listed) if bits >> place & 1)
        )

    def _list_with(self, forge: str, count: int, digest: str) -> Sequence[ForgeProject]:
        listed = self._projects_of(forge)[:count]
        if self._digest(listed) != digest:
            raise _ListChanged
        return listed

    def _digest(self, listed: Sequence[ForgeProject]) -> str:
        # Keyed, or its holder could test guesses at the names.
        return hmac.new(self._secret.encode(), json.dumps(listed).encode(), "sha256").hexdigest()[:32]
