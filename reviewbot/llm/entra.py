"""Microsoft Entra tokens, for an Azure or Foundry resource that is given no key."""

import os
from collections.abc import Callable
from importlib import import_module

from reviewbot.core.errors import SetupError
from reviewbot.core.models.providers import BuiltInProvider, ProviderConfig

_SCOPE = "https://ai.azure.com/.default"


def entra_tokens(config: ProviderConfig, token_variable: str) -> Callable[[], str] | None:
    """None if the provider takes a key. The result gives a current token, or raises SetupError."""
    built_in = isinstance(config, BuiltInProvider)
    # A key that was named and is unset must not give way to the machine's own identity.
    if config.key or (config.key_variable and not built_in):
        return None
    if built_in and (token := os.environ.get(token_variable, "").strip()):
        return lambda: token
    return _default_tokens(config)


def entra_advice(role: str, token_variable: str) -> str:
    """For a token that the resource refuses."""
    return (
        f"Give its Entra identity the role {role} on the resource that has {{model}}. "
        f"A token in {token_variable} expires after about an hour."
    )


def _default_tokens(config: ProviderConfig) -> Callable[[], str]:
    """Azure's usual credentials are looked for at the first call."""
    try:
        identity = import_module("azure.identity")
        exceptions = import_module("azure.core.exceptions")
    except ImportError:
        raise SetupError(
            f"Set {config.key_setting}. To sign in with Entra instead, run: pip install azure-identity"
        ) from None
    current: Callable[[], str] = identity.get_bearer_token_provider(identity.DefaultAzureCredential(), _SCOPE)

    def token() -> str:
        try:
            return current()
        except exceptions.ClientAuthenticationError as error:
            raise SetupError(
                f"Entra gave no token. Sign in to Azure, or set {config.key_setting}. {error}"
            ) from None

    return token
