"""The forge and the model's API, as companies really set them up."""

import os
import re
import selectors
import socket
import ssl
import subprocess
from urllib.parse import urlsplit

import pytest

from reviewbot.certificates import tls_context
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.gitlab.addresses import parse_url
from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.sandbox.loopback import LoopbackServer

EXAMPLE = ForgeConfig(
    name="gitlab", kind="gitlab", url="https://git.example.com", sources={"url": "GITLAB_URL"}
)
CHANGE = {"app.py": "value = 1\n"}
AUTHORITIES = ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "CI_SERVER_TLS_CA_FILE")


@pytest.fixture(autouse=True)
def plain_network(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in (*AUTHORITIES, "CURL_CA_BUNDLE"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("authority")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
        "-subj /CN=private -addext subjectAltName=IP:127.0.0.1 -keyout ca.key -out ca.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem"


class Front(LoopbackServer):
    """Puts TLS in front of a stand-in."""

    def __init__(self, behind, certificate):
        super().__init__()
        self.behind = behind
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(certificate, certificate.with_suffix(".key"))

    def __enter__(self):
        super().__enter__()
        self._listener.finish_request = self.serve
        self.secure_url = f"https://127.0.0.1:{self.port}"
        return self

    def serve(self, connection, address):
        try:
            secure = self.context.wrap_socket(connection, server_side=True)
        except OSError:  # The client does not trust us.
            return
        with secure:
            self.behind._listener.finish_request(secure, address)


class Proxy(LoopbackServer):
    """Tunnels to loopback ports, and notes them."""

    def __init__(self):
        super().__init__()
        self.ports, self.agents = [], ""

    def respond(self, exchange):
        self.ports.append(port := urlsplit(f"//{exchange.path}").port)
        self.agents += exchange.headers.get("User-Agent", "")
        exchange.close_connection = True
        with socket.create_connection(("127.0.0.1", port)) as far, selectors.DefaultSelector() as selector:
            exchange.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: exchange.connection, exchange.connection: far}
            for end in other:
                selector.register(end, selectors.EVENT_READ)
            while data := (ready := selector.select()[0][0].fileobj).recv(65536):
                other[ready].sendall(data)


def refusal(world, request):
    ran = world.review(request)
    assert ran.status == 2
    assert "Traceback" not in ran.err
    assert not world.api.calls
    return ran.err


@pytest.mark.only_on("gitlab", reason="GitHub has no path prefixes.")
def test_gitlab_under_a_path_prefix(world, tmp_path):
    with GitLabServer(tmp_path / "prefixed", prefix="/tools/gitlab") as gitlab:
        world.use(gitlab)
        world.set(GITLAB_URL=gitlab.url + "/")
        assert world.cli("review", world.merge_request(CHANGE).url + "/diffs#note_1", "--yes").status == 0
        assert any(sent.method == "POST" and "/notes" in sent.path for sent in world.forge.requests)
        assert not world.forge.unknown


@pytest.mark.parametrize("variable", AUTHORITIES)
def test_a_private_authority_behind_a_proxy(world, certificate, variable):
    path = urlsplit(world.merge_request(CHANGE).url).path
    with Front(world.forge, certificate) as forge, Front(world.api, certificate) as api, Proxy() as proxy:
        world.set(**{world.variable("URL"): forge.secure_url})
        world.set(ANTHROPIC_BASE_URL=api.secure_url, HTTPS_PROXY=proxy.url)
        assert "REQUESTS_CA_BUNDLE" in world.cli("review", forge.secure_url + path).err
        world.set(**{variable: certificate})
        ran = world.cli("review", forge.secure_url + path, "--yes")
    assert ran.status == 0, ran.err
    assert set(proxy.ports) == {forge.port, api.port}
    assert "git/" in proxy.agents
    assert len(tls_context(api.secure_url).get_ca_certs()) > 50, "the public authorities are still trusted"


def test_a_missing_authority_is_named(world, tmp_path):
    url, path = f"https://127.0.0.1:{world.forge.port}", urlsplit(world.merge_request(CHANGE).url).path
    world.set(**{world.variable("URL"): url}, REQUESTS_CA_BUNDLE=tmp_path / "gone.pem")
    ran = world.cli("review", url + path)
    assert ran.status == 2
    assert f"REQUESTS_CA_BUNDLE names {tmp_path}/gone.pem" in ran.err


@pytest.mark.parametrize("host", ["git.example.com", "GIT.Example.com", "git.example.com:443"])
@pytest.mark.parametrize("tail", ["", "/", "/diffs?commit_id=1#note_2", "?tab=1", "#note_2", ".diff\n"])
def test_pasted_addresses(host, tail):
    found = parse_url(f"https://{host}/a/b/-/merge_requests/7{tail}", EXAMPLE)
    assert (found.project, found.number) == ("a/b", 7)


def test_another_port_is_another_server():
    with pytest.raises(SetupError, match="GITLAB_URL"):
        parse_url("https://git.example.com:8443/a/b/-/merge_requests/7", EXAMPLE)


def test_an_expired_token(world):
    request = world.merge_request(CHANGE)
    world.fail("read anything", 401, times=None)
    assert f"{world.variable('TOKEN')} is wrong, expired or revoked" in refusal(world, request)


def test_too_low_a_role(world):
    request = world.merge_request(CHANGE)
    world.project.add_member(world.forge.bot, 20)
    assert {"gitlab": "Developer role", "github": "Write role"}[world.forge.kind] in refusal(world, request)


@pytest.mark.parametrize("route", ["read change", "read notes", "read own user"])
def test_a_malformed_answer(world, route, github_traffic):
    request = world.merge_request(CHANGE)
    world.fail(route, 200, times=None)
    assert re.search(f"Check ({world.variable('URL')}|the server's address)", refusal(world, request))
    github_traffic.exchanges.clear()  # The answer was meant to break GitHub's description.


def test_an_unwritable_cache(world, certificate):
    world.set(REVIEWBOT_CACHE_DIR=certificate / "cache")
    assert "REVIEWBOT_CACHE_DIR" in refusal(world, world.merge_request(CHANGE))


def test_a_gateway_with_its_own_headers_that_drops_betas(world):
    world.set(ANTHROPIC_CUSTOM_HEADERS="X-Team: shop\nX-Gateway-Key: open sesame")
    world.api.drop_betas = True
    assert world.review(world.merge_request(CHANGE)).status == 0
    assert {call.request.headers["x-gateway-key"] for call in world.api.calls} == {"open sesame"}
