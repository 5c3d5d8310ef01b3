"""The HTTP handling that is the same for every provider's SDK."""

import math
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import partial

import httpx2

from reviewbot.core.models.catalogue import Usage
from reviewbot.llm.call_progress import CallProgress
from reviewbot.llm.reply import Fault, Reply

TIMEOUT = httpx2.Timeout(180, connect=10)


@contextmanager
def reading(response: httpx2.Response, progress: CallProgress) -> Iterator[None]:
    """Lets the caller hang up. Afterwards the connection may serve another call, so it must not."""
    progress.hang_up = partial(_hang_up, response)
    try:
        yield
    finally:
        progress.hang_up = None


def _hang_up(response: httpx2.Response) -> None:
    if network := response.extensions.get("network_stream"):
        with suppress(OSError):
            network.get_extra_info("socket").shutdown(socket.SHUT_RDWR)


def reply_to_status(fault: Fault, detail: str, response: httpx2.Response, said: str) -> Reply:
    """For an HTTP error, which costs nothing."""
    wait = _asked_wait(response.headers) if fault in (Fault.PROVIDER, Fault.UNAVAILABLE) else 0
    # The words of a 401 may quote part of the key.
    said = "" if response.status_code == 401 or said in detail else said
    return Reply(
        Usage(), fault=fault, detail=detail, said=said, retry_after=wait if 0 < wait < math.inf else 0
    )


def reply_to_connection_error(error: Exception, progress: CallProgress, url: str, url_setting: str) -> Reply:
    """`error` is the SDK's, with that of the HTTP library as its cause."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        detail = f"The certificate of {url} is not trusted. Set SSL_CERT_FILE to your CA bundle."
        return Reply(Usage(), fault=Fault.SETUP, detail=detail)
    if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        detail = f"the model's API cannot be reached; check {url_setting} and any proxy"
        return Reply(Usage(), fault=Fault.PROVIDER, detail=detail)
    return progress.broken(Fault.PROVIDER, "the connection to the model was lost")


def _asked_wait(headers: Mapping[str, str]) -> float:
    """In seconds. `retry-after` holds seconds or a date."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1_000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0
