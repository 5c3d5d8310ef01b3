"""No approval follows findings that were lost, or a prompt that the server cut in silence."""

import json
from dataclasses import replace

import pytest

from reviewbot.sandbox.messages import Reply, Status, Usage
from reviewbot.sandbox.messages.prompt import Prompt
from reviewbot.sandbox.openai.chat_server import ChatServer
from reviewbot.sandbox.openai.responses_server import ResponsesServer
from tests.support.providers import OURS
from tests.support.world import finding, numbered_lines, role_of, rule, submit, wake

CRITICAL = finding("app.py", 2, "value_2 = 2", "critical")
READ = Reply(tool_calls=[("read_files", {"files": [{"path": "app.py"}]})])
INVALID = submit({**CRITICAL, "line": "two"})
MISNAMED = Reply(tool_calls=[("submit_finding", {"findings": [CRITICAL]}), *submit().tool_calls])


def verdict(world, lines=200):
    return world.review(world.merge_request({"app.py": numbered_lines(lines)})).json["verdict"]


@pytest.fixture
def unnamed_ollama(world):
    with ChatServer(world.script, acts_as="ollama") as server:
        server.dialect = replace(server.dialect, fingerprint=None)
        world.set(**server.environment, REVIEWBOT_MODEL=server.model_name)
        yield server


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        (INVALID, submit(), "no_verdict"),
        (MISNAMED, submit(), "no_verdict"),
        (MISNAMED, MISNAMED, "no_verdict"),
        (Reply(tool_calls=[("report", CRITICAL)]), submit(), "no_verdict"),
        (Reply(tool_calls=[("shell", {"command": "ls"}), *submit().tool_calls]), submit(), "approved"),
    ],
)
def test_findings_that_were_rejected_cannot_be_dropped(world, unnamed_ollama, first, then, expected):
    def answer(request):
        return then if request.tool_results else first

    world.script.answers = {"generalist": answer, "code_quality": answer}

    assert verdict(world, 5) == expected


def test_a_cut_is_noticed_in_the_messages_format(world, ours, monkeypatch):
    world.set(REVIEWBOT_MODEL=OURS)
    read = ours._cache.read
    monkeypatch.setattr(ours._cache, "read", lambda *arguments: (Usage(100), read(*arguments)[1]))

    assert verdict(world) == "no_verdict"
    assert ours.calls[-1].usage.input_tokens == 100


def test_a_cut_is_noticed_in_the_responses_format(world):
    with ResponsesServer(world.script) as server:
        world.set(**server.environment, REVIEWBOT_MODEL=server.model_name)
        accept = server.accept
        server.accept = lambda call, sent: replace(accept(call, sent), usage=Usage(100))

        assert verdict(world) == "no_verdict"
        assert server.calls[-1].usage.input_tokens == 100


@pytest.mark.parametrize(("lines", "window"), [(200, 4_800), (5, 2_900)])
def test_a_small_window_that_cannot_be_read_gives_no_verdict(world, unnamed_ollama, lines, window):
    unnamed_ollama.window = window

    assert verdict(world, lines) == "no_verdict"


def count_with(server, count, roles=("generalist", "other")):
    """For these roles, `count` turns the stand-in's own number of tokens into the one that it reports."""
    accept = server.accept

    def recounted(call, sent):
        if role_of(call.request) not in roles:
            return accept(call, sent)
        return replace(accept(call, sent), usage=Usage(int(count(Prompt(call.request, server._spec).tokens))))

    server.accept = recounted


def is_proof(request):
    return not request.tools


def proofs(server):
    return [call for call in server.calls if is_proof(call.request)]


CUTS = {
    "to the window": lambda tokens, window: window,
    "to half of it": lambda tokens, window: window // 2,
    # The count still grows with the prompt.
    "by blocks": lambda tokens, window: window // 2 + tokens % (window // 2),
}


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize(("sparseness", "kept"), [(1, 0.5), (1, 0.6), (1, 0.8), (1.3, 0.98)])
def test_a_prompt_read_in_part_gives_no_verdict(world, unnamed_ollama, cut, sparseness, kept):
    windows = []

    def count(tokens):
        tokens /= sparseness
        windows.append(int(tokens * kept))
        return CUTS[cut](tokens, windows[0]) if tokens > windows[0] else tokens

    count_with(unnamed_ollama, count)

    assert verdict(world, 5) == "no_verdict"


def test_a_cut_that_leaves_a_high_count_gives_no_verdict(world, unnamed_ollama):
    windows = []

    def count(tokens):
        windows.append(int(tokens * 0.95))
        return min(tokens, windows[0])

    count_with(unnamed_ollama, count)

    assert verdict(world, 5) == "no_verdict"


