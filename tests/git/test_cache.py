import base64
import os
import random
import signal
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.forge_config import GitLogin
from reviewbot.git import fetch_cache as cache_module
from reviewbot.git import remote
from reviewbot.git.fetch_cache import FetchCache
from tests.git.support import ENV, git

TOKEN = "dummy-token"
CREDENTIALS = base64.b64encode(f"oauth2:{TOKEN}".encode()).decode()
GONE = "1" * 40
NOISE = random.Random(0).randbytes(200_000)


class Handler(BaseHTTPRequestHandler):
    """git's smart HTTP protocol, serving one repository under any path."""

    def do_GET(self):
        server = self.server
        server.paths.append(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if server.stall and b"want " in body:
            server.stalled.set()
            server.release.wait(30)
            return
        status = server.status if self.headers.get("Authorization") == f"Basic {CREDENTIALS}" else 401
        advertise = ["--advertise-refs"] if self.command == "GET" else []
        command = ["git", "upload-pack", "--stateless-rpc", *advertise, server.git_dir]
        env = {**ENV, "GIT_PROTOCOL": f"version={server.version}"}
        answer = subprocess.run(command, input=body, env=env, capture_output=True).stdout
        if advertise and server.version == 0:
            answer = b"001e# service=git-upload-pack\n0000" + answer
        server.sent += len(answer)
        self.send_response(status)
        self.send_header(
            "Content-Type", f"application/x-git-upload-pack-{'advertisement' if advertise else 'result'}"
        )
        self.send_header("Location", "/elsewhere.git/info/refs?service=git-upload-pack")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def login():
    return GitLogin("oauth2", TOKEN, "Set GITLAB_TOKEN.")


@pytest.fixture
def server(store):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(git_dir=store.git_dir, paths=[], sent=0, status=200, version=2, stall=False)
        server.stalled, server.release = threading.Event(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/group/project.git"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def cache(folder):
    return FetchCache(folder, 10**9)


def history(store, count):
    commits = [None]
    for number in range(count):
        commits.append(store.commit({"noise": NOISE, "n": str(number)}, commits[-1]))
    return commits[1:]


def fetch(cache, url, commit, **options):
    with cache.open(url, login, [commit], **options) as repository:
        assert repository.read([f"{commit}:noise"]) == [NOISE]
        return repository


def test_only_what_is_missing_is_fetched(store, server, cache, started):
    first, second, third = history(store, 3)
    assert not fetch(cache, server.url, second).has(first)
    server.sent = 0
    fetch(cache, server.url, third)
    fetch(cache, server.url, first)
    assert server.sent < len(NOISE) / 10
    started.clear()
    with cache.open(server.url, login, [first, second], optional=[third]) as repository:
        assert repository.has(third)
    assert not started


def test_the_token_is_only_in_the_fetchs_header(store, server, cache, folder, started, monkeypatch):
    monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
    fetch(cache, server.url, *history(store, 1))
    assert TOKEN not in repr(started)
    assert [args[1] for args, env in started if CREDENTIALS in repr(env)] == ["fetch"]
    stored = repr([args for args, _ in started] + [p.read_bytes() for p in folder.rglob("*") if p.is_file()])
    assert TOKEN not in stored and CREDENTIALS not in stored
    assert folder.stat().st_mode & 0o077 == 0


def test_commits_that_are_gone(store, server, cache):
    first, second = history(store, 2)
    repository = fetch(cache, server.url, second, optional=[GONE, first, "--not-an-id"])
    assert repository.has(first) and not repository.has(GONE)
    with pytest.raises(TransientError, match=GONE):
        fetch(cache, server.url, GONE, refs=["refs/heads/deleted"])


def test_refs_serve_when_the_server_refuses_ids(store, server, cache):
    server.version = 0
    first, *_ = history(store, 3)
    fetch(cache, server.url, first, refs=["refs/heads/deleted", "refs/heads/main"])


@pytest.mark.parametrize(
    ("status", "error"),
    [(401, SetupError), (403, SetupError), (404, SetupError), (302, TransientError), (503, TransientError)],
)
def test_failures_are_sorted_and_redirects_not_followed(server, cache, status, error):
    server.status = status
    with pytest.raises(error) as raised:
        fetch(cache, server.url, GONE)
    assert TOKEN not in str(raised.value)
    assert not any("elsewhere" in path for path in server.paths)


def test_a_private_certificate_authority(store, server, cache, tmp_path, monkeypatch):
    key, pem = tmp_path / "key", tmp_path / "pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url, (commit,) = server.url.replace("http:", "https:"), history(store, 1)
    with pytest.raises(SetupError, match="REQUESTS_CA_BUNDLE"):
        fetch(cache, url, commit)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(pem))
    fetch(cache, url, commit)


def test_proxy_variables_are_honoured(store, server, cache, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{server.server_port}")
    fetch(cache, server.url, *history(store, 1))
    assert server.paths[0].startswith(server.url)  # Only a proxy is sent the whole URL.


def test_threads_share_fetches_while_packs_are_merged(store, server, cache, started, monkeypatch):
    monkeypatch.setattr(cache_module, "MOST_PACKS", 2)
    commits = history(store, 6)
    with ThreadPoolExecutor(6) as pool:
        repository, *_ = pool.map(lambda commit: fetch(cache, server.url, commit), sorted(commits * 2))
    assert sum(args[1] == "fetch" for args, _ in started) == len(commits)
    assert len(list(repository.git_dir.glob("objects/pack/*.pack"))) <= 2
    git(repository.git_dir, "fsck")


def test_repacking_forgets_unused_commits(store, server, cache, monkeypatch):
    monkeypatch.setattr(cache_module, "MOST_PACKS", 1)
    first, second = history(store, 2)
    os.utime(fetch(cache, server.url, first).git_dir / "refs/kept" / first, (0, 0))
    assert not fetch(cache, server.url, second).has(first)
    fetch(cache, server.url, first)


def test_a_stalled_fetch_is_stopped_and_its_locks_cleared(store, server, cache, monkeypatch):
    first, second = history(store, 2)
    git_dir = fetch(cache, server.url, first).git_dir
    server.stall = True
    with monkeypatch.context() as patch, pytest.raises(TransientError, match="seconds"):
        patch.setattr(remote, "FETCH_SECONDS", 0.3)
        fetch(cache, server.url, second)
    server.stall = False
    (git_dir / "shallow.lock").touch()
    (git_dir / f"refs/kept/{second}.lock").touch()
    fetch(cache, server.url, second)


def test_a_process_killed_in_mid_fetch(store, server, cache, folder):
    (commit,) = history(store, 1)
    server.stall = True
    script = (
        "from pathlib import Path; from reviewbot.git.fetch_cache import FetchCache\n"
        "from reviewbot.core.forge_config import GitLogin\n"
        f"login = lambda: GitLogin('oauth2', {TOKEN!r})\n"
        f"with FetchCache(Path({str(folder)!r}), 10**9).open({server.url!r}, login, [{commit!r}]): pass"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as child:
        assert server.stalled.wait(30)
        child.send_signal(signal.SIGKILL)
    server.stall = False
    server.release.set()
    fetch(cache, server.url, commit)


def test_eviction_takes_the_least_recently_used_that_is_idle(store, server, folder):
    cache, (commit,) = FetchCache(folder, int(3.5 * len(NOISE))), history(store, 1)
    with cache.open(server.url, login, [commit]) as in_use:
        used_again, idle = (fetch(cache, server.url + name, commit) for name in "ab")
        fetch(cache, server.url + "a", commit)
        newest = fetch(cache, server.url + "c", commit)
        assert [r.git_dir.exists() for r in (in_use, used_again, idle, newest)] == [True, True, False, True]
    assert not list(folder.glob("*.evicted"))
