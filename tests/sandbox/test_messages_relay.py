import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewbot.sandbox.messages import Relay
from reviewbot.sandbox.messages.__main__ import main
from reviewbot.sandbox.messages.relay import pending
from tests.sandbox.messages_client import eventually, serving, text, tool, turn_after, user

ANSWER = json.dumps({"tool_calls": [{"name": "read_files", "input": {"files": []}}]})
PATCHES = text("THE PATCHES", "5m")


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


def ask(api, *messages):
    return api.stream(system="THE RULES", tools=[tool("read_files")], messages=list(messages))


def converse(api):
    opening = user(PATCHES, text("First brief", "5m"))
    first = ask(api, opening)
    second = ask(api, opening, *turn_after(first, "THE FILE"))
    other = ask(api, user(PATCHES, text("Second brief")))
    return [[block.to_dict() for block in message.content] for message in (first, second, other)]


def test_each_thing_is_written_once_and_a_second_run_resumes(tmp_path, pool):
    with serving(Relay(tmp_path)) as api:
        run = pool.submit(converse, api)
        for name in ("0001", "0002", "0003"):
            assert eventually(lambda: pending(tmp_path)) == [tmp_path / f"{name}.request.md"]
            (tmp_path / f"{name}.answer.json").write_text(ANSWER)
        replies = run.result()
    first, second, other = (path.read_text() for path in sorted(tmp_path.glob("*.request.md")))
    shared = {f"shared/{path.name}": path.read_text() for path in (tmp_path / "shared").iterdir()}
    assert len(shared) == 2 and all(name in first and name in other for name in shared)
    assert all(part in "".join(shared.values()) for part in ("read_files", "THE RULES", "THE PATCHES"))
    assert all(part in first for part in ("First brief", "effort high", "0001.answer.json"))
    assert "THE PATCHES" not in first + second + other
    assert "0001.request.md" in second and "THE FILE" in second and "First brief" not in second

    with serving(Relay(tmp_path)) as api:
        assert converse(api) == replies
    assert len(list(tmp_path.glob("*.request.md"))) == 3


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        (ANSWER[:20], "Invalid JSON"),
        ("{}", "neither"),
        (ANSWER.replace("read_", "eat_"), "no tool eat_files"),
    ],
)
def test_a_bad_answer_is_explained_and_can_be_mended(tmp_path, pool, bad, complaint):
    answer, error = tmp_path / "0001.answer.json", tmp_path / "0001.error.txt"
    with serving(Relay(tmp_path)) as api:
        reply = pool.submit(ask, api, user(text("Brief")))
        answer.write_text(bad)
        os.utime(answer, (1, 1))  # long settled, so not half written
        eventually(error.exists)
        assert complaint in error.read_text()
        assert pending(tmp_path) == [tmp_path / "0001.request.md"]
        answer.write_text(ANSWER)
        assert reply.result().content[-1].name == "read_files"
    assert not error.exists() and not pending(tmp_path)


def test_the_relay_pings_and_stops_waiting_when_the_client_leaves(tmp_path):
    with serving(Relay(tmp_path)) as api:
        with api.client.messages.with_streaming_response.create(**api.body(stream=True)) as response:
            assert "event: ping" in response.iter_lines()
        assert eventually(lambda: api.server.calls[0].hung_up)


def test_the_pending_command_searches_subfolders_until_finished(tmp_path, capsys):
    request = tmp_path / "case" / "0001.request.md"
    request.parent.mkdir()
    main(["pending", str(tmp_path)])
    for path in (request, tmp_path / "finished"):
        path.touch()
        main(["pending", str(tmp_path), "--wait", "30"])
    assert capsys.readouterr().out.splitlines() == ["nothing pending", str(request), "finished"]