def test_a_count_from_before_the_cut_gives_no_verdict(world, unnamed_ollama):
    unnamed_ollama.flaws.counts_before_cut = True
    unnamed_ollama.window = 2_900

    assert verdict(world, 5) == "no_verdict"


def test_a_coordinator_whose_prompt_may_have_been_cut_drops_nothing(world, unnamed_ollama):
    unnamed_ollama.inject(Status(413), None, is_proof)
    world.script.findings = [CRITICAL]
    world.script.answers["coordinator"] = rule({"finding": 1, "ruling": "drop"})

    assert len(world.review(world.merge_request({"app.py": numbered_lines(5)})).json["findings"]) == 1


def test_a_server_that_neither_counts_nor_refuses_keeps_its_findings_but_cannot_approve(
    world, unnamed_ollama
):
    unnamed_ollama.flaws.no_usage = True
    unnamed_ollama.window = 10
    world.script.findings = [finding("app.py", 2, "value_2 = 2")]

    ran = world.review(world.merge_request({"app.py": numbered_lines(5)}))

    assert (ran.json["verdict"], len(ran.json["findings"])) == ("no_verdict", 1)
    assert "have it report usage" in ran.out


def test_a_server_that_does_not_count_approves_once_it_has_refused_a_long_prompt(world):
    with ChatServer(world.script, acts_as="llama.cpp", window=64_000) as server:
        server.flaws.no_usage = True
        world.set(**server.environment, REVIEWBOT_MODEL=server.model_name)

        assert verdict(world) == "approved"
        assert [call.status for call in proofs(server)] == [400]


@pytest.mark.parametrize("chars_per_token", [2.5, 4.4])
def test_an_honest_count_approves_after_a_proof(world, unnamed_ollama, chars_per_token):
    count_with(unnamed_ollama, lambda tokens: tokens * 2.5 / chars_per_token)
    world.script.answers["generalist"] = lambda request: submit() if request.turn else READ

    ran = world.review(world.merge_request({"app.py": numbered_lines(5)}))

    assert ran.json["verdict"] == "approved"
    # The router's shorter prompt may have had one of its own.
    assert len(proofs(unnamed_ollama)) in (1, 2)
    assert ran.json["cost_usd"] == pytest.approx(unnamed_ollama.bill)


def test_reviewers_share_a_proof_and_a_passing_fault_does_not_spoil_it(world, unnamed_ollama):
    roles = ("generalist", "code_quality", "security", "other")
    world.script.answers["router"] = wake("security")
    count_with(unnamed_ollama, lambda tokens: tokens * 2.5 / 3.5, roles)
    unnamed_ollama.inject(Status(500), when=is_proof)

    assert verdict(world) == "approved"
    assert [call.status for call in proofs(unnamed_ollama)] in ([500, 200], [500, 200, 200])
    assert len({role_of(call.request) for call in unnamed_ollama.calls}.intersection(roles)) > 2


def test_a_proof_that_fails_gives_no_verdict(world, unnamed_ollama):
    count_with(unnamed_ollama, lambda tokens: tokens * 2.5 / 3.5)
    unnamed_ollama.inject(Status(413), None, is_proof)

    assert verdict(world, 5) == "no_verdict"


@pytest.mark.parametrize(("lost", "expected"), [((CRITICAL,), "no_verdict"), ((), "approved")])
@pytest.mark.parametrize("calls", [[], submit().tool_calls])
def test_findings_in_a_discarded_reply_cannot_be_dropped(world, unnamed_ollama, calls, lost, expected):
    unparsed = {"name": "submit_findings", "arguments": {"findings": lost}}
    replies = iter([Reply(calls, text=f"<tool_call>{json.dumps(unparsed)}</tool_call>")])
    world.script.answers = dict.fromkeys(("generalist", "code_quality"), lambda _: next(replies, submit()))

    assert verdict(world, 5) == expected


def test_the_window_of_a_compatible_server_is_never_guessed(world, unnamed_ollama):
    providers = json.loads(unnamed_ollama.environment["REVIEWBOT_PROVIDERS"])
    for provider in providers.values():
        del provider["context_tokens"]
    world.set(REVIEWBOT_PROVIDERS=json.dumps(providers))

    ran = world.review(world.merge_request({"app.py": numbered_lines(5)}))

    assert (ran.status, unnamed_ollama.calls) == (2, [])
    assert "`context_tokens`" in ran.out + ran.err
