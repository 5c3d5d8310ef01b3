"""Serve a relay, or list the requests that it is waiting on."""

import argparse
import threading
import time
from contextlib import suppress
from pathlib import Path

from reviewbot.sandbox.messages.relay import Relay, is_finished, pending
from reviewbot.sandbox.messages.relay_server import RelayServer

POLL_SECONDS = 1.0


def serve(folder: Path, port: int) -> None:
    with RelayServer(Relay(folder), port=port) as server:
        print(f"ANTHROPIC_BASE_URL={server.url} ANTHROPIC_API_KEY={server.key}", flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
        print(f"{len(server.calls)} calls, {len(server.refused)} refused, ${server.bill:.4f}")


def wait_for_requests(folders: list[Path], seconds: float) -> str:
    deadline = time.monotonic() + seconds
    while running := [folder for folder in folders if not is_finished(folder)]:
        if paths := [path for folder in running for path in pending(folder)]:
            return "\n".join(map(str, paths))
        if time.monotonic() >= deadline:
            return "nothing pending"
        time.sleep(POLL_SECONDS)
    return "finished"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m reviewbot.sandbox.messages", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    relay = commands.add_parser("relay", help="serve the Messages API from answer files, until Ctrl-C")
    relay.add_argument("folder", type=Path)
    relay.add_argument("--port", type=int, default=0)
    waiting = commands.add_parser(
        "pending", help="print the unanswered requests, or 'finished' once every run is over"
    )
    waiting.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    waiting.add_argument(
        "--wait", type=float, default=0, metavar="SECONDS", help="how long to wait for a request"
    )
    options = parser.parse_args(arguments)
    if options.command == "relay":
        serve(options.folder, options.port)
    else:
        print(wait_for_requests(options.folders, options.wait))


if __name__ == "__main__":
    main()
