"""The HTTP plumbing that the stand-ins share: a quiet, threaded server on 127.0.0.1."""

import json
import selectors
import socket
import socketserver
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


class Exchange(BaseHTTPRequestHandler):
    """One request (`command`, `path`, `headers`, `body`) and the ways to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "_Listener"
    body: bytes

    def _dispatch(self) -> None:
        self.body = self._read_body()
        self.server.respond(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = _dispatch

    def _read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            return self._read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self._read_line().split(b";")[0], 16):
            chunks.append(self._read(size))
            self._read_line()
        while self._read_line().strip():  # trailers
            pass
        return b"".join(chunks)

    def _read(self, size: int) -> bytes:
        if len(data := self.rfile.read(size)) < size:
            raise ConnectionResetError("the client hung up")
        return data

    def _read_line(self) -> bytes:
        if not (line := self.rfile.readline()).endswith(b"\n"):
            raise ConnectionResetError("the client hung up")
        return line

    def _send_head(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, status: int, body: bytes = b"", headers: Mapping[str, str] | None = None) -> None:
        self._send_head(status, {**(headers or {}), "Content-Length": str(len(body))})
        if body and self.command != "HEAD":
            self.wfile.write(body)

    def send_json(self, status: int, value: object, headers: Mapping[str, str] | None = None) -> None:
        self.send(status, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})})

    def start_chunks(self, status: int, headers: Mapping[str, str]) -> None:
        self._send_head(status, {**headers, "Transfer-Encoding": "chunked"})

    def send_chunk(self, data: bytes) -> None:
        """Send part of a chunked body. An empty chunk ends it."""
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def cut(self) -> None:
        """Drop the connection, whatever has been sent so far."""
        self.close_connection = True
        _disconnect(self.connection)

    def pause(self, seconds: float) -> None:
        """Sleep, but raise ConnectionError as soon as the client leaves or the server stops."""
        with selectors.DefaultSelector() as selector:
            selector.register(self.connection, selectors.EVENT_READ)
            if selector.select(seconds) and not self.connection.recv(1, socket.MSG_PEEK):
                raise ConnectionResetError("the client hung up")

    def log_message(self, format: str, *args: Any) -> None:
        """Stay silent."""


class _Listener(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, port: int, respond: Callable[[Exchange], None]) -> None:
        self.respond = respond
        self.connections: set[socket.socket] = set()
        self.stopping = False
        super().__init__(("127.0.0.1", port), Exchange)

    def server_bind(self) -> None:
        # HTTPServer's own version looks the host's name up, which can take seconds.
        socketserver.TCPServer.server_bind(self)

    def process_request(self, request: Any, client_address: Any) -> None:
        self.connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self.connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def accept_until_stopped(self) -> None:
        while not self.stopping:
            self.handle_request()


class LoopbackServer:
    """Serves inside a `with` block. A subclass answers each request in `respond`, on its own thread."""

    def __init__(self, port: int = 0) -> None:
        self.port = port

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def respond(self, exchange: Exchange) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        self._listener = _Listener(self.port, self.respond)
        self.port = self._listener.server_address[1]
        self._acceptor = threading.Thread(target=self._listener.accept_until_stopped, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._listener.stopping = True
        # A last connection wakes the acceptor, so it never has to poll.
        socket.create_connection(("127.0.0.1", self.port)).close()
        self._acceptor.join()
        self._listener.server_close()
        for connection in list(self._listener.connections):
            _disconnect(connection)


def _disconnect(connection: socket.socket) -> None:
    with suppress(OSError):  # the other side may have closed it first
        connection.shutdown(socket.SHUT_RDWR)
