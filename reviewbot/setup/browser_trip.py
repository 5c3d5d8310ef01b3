"""Has the operator's browser post a form to the forge, and takes the code that it is sent back with."""

import base64
import hmac
import secrets
import time
import webbrowser
from collections.abc import Callable
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qs, urlsplit

from reviewbot.core.errors import SetupError
from reviewbot.forge.admin import AppForm

# The forge's own limit.
_WAIT_SECONDS = 3_600
_BACK = "/created"
# Makes the form, given the address to come back to and the state to bring.
FormMaker = Callable[[str, str], AppForm]
Report = Callable[[str], None]


def by_loopback(make_form: FormMaker, report: Report) -> str:
    state = secrets.token_urlsafe(24)
    # The page holds the state, so other users of this machine must not be able to guess its address.
    start = f"/{secrets.token_urlsafe(16)}"
    codes: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == start:
                self._answer(200, page)
            elif urlsplit(self.path).path == _BACK and (code := _code_in(self.path, state)):
                self._answer(200, _page("<p>The App is created. Go back to the terminal.</p>"))
                codes.append(code)
            else:
                self._answer(400, _page("<p>This is not the address that reviewbot waits for.</p>"))

        def _answer(self, status: int, html: str) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(html.encode())))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(html.encode())

        def log_message(self, format: str, *args: Any) -> None:
            """A request's line holds the code."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        page = _form_page(make_form(origin + _BACK, state))
        report(f"Open {origin}{start} in a browser on this machine. If it has none, use --no-browser.")
        # A browser that runs in the terminal does not return until it is closed.
        Thread(target=webbrowser.open, args=(origin + start,), daemon=True).start()
        server.timeout = 0.2
        give_up = time.monotonic() + _WAIT_SECONDS
        while not codes:
            if time.monotonic() > give_up:
                raise SetupError("The browser did not come back within an hour. Run this again.")
            server.handle_request()
    return codes[0]


def by_pasting(make_form: FormMaker, report: Report) -> str:
    state = secrets.token_urlsafe(24)
    unused_port = 49_152 + secrets.randbelow(16_000)
    back = f"http://127.0.0.1:{unused_port}{_BACK}"
    page = base64.b64encode(_form_page(make_form(back, state)).encode()).decode()
    report(f"Paste this whole line into the address bar of a browser:\n\ndata:text/html;base64,{page}\n")
    report(f"Once the App is created, the browser fails to load {back}?code=...")
    while True:
        try:
            pasted = input("Paste that address here: ")
        except EOFError:
            raise SetupError(
                "No address was given. If an App was created, delete it and run this again."
            ) from None
        if code := _code_in(pasted.strip(), state):
            return code
        report("That address has no code, or is from another run of this command.")


def _code_in(address: str, state: str) -> str | None:
    query = parse_qs(address.partition("?")[2])
    ours = hmac.compare_digest(query.get("state", [""])[0].encode(errors="replace"), state.encode())
    return query.get("code", [None])[0] if ours else None


def _form_page(form: AppForm) -> str:
    fields = "".join(
        f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
        for name, value in form.fields.items()
    )
    button = f"<button>Create the App on {escape(urlsplit(form.action).netloc)}</button>"
    return _page(f'<form method="post" action="{escape(form.action)}">{fields}{button}</form>')


def _page(body: str) -> str:
    return f'<!doctype html><meta charset="utf-8"><title>reviewbot</title><h1>reviewbot</h1>{body}'
