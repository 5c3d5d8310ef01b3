"""The private certificate authorities that the environment names, for the forges, git and the model's API."""

import os
import ssl
from pathlib import Path

import certifi

from reviewbot.core.errors import SetupError

_IN_CI = "CI_SERVER_TLS_CA_FILE"
_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", _IN_CI, "SSL_CERT_FILE")


def authorities() -> dict[str, Path]:
    """By variable, the most specific first."""
    named = {name: Path(value).absolute() for name in _VARIABLES if (value := os.environ.get(name))}
    # A container that a CI job starts may inherit the runner's variable without its file.
    return {name: path for name, path in named.items() if name != _IN_CI or path.exists()}


def tls_context(url: str) -> ssl.SSLContext | None:
    """Trusts them as well as the public ones. None if the library's own default will do."""
    if not (url.lower().startswith("https:") and (named := authorities())):
        return None
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    for name, path in named.items():
        try:
            context.load_verify_locations(*((None, path) if path.is_dir() else (path, None)))
        except OSError as error:
            cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise SetupError(
                f"{name} names {path}, which cannot be used: {cause}. "
                "Set it to your certificate authority's PEM file."
            ) from None
    return context
