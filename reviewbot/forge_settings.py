"""A forge as the operator describes it, and how that becomes a `ForgeConfig`."""

import re
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from reviewbot.core.change_ref import GITHUB, GITLAB, LOCAL
from reviewbot.core.config.toml import problem_text
from reviewbot.core.credentials import Address, Secret
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig, ForgeKind

Variable = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]
_SECRETS = ("token", "app_key", "webhook_secret", "webhook_signing_token")
_FORMS = ("", "_variable", "_file")
_ADDRESS: TypeAdapter[str] = TypeAdapter(Address)
_ONE_LINE: TypeAdapter[SecretStr] = TypeAdapter(Secret)


class ForgeEntry(BaseModel):
    """One entry of REVIEWBOT_FORGES."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    kind: ForgeKind
    url: Address
    token: SecretStr | None = None
    token_variable: Variable | None = None
    token_file: Path | None = None
    app_id: str | None = None
    app_accounts: str = ""
    app_key: SecretStr | None = None
    app_key_variable: Variable | None = None
    app_key_file: Path | None = None
    webhook_secret: SecretStr | None = None
    webhook_secret_variable: Variable | None = None
    webhook_secret_file: Path | None = None
    webhook_signing_token: SecretStr | None = None
    webhook_signing_token_variable: Variable | None = None
    webhook_signing_token_file: Path | None = None

    @model_validator(mode="after")
    def _clear(self) -> Self:
        for secret in _SECRETS:
            if len(given := self._forms_of(secret)) > 1:
                raise ValueError(f"give `{given[0]}` or `{given[1]}`, not both")
        if self.kind == "gitlab" and (self.app_id or self.app_accounts or self._forms_of("app_key")):
            raise ValueError("only a forge of the kind github has an app")
        if self.kind == "github" and self._forms_of("webhook_signing_token"):
            raise ValueError("GitHub signs with the `webhook_secret`, and has no signing token")
        return self

    def _forms_of(self, secret: str) -> list[str]:
        return [secret + form for form in _FORMS if getattr(self, secret + form)]

    def config(
        self,
        name: str,
        environment: Mapping[str, str],
        shared: Mapping[str, SecretStr | None],
        variables: Mapping[str, str],
    ) -> ForgeConfig:
        """`shared` has the installation's webhook secrets, and `variables` names a built-in forge's settings."""
        sources = dict(variables)
        values: dict[str, Any] = {}
        problems = []
        url = ""
        try:
            url = self.url and _ADDRESS.validate_python(self.url)
        except ValidationError as error:
            problems.append(f"{sources['url']}: {problem_text(error.errors()[0])}")
        for secret in _SECRETS:
            if file := getattr(self, f"{secret}_file"):
                sources.setdefault(secret, f"the file {file}")
            if variable := getattr(self, f"{secret}_variable"):
                sources[secret] = variable
            try:
                values[secret] = self._secret(secret, environment)
            except ValueError as error:
                problems.append(
                    f"{sources.get(secret, f'REVIEWBOT_FORGES__{name}__{secret}'.upper())}: {error}"
                )
        # Whoever runs a named server learns its secret, and must not be able to speak for another.
        if name in (GITLAB, GITHUB):
            values |= shared
            sources |= {secret: f"REVIEWBOT_{secret.upper()}" for secret in shared}
        problem = "\n".join(problems) or None
        values["app_accounts"] = frozenset(self.app_accounts.lower().replace(",", " ").split())
        return ForgeConfig(
            name, self.kind, url, app_id=self.app_id, sources=sources, problem=problem, **values
        )

    def _secret(self, secret: str, environment: Mapping[str, str]) -> SecretStr | None:
        if variable := getattr(self, f"{secret}_variable"):
            text = environment.get(variable, "")
        elif file := getattr(self, f"{secret}_file"):
            try:
                text = file.read_text(encoding="utf-8", errors="replace")
            except OSError as error:
                raise ValueError(f"it cannot be read: {error.strerror}") from None
        else:
            text = given.get_secret_value() if (given := getattr(self, secret)) else ""
        if not text.strip():
            return None
        if secret == "app_key":
            # Some stores of secrets hold only one line.
            return SecretStr(text.replace("\\n", "\n").strip())
        try:
            return _ONE_LINE.validate_python(text)
        except ValidationError as error:
            raise ValueError(problem_text(error.errors()[0])) from None


def same_address(one: ForgeConfig, other: ForgeConfig) -> bool:
    return one.path_of(other.url) == ""


def refuse_shared_addresses(forges: Mapping[str, ForgeConfig]) -> None:
    for one, other in combinations(forges.values(), 2):
        if same_address(one, other):
            raise SetupError(
                f"The forges {one.name} and {other.name} have one address, {one.url}, so a link could mean "
                f"either. Change {other.setting('url')}, or take one of them out."
            )


def _own_name(name: str) -> str:
    if name in (GITLAB, GITHUB, LOCAL):
        raise ValueError("that name is built in. Choose another")
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", name):
        raise ValueError("a forge's name is up to 40 small letters, digits and hyphens")
    return name


NamedForges = dict[Annotated[str, AfterValidator(_own_name)], ForgeEntry]


class OAuthClient(BaseModel):
    """One entry of REVIEWBOT_SIGN_IN: the dashboard's application on that forge."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    client_id: str = Field(min_length=1)
    client_secret: Secret
