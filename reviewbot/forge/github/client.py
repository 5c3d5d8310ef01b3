"""The connection to one GitHub: which credential a request takes, and who the bot is."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from urllib.parse import quote

from reviewbot.core.change_request import User
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.github import addresses
from reviewbot.forge.github.api_models import BOT_SUFFIX, Account
from reviewbot.forge.github.tokens import App, GivenToken
from reviewbot.forge.github.transport import Api, Json, Transport
from reviewbot.forge.http import unless_missing, unless_refused
from reviewbot.forge.signatures import signing_key
from reviewbot.settings import Settings

_ACTIONS = "github-actions[bot]"


class GitHub:
    def __init__(self, config: ForgeConfig, settings: Settings) -> None:
        self.config = config
        self._settings = settings
        self.url = config.url
        self.transport = Transport(config, settings)
        self.api_url = self.transport.api_url
        self.is_app = bool(config.app_id)
        self._app = App(config, self.transport)
        advice = f"{config.setting('token')} is wrong, expired or revoked. Set a new one."
        token = config.token.get_secret_value() if config.token else None
        self._token = GivenToken(token, self.transport.new_limits(), advice)
        self.anonymous = Api(
            self.transport, GivenToken(None, self.transport.new_limits(), "It wants a login.")
        )
        # Kept by the client, so that it goes with the client's connections.
        self.merge_base = lru_cache(maxsize=1024)(self._merge_base)

    def _merge_base(self, project: str, target: str, head: str) -> str:
        # Only the first page has the files and their patches.
        compared = self.repository(project).get(f"compare/{target}...{head}", per_page=1, page=2)
        return str(compared["merge_base_commit"]["sha"])

    @property
    def app(self) -> App:
        addresses.require_credentials(self.config)
        return self._app

    @property
    def account(self) -> Api:
        """For what belongs to no repository."""
        addresses.require_credentials(self.config)
        return Api(self.transport, self._app.for_anyone() if self.is_app else self._token)

    def owner(self, account: str) -> Api:
        """For an organisation or a user, and the list of its repositories."""
        addresses.require_credentials(self.config)
        if not addresses.ACCOUNT.fullmatch(account):
            raise SetupError("That is not the name of an account on GitHub. It looks like acme.")
        return Api(self.transport, self._app.for_account(account) if self.is_app else self._token)

    def repository(self, project: str) -> Api:
        """Sends no request."""
        addresses.require_credentials(self.config)
        if not addresses.PROJECT.fullmatch(project):
            raise SetupError("That is not the name of a repository on GitHub. It looks like acme/shop.")
        credential = self._app.for_repository(project) if self.is_app else self._token
        return Api(self.transport, credential, f"/repos/{project}")

    def git_token(self, project: str) -> str:
        return self.repository(project).credential.token() or ""

    def repositories_of(self, account: str) -> Iterator[Json]:
        """Those that the bot can see, without the archived ones."""
        api = self.owner(account)
        if self.is_app:
            found = list(api.pages("/installation/repositories", "repositories"))
        elif (listed := unless_missing(lambda: list(api.pages(f"/orgs/{account}/repos")))) is not None:
            found = listed
        else:
            # A user's own list leaves out the private ones.
            own = api.pages("/user/repos")
            found = [each for each in own if each["owner"]["login"].lower() == account.lower()]
        return (each for each in found if not each.get("archived"))

    @cached_property
    def own_account(self) -> Account:
        if self.is_app:
            name = self.app.description["slug"]
        elif user := unless_refused(lambda: self.account.get("/user"), 403):
            return Account.model_validate(user)
        else:
            # An installation's token, as that of Actions is, can learn its name only here.
            name = self.account.graphql("query { viewer { login } }")["viewer"]["login"]
        login = name.removesuffix(BOT_SUFFIX) + BOT_SUFFIX
        return Account.model_validate(self.account.get(f"/users/{quote(login)}"))

    @property
    def login(self) -> str:
        return self.own_account.login

    @property
    def is_installation(self) -> bool:
        """An App, or a token that was made for one, as that of Actions is."""
        return self.is_app or self.login.endswith(BOT_SUFFIX)

    @property
    def has_job_token(self) -> bool:
        """One that ends within hours, of an account that other workflows may post as."""
        return self.is_installation and not self.is_app

    @cached_property
    def signing_key(self) -> str:
        own = self.config.app_key if self.is_app else self.config.token
        return signing_key(self._settings, None if self.has_job_token else own)

    @property
    def bot(self) -> User:
        """Named as people address it. Every workflow shares the account of Actions."""
        name = "reviewbot" if self.login == _ACTIONS else self.login.removesuffix(BOT_SUFFIX)
        return User(id=self.own_account.id, username=name)
