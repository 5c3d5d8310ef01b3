"""Reads what a review can do without: one try, in bounded time and memory."""

import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from reviewbot.core import limits
from reviewbot.core.errors import TransientError
from reviewbot.forge.base import Refused

_REQUESTS = 4
_CHUNK_BYTES = 16_384
_SILENT_SECONDS = 5


@dataclass(frozen=True)
class Downloads:
    """For one step, whose requests share `limits.CI_SECONDS`."""

    session: requests.Session
    api_url: str
    # Headers that go to the API and nowhere else.
    login: Mapping[str, str] = field(repr=False)
    started: float = field(default_factory=time.monotonic)

    def whole(self, path: str, **query: Any) -> bytes:
        content = bytearray()
        for chunk in self._chunks(path, query):
            content += chunk
            if len(content) > limits.CI_REPORT_BYTES:
                raise ValueError("The answer is too large.")
        return bytes(content)

    def json(self, path: str, **query: Any) -> Any:
        return json.loads(self.whole(path, **query))

    def last_lines(self, path: str) -> str:
        """Never part of a line, since half of a credential cannot be recognised."""
        kept = bytearray()
        is_cut = False
        for chunk in self._chunks(path, {}):
            kept += chunk
            is_cut |= len(kept) > limits.CI_LOG_KEPT_BYTES
            del kept[: -limits.CI_LOG_KEPT_BYTES]
        return (kept.partition(b"\n")[2] if is_cut else kept).decode("utf-8-sig", "replace")

    def _chunks(self, path: str, query: Mapping[str, Any]) -> Iterator[bytes]:
        try:
            with self._open(path, query) as response:
                if response.status_code >= 500:
                    raise TransientError(f"{path} was answered with {response.status_code}.")
                if not response.ok:
                    raise Refused(response.status_code, f"{path} was answered with {response.status_code}.")
                for chunk in response.iter_content(_CHUNK_BYTES):
                    self._require_time()
                    yield chunk
        except requests.RequestException as error:
            # Its text can hold a signed address.
            raise TransientError(f"{path} could not be read ({type(error).__name__}).") from None

    def _open(self, path: str, query: Mapping[str, Any]) -> requests.Response:
        """Logs and artifacts redirect to a signed address in some other store."""
        url = self.api_url + path
        for _ in range(_REQUESTS):
            self._require_time()
            response = self.session.get(
                url,
                params=query,
                # Even when empty, this keeps a login in ~/.netrc out.
                auth=partial(_with_headers, self.login if url.startswith(f"{self.api_url}/") else {}),
                allow_redirects=False,
                stream=True,
                timeout=_SILENT_SECONDS,
            )
            if not response.is_redirect:
                return response
            response.close()
            url, query = urljoin(url, response.headers["location"]), {}
            if urlsplit(url).scheme not in ("https", urlsplit(self.api_url).scheme):
                break
        raise TransientError(f"{path} redirects too often, or to an address without TLS.")

    def _require_time(self) -> None:
        if time.monotonic() - self.started > limits.CI_SECONDS:
            raise TransientError("Reading from CI took too long.")


def _with_headers(headers: Mapping[str, str], request: requests.PreparedRequest) -> requests.PreparedRequest:
    request.headers.update(headers)
    return request
