"""The real SDK, pointed at the Messages API stand-in, and the request that its tests vary."""

import os
import time
from contextlib import contextmanager
from unittest.mock import patch

import anthropic

from reviewbot.sandbox.messages import MessagesServer, Reply

SONNET = "claude-sonnet-5-5"
EFFORT_BETA = {"anthropic-beta": "mid-conversation-output-config-2026-07-01"}
FILES = {"files": [{"path": f"src/module_{number}.py"} for number in range(8)]}


def reader(request):
    return Reply([("read_files", FILES)], output_tokens=600)


def tool(name, **fields):
    return {"name": name, "input_schema": {"type": "object"}, **fields}


def text(value, ttl=None):
    block = {"type": "text", "text": value}
    return {**block, "cache_control": {"type": "ephemeral", "ttl": ttl}} if ttl else block


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def effort(level):
    return {"role": "system", "content": [], "output_config": {"effort": level}}


def turn_after(message, result="contents"):
    results = [
        {"type": "tool_result", "tool_use_id": block.id, "content": result}
        for block in message.content
        if block.type == "tool_use"
    ]
    return [{"role": "assistant", "content": [b.to_dict() for b in message.content]}, user(*results)]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


class Api:
    def __init__(self, server, client):
        self.server = server
        self.client = client

    def body(self, **changes):
        return {"model": SONNET, "max_tokens": 4000, "messages": [user(text("Review."))], **changes}

    def create(self, **changes):
        return self.client.messages.create(**self.body(**changes))

    def open(self, **changes):
        return self.client.messages.stream(**self.body(**changes))

    def stream(self, **changes):
        with self.open(**changes) as stream:
            return stream.get_final_message()


@contextmanager
def serving(model=reader, **options):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC_")}
    with (
        patch.dict(os.environ, clean, clear=True),
        MessagesServer(model, **options) as server,
        anthropic.Anthropic(base_url=server.url, api_key=server.key, max_retries=0, timeout=30) as client,
    ):
        yield Api(server, client)
