"""Claude on Bedrock, Vertex and Foundry: the Messages API, with each cloud's address and credentials.

Every address is worked out here. Left to itself, the SDK would take the built-in provider's from the environment.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import anthropic
import httpx2

from reviewbot.core.errors import SetupError
from reviewbot.core.models.providers import BuiltInProvider, ProviderConfig
from reviewbot.llm.anthropic.messages_api import AnthropicProvider, Client, CredentialsError, client_options
from reviewbot.llm.entra import entra_advice, entra_tokens
from reviewbot.llm.http_errors import Advice
from reviewbot.llm.reply import Fault

_AWS_CREDENTIALS = "AWS_PROFILE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or a role"
_GOOGLE_CREDENTIALS = "set GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`"
_ENTRA_TOKEN = "ANTHROPIC_FOUNDRY_AUTH_TOKEN"
_VERTEX_HOSTS = {
    "global": "aiplatform.googleapis.com",
    "us": "aiplatform.us.rep.googleapis.com",
    "eu": "aiplatform.eu.rep.googleapis.com",
}


class _BedrockClient(anthropic.AnthropicBedrock):
    def _prepare_request(self, request: httpx2.Request) -> None:
        remedy = f"Give new ones with {_AWS_CREDENTIALS}, or set AWS_BEARER_TOKEN_BEDROCK."
        with _getting_credentials("AWS", remedy):
            super()._prepare_request(request)


class _VertexClient(anthropic.AnthropicVertex):
    def _prepare_request(self, request: httpx2.Request) -> None:
        with _getting_credentials("Google", f"To give new ones, {_GOOGLE_CREDENTIALS}."):
            super()._prepare_request(request)


class BedrockProvider(AnthropicProvider):
    def _connect(self) -> Client:
        config = self._config
        region = (
            _own_region(config)
            or _variable("AWS_REGION")
            or _variable("AWS_DEFAULT_REGION")
            or _profile_region()
        )
        if not region:
            raise SetupError("Set AWS_REGION to the region in which you use Bedrock, such as us-east-1.")
        url = config.base_url or f"https://bedrock-runtime.{region}.amazonaws.com"
        client = _BedrockClient(aws_region=region, **client_options(url))
        # Given no key, the SDK takes the built-in provider's, even an empty one. With none at all, it signs.
        client.api_key = _key(config)
        return client

    @property
    def _advice(self) -> Advice:
        config = self._config
        source = config.key_setting if config.key else _AWS_CREDENTIALS
        return Advice(
            f"Give AWS credentials that have not expired and may invoke {{model}}, with {source}.",
            location=f"{_location(config, 'AWS_REGION')}: an id is like global.anthropic.claude-sonnet-5-6, "
            "and a new account must first submit Anthropic's use case form in the Bedrock console",
            url_setting=config.url_setting,
        )


class VertexProvider(AnthropicProvider):
    def _connect(self) -> Client:
        config = self._config
        region = _own_region(config) or _variable("CLOUD_ML_REGION")
        if not region:
            raise SetupError("Set CLOUD_ML_REGION to where Vertex may run the model: global, us or eu.")
        project = config.project or os.environ.get("ANTHROPIC_VERTEX_PROJECT_ID", "").strip()
        if not project:
            raise SetupError("Set ANTHROPIC_VERTEX_PROJECT_ID to the Google Cloud project that uses Vertex.")
        host = _VERTEX_HOSTS.get(region, f"{region}-aiplatform.googleapis.com")
        options = client_options(config.base_url or f"https://{host}/v1")
        return _VertexClient(region=region, project_id=project, access_token=_key(config), **options)

    @property
    def _advice(self) -> Advice:
        config = self._config
        renewal = f"set {config.key_setting} to a new token" if config.key else _GOOGLE_CREDENTIALS
        return Advice(
            "Check ANTHROPIC_VERTEX_PROJECT_ID, and that the account has the Vertex AI User role there. "
            f"If its credentials have expired, {renewal}.",
            location=f"{_location(config, 'CLOUD_ML_REGION')}, and enable it in Model Garden",
            url_setting=config.url_setting,
        )


class FoundryProvider(AnthropicProvider):
    def _connect(self) -> Client:
        config = self._config
        # The portal shows the address of the call, and the SDK adds that path itself.
        url = config.base_url and config.base_url.removesuffix("/v1/messages")
        if not url:
            resource = _variable("ANTHROPIC_FOUNDRY_RESOURCE")
            if not resource:
                raise SetupError("Set ANTHROPIC_FOUNDRY_RESOURCE to the name of your Foundry resource.")
            url = f"https://{resource}.services.ai.azure.com/anthropic"
        if tokens := entra_tokens(config, _ENTRA_TOKEN):
            # Given no key, the SDK would load Anthropic's own. It sends only the token.
            return anthropic.AnthropicFoundry(
                api_key="none", azure_ad_token_provider=partial(_entra_token, tokens), **client_options(url)
            )
        return anthropic.AnthropicFoundry(api_key=config.required_key(), **client_options(url))

    @property
    def _advice(self) -> Advice:
        config = self._config
        for_key = f"Set {config.key_setting} to a key for the resource that has {{model}}."
        resource = config.url_setting if config.base_url else "ANTHROPIC_FOUNDRY_RESOURCE"
        return Advice(
            for_key if config.key else entra_advice("Foundry User", _ENTRA_TOKEN),
            location=f"{resource}: the name must be that of a deployment there",
            url_setting=resource,
        )


def _entra_token(tokens: Callable[[], str]) -> str:
    try:
        return tokens()
    except SetupError as error:
        raise CredentialsError(Fault.SETUP, str(error)) from None


@contextmanager
def _getting_credentials(cloud: str, remedy: str) -> Iterator[None]:
    """The SDK gets them as it signs each request. An error's text is left out, since it may quote them."""
    try:
        yield
    except Exception as error:
        if isinstance(error, anthropic.APIConnectionError) or getattr(error, "retryable", False):
            detail = f"the service that gives {cloud} credentials is not answering"
            raise CredentialsError(Fault.PROVIDER, detail) from error
        detail = f"{cloud} credentials are missing or have expired ({type(error).__name__}). {remedy}"
        raise CredentialsError(Fault.SETUP, detail) from error


def _key(config: ProviderConfig) -> str | None:
    """None leaves it to the cloud's usual credentials, unless the operator named a variable for the key."""
    named = config.key_variable and not isinstance(config, BuiltInProvider)
    return config.required_key() if config.key or named else None


def _own_region(config: ProviderConfig) -> str | None:
    """A built-in provider's comes from a variable, which has yet to be checked."""
    return None if isinstance(config, BuiltInProvider) else config.region


def _variable(name: str) -> str:
    """One whose value becomes part of a host's name."""
    value = os.environ.get(name, "").strip()
    if not re.fullmatch(r"[A-Za-z0-9-]*", value):
        raise SetupError(f"Set {name} to a plain name: letters, digits and hyphens, and not an address.")
    return value


def _profile_region() -> str | None:
    import boto3  # type: ignore[import-untyped]
    from botocore.exceptions import BotoCoreError  # type: ignore[import-untyped]

    try:
        region: str | None = boto3.Session().region_name
    except BotoCoreError as error:
        raise SetupError(f"Check AWS_PROFILE and AWS_CONFIG_FILE. {error}") from None
    return region


def _location(config: ProviderConfig, variable: str) -> str:
    return "the provider's `region` in REVIEWBOT_PROVIDERS" if _own_region(config) else variable
