"""What signing in with a forge's account asks of that forge."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

import requests
from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session

from reviewbot.core.change_ref import ForgeProject
from reviewbot.forge.http import PAGE_SIZE, TIMEOUT_SECONDS, USER_AGENT, Adapter
from reviewbot.forge_settings import OAuthClient

_THREADS = 8
# Forges limit requests, and the person is waiting.
_MOST_ASKED_SINGLY = 300
_MOST_PAGES = 200


class SignInFailed(Exception):
    """Its message is for the log, and holds no token."""


@dataclass(frozen=True)
class Person:
    # Unlike the name, it never passes to someone else.
    id: int
    name: str
    # Whether the forge keeps its internal projects from them.
    external: bool = False


class PersonApi:
    """A forge's API, as the person who is signing in. Their token lives no longer than this does."""

    def __init__(self, session: requests.Session, url: str) -> None:
        self._session, self._url = session, url

    def get(self, path: str, **params: object) -> Any:
        response = self._ask(path, params)
        if response.status_code != 200:
            raise SignInFailed(f"{path} gave {response.status_code}.")
        return response.json()

    def find(self, path: str) -> Any:
        """None for what has moved, is gone or is kept from the person."""
        response = self._ask(path, {})
        if response.status_code in (301, 403, 404, 451):
            return None
        if response.status_code != 200:
            raise SignInFailed(f"{path} gave {response.status_code}.")
        return response.json()

    def listed(self, path: str, **params: object) -> Iterator[Any]:
        for page in range(1, _MOST_PAGES + 1):
            items = self.get(path, **params, per_page=PAGE_SIZE, page=page)
            yield from items
            if len(items) < PAGE_SIZE:
                return

    def _ask(self, path: str, params: dict[str, Any]) -> requests.Response:
        return self._session.get(
            self._url + path, params=params, allow_redirects=False, timeout=TIMEOUT_SECONDS
        )


class Accounts(Protocol):
    """One forge's addresses for OAuth, and its rule of who may read a project's code."""

    authorize_url: str
    token_url: str
    api_url: str
    scope: str

    def person(self, api: PersonApi) -> Person: ...

    def own_projects(self, api: PersonApi) -> Iterable[int]:
        """The ids of those whose code the person may read as a member."""

    def may_read(self, api: PersonApi, person: Person, project: ForgeProject) -> bool:
        """For a project that is not among their own."""


class SignIn:
    """The authorization code flow, with PKCE."""

    def __init__(self, accounts: Accounts, client: OAuthClient, callback: str) -> None:
        self._accounts, self._client, self._callback = accounts, client, callback

    def address(self, state: str, verifier: str) -> str:
        """Where the person gives their consent."""
        with self._session() as session:
            return str(session.create_authorization_url(self._accounts.authorize_url, state, verifier)[0])

    def finish(
        self, code: str, verifier: str, wanted: Callable[[Person], Sequence[ForgeProject]]
    ) -> tuple[Person, set[ForgeProject]]:
        """The person, and which they may read of the projects that `wanted` gives for them."""
        try:
            with self._session() as session:
                session.fetch_token(
                    self._accounts.token_url,
                    code=code,
                    code_verifier=verifier,
                    timeout=TIMEOUT_SECONDS,
                    allow_redirects=False,
                )
                api = PersonApi(session, self._accounts.api_url)
                person = self._accounts.person(api)
                return person, self._readable(api, person, wanted(person))
        except OAuthError as error:
            raise SignInFailed(f"The forge answered {error.error!r}.") from None
        except (requests.RequestException, ValueError, KeyError, TypeError) as error:
            raise SignInFailed(f"The forge gave no usable answer ({type(error).__name__}).") from None

    def _readable(
        self, api: PersonApi, person: Person, projects: Sequence[ForgeProject]
    ) -> set[ForgeProject]:
        if not projects:
            return set()
        own = set(self._accounts.own_projects(api))
        others = [each for each in projects if each.id not in own][:_MOST_ASKED_SINGLY]
        with ThreadPoolExecutor(_THREADS) as pool:
            answers = pool.map(lambda each: self._accounts.may_read(api, person, each), others)
            opened = {each for each, allowed in zip(others, answers, strict=True) if allowed}
        return opened | {each for each in projects if each.id in own}

    def _session(self) -> Any:
        session = OAuth2Session(
            self._client.client_id,
            self._client.client_secret.get_secret_value(),
            token_endpoint_auth_method="client_secret_post",
            scope=self._accounts.scope,
            redirect_uri=self._callback,
            code_challenge_method="S256",
        )
        session.headers["User-Agent"] = USER_AGENT
        for url in (self._accounts.token_url, self._accounts.api_url):
            session.mount(url, Adapter(url, _THREADS))
        return session
