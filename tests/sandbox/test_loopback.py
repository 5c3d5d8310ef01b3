"""A client that is killed while it sends must leave nothing behind, as on a real server."""

import socket

import pytest

from reviewbot.sandbox.loopback import LoopbackServer


class Echo(LoopbackServer):
    def respond(self, exchange):
        exchange.send(200, exchange.body)


def answer_to(rest):
    with Echo() as server, socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(b"POST / HTTP/1.1\r\n" + rest)
        client.shutdown(socket.SHUT_WR)
        return client.makefile("rb").read()


@pytest.mark.parametrize(
    ("header", "body"),
    [(b"Content-Length: 4", b"text"), (b"Transfer-Encoding: chunked", b"2\r\nte\r\n2\r\nxt\r\n0\r\n\r\n")],
)
def test_a_request_is_served_only_when_its_body_is_whole(header, body):
    head = header + b"\r\n\r\n"
    assert answer_to(head + body).endswith(b"\r\n\r\ntext")
    assert [answer_to(head + body[:length]) for length in range(len(body))] == [b""] * len(body)
