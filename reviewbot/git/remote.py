"""Fetches commits, without their history, into one of our bare repositories."""

import base64
import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.request import getproxies_environment

from reviewbot.certificates import authorities
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.forge_config import GitLogin
from reviewbot.core.limits import FETCH_SECONDS
from reviewbot.git.bare import kept_ref
from reviewbot.git.subprocesses import Git, GitError

STALL_SECONDS = 120
BORROWED_REFS = "refs/borrowed"
_REF_DEPTHS = (1, 50, 1000)  # A merge base is seldom the tip of a ref.

_NOT_OFFERED = re.compile(r"not our ref|unadvertised object|find remote ref|no such remote ref")
_REFUSED = re.compile(
    r"Authentication failed|could not read (Username|Password)|error: 40[134]|repository '.*' not found"
)
_BAD_CERTIFICATE = re.compile(r"certificate|CAfile|CA cert|trust anchors", re.IGNORECASE)


class Remote:
    def __init__(self, git: Git, url: str, login: GitLogin) -> None:
        token = login.password
        credentials = base64.b64encode(f"{login.user}:{token}".encode()).decode()
        config = {
            "http.followRedirects": "false",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": str(STALL_SECONDS),
            "fetch.unpackLimit": "1",  # A pack arrives whole or not at all; loose objects do not.
        }
        if token:
            config[f"http.{url}.extraHeader"] = f"Authorization: Basic {credentials}"
        self._local = git
        self._git = replace(git, env={**git.env, **_network()}, config=config, timeout=FETCH_SECONDS)
        self._url = url
        self._advice = login.advice
        self._secrets = (credentials, token) if token else ()

    def fetch(self, commits: Sequence[str], optional: Sequence[str], refs: Sequence[str]) -> None:
        if self._fetch_commits([*commits, *optional]):
            return
        # One commit that is gone fails the whole request, so ask again in parts.
        if commits and not (optional and self._fetch_commits(commits)):
            self._fetch_through(refs, commits, optional)
        if commits or len(optional) > 1:
            for commit in self._missing(optional):
                self._fetch_commits([commit])

    def _fetch_commits(self, commits: Sequence[str]) -> bool:
        return self._fetch([f"+{commit}:{kept_ref(commit)}" for commit in commits], depth=1)

    def _fetch_through(self, refs: Sequence[str], commits: Sequence[str], optional: Sequence[str]) -> None:
        for depth in _REF_DEPTHS if refs else ():
            for index, ref in enumerate(refs):
                self._fetch([f"+{ref}:{BORROWED_REFS}/{index}"], depth)
            arrived = set(self._local.text("rev-list", f"--glob={BORROWED_REFS}").split())
            updates = [f"update {kept_ref(c)} {c}\n" for c in arrived.intersection([*commits, *optional])]
            self._local.run("update-ref", "--stdin", stdin="".join(updates).encode())
            if not self._missing(commits):
                return
        raise TransientError(f"{self._url} did not send all of {', '.join(self._missing(commits))}.")

    def _missing(self, commits: Sequence[str]) -> list[str]:
        return [commit for commit in commits if not (self._git.cwd / kept_ref(commit)).exists()]

    def _fetch(self, refspecs: Sequence[str], depth: int) -> bool:
        """False if the server does not offer one of them."""
        flags = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
        try:
            self._git.run("fetch", *flags, f"--depth={depth}", "--", self._url, *refspecs)
        except GitError as error:
            if _NOT_OFFERED.search(error.detail):
                return False
            raise self._explain(error.detail) from None
        return True

    def _explain(self, detail: str) -> Exception:
        detail = re.sub(r"//[^/\s]*@", "//", detail)  # A proxy's password.
        for secret in self._secrets:
            detail = detail.replace(secret, "[token]")
        if _REFUSED.search(detail):
            return SetupError(f"The server refused to let git read {self._url}. {self._advice}")
        if _BAD_CERTIFICATE.search(detail.replace(self._url, "")):
            return SetupError(
                f"git does not trust the certificate of {self._url}. For a private certificate "
                f"authority, set REQUESTS_CA_BUNDLE to its PEM file. git said: {detail}"
            )
        return TransientError(f"Could not fetch from {self._url}: {detail}")


def _network() -> dict[str, str]:
    """The proxies and certificate authority that the forges' API clients use, in git's terms."""
    proxies = getproxies_environment()
    env = {f"{name}_proxy": proxies[name] for name in ("http", "https", "all", "no") if name in proxies}
    if bundle := next(iter(authorities().values()), None):
        env["GIT_SSL_CAPATH" if bundle.is_dir() else "GIT_SSL_CAINFO"] = str(bundle)
    return {**env, "GIT_ALLOW_PROTOCOL": "http:https:file"}
