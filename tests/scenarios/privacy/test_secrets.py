import logging
import subprocess

from reviewbot.core.masking.secrets import MASK
from reviewbot.sandbox.forge.routing import reply
from reviewbot.sandbox.messages import Reply, Status
from tests.scenarios.privacy.test_trust import TOKEN, sent, stored
from tests.support.world import finding, submit


def everywhere(world, mr, ran, caplog):
    notes = (note.body for note in mr.bot_notes)
    return "\n".join((sent(world), stored(), ran.out, ran.err, caplog.text, *notes))


def test_a_credential_that_a_model_writes_is_neither_stored_nor_sent_again(world, caplog):
    caplog.set_level(logging.INFO)
    excerpt = {"path": TOKEN, "first_line": 1, "last_line": 1}
    replies = iter(
        [
            Reply([("read_files", {"files": [excerpt]})], text=f"I know {TOKEN}", output_tokens=900),
            submit(finding("app.py", 1, "x = 1", "critical", f"Use {TOKEN}"), summary=f"Uses {TOKEN}"),
        ]
    )
    world.script.answers["generalist"] = lambda _: next(replies)
    mr = world.merge_request({"app.py": "x = 1\n"})
    ran = world.review(mr)
    assert len(mr.threads) == 1
    assert f"I know {MASK}" in sent(world)
    assert {call.status for call in world.api.calls} == {200}
    assert TOKEN not in everywhere(world, mr, ran, caplog)


def test_secrets_that_the_models_api_echoes_in_an_error_go_nowhere(world, caplog):
    caplog.set_level(logging.INFO)
    secrets = (world.api.key, world.forge.token, TOKEN)
    world.api.inject(Status(400, message=f"Echo {' '.join(secrets)}"), times=None)
    mr = world.merge_request({"app.py": "x = 1\n"})
    text = everywhere(world, mr, world.review(mr), caplog)
    assert f"Echo {MASK}" in text
    assert not [secret for secret in secrets if secret in text]


def test_a_token_that_the_forge_echoes_in_an_error_goes_nowhere(world, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    mr = world.merge_request({"app.py": "x = 1\n"})
    echo = reply({"message": f"Echo {world.forge.token}"}, 400)
    with monkeypatch.context() as patched:
        patched.setattr(world.forge, "fault_reply", lambda _: echo)
        world.fail("post summary", 400, times=None)
    text = everywhere(world, mr, world.review(mr), caplog)
    assert f"Echo {MASK}" in text
    assert world.forge.token not in text


def test_a_credential_in_a_broken_configuration_goes_nowhere(world, caplog):
    mr = world.merge_request(
        {"app.py": "x = 1\n"}, {".reviewbot.toml": f"instructions = {'a ' * 24}{TOKEN}\n"}
    )
    text = everywhere(world, mr, world.review(mr), caplog)
    assert "default settings" in text
    assert TOKEN[:12] not in text


def test_the_forges_token_is_in_no_argument_list(world, monkeypatch):
    commands, start = [], subprocess.Popen
    mr = world.merge_request({"a.py": "x = 1\n"})
    monkeypatch.setattr(
        subprocess, "Popen", lambda command, **options: commands.append(command) or start(command, **options)
    )

    assert world.review(mr).status == 0

    assert any("fetch" in command for command in commands)
    assert world.forge.token not in str(commands) and "Authorization" not in str(commands)
