"""Code goes only to the providers that the operator chose."""

import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from reviewbot.sandbox.messages import (
    ConnectionCut,
    EndsEarly,
    MaxTokens,
    Prose,
    Refusal,
    Reply,
    Status,
    StreamError,
)
from reviewbot.sandbox.messages.clouds import BedrockServer
from reviewbot.store.schema import Call
from tests.support.providers import OPUS, OURS, SONNET
from tests.support.world import finding, numbered_lines, role_of, submit

pytestmark = pytest.mark.either_forge
BUG = finding("src/app.py", 2, "value_2 = 2")
READ = Reply(tool_calls=[("read_files", {"files": [{"path": "README.md"}]})])


def change(world, lines=3, files=None):
    return world.merge_request(
        {"src/app.py": numbered_lines(lines)}, {"README.md": "A shop.\n", **(files or {})}
    )


def falls_back(world, model, to):
    world.set(REVIEWBOT_MODELS=json.dumps({model: {"fallback": to}}), REVIEWBOT_RETRIES=0)


@pytest.mark.parametrize("fault", [None, 404])
def test_one_named_model_keeps_the_coordinator_and_fallbacks_with_its_provider(world, ours, fault):
    world.set(REVIEWBOT_MODEL=OURS, ANTHROPIC_API_KEY=None)
    world.script.findings = [BUG]
    if fault:
        ours.inject(fault, None, lambda request: request.model == SONNET)

    ran = world.review(change(world))

    assert len(ran.json["findings"]) == 1
    assert "coordinator" in {role_of(call.request) for call in ours.calls}
    assert not world.api.calls
    shown = world.cli("config", "show", "--format", "json").json
    assert shown["reviewers.coordinator.model"]["value"] == OURS


def test_on_bedrock_the_coordinator_and_fallbacks_keep_the_profile(world):
    world.script.findings = [BUG]
    with BedrockServer(world.script) as bedrock:
        world.set(**bedrock.environment, REVIEWBOT_MODEL=bedrock.model_name, ANTHROPIC_API_KEY=None)
        bedrock.inject(404, 1, lambda request: role_of(request) == "generalist")

        assert len(world.review(change(world)).json["findings"]) == 1

    with world.db.read() as session:
        models = set(session.scalars(select(Call.model)))
    assert models == {bedrock.model_name, f"bedrock/global.anthropic.{SONNET}"}
    assert not world.api.calls


def test_a_reply_stays_with_the_named_model(world, ours, talking):
    talk = talking(REVIEWBOT_MODEL=OURS, ANTHROPIC_API_KEY=None).open()
    talk.responder_says("hold", "The count can be zero.")
    [thread] = [note.discussion for note in talk.mr.bot_notes if note.position]

    assert talk.say("dev", "Why is that?", thread) == ["The count can be zero."]
    assert not world.api.calls


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".reviewbot.toml", f'model = "{OPUS}"'),
        (".reviewbot.toml", f'reviewers.coordinator.model = "anthropic/{OPUS}"'),
        ("src/.reviewbot.toml", f'reviewers.generalist.model = "{OPUS}"'),
        (
            "src/.reviewbot.toml",
            f'extra_reviewers.own = {{prompt = "own.md", paths = ["**"], model = "{OPUS}"}}',
        ),
    ],
)
def test_a_repository_cannot_name_a_provider_of_its_own(world, ours, path, text):
    world.set(REVIEWBOT_MODEL=OURS)
    world.script.findings = [BUG]

    ran = world.review(change(world, files={path: text, "src/own.md": "Look at names."}))

    assert not world.api.calls
    assert len(ran.json["findings"]) == 1
    assert any("was ignored" in notice and OPUS in notice for notice in ran.json["notices"])


def test_a_repository_may_choose_among_the_models_of_the_operators_provider(world, ours):
    world.set(REVIEWBOT_MODEL=OURS)

    ran = world.review(change(world, files={".reviewbot.toml": f'model = "ours/{OPUS}"'}))

    assert {call.request.model for call in ours.calls} == {OPUS}
    assert not ran.json["notices"]


def test_a_fallback_that_the_operator_named_starts_afresh_at_its_provider(world, ours):
    world.set(REVIEWBOT_MODEL=OURS)
    falls_back(world, OURS, f"anthropic/{SONNET}")
    world.script.answers["generalist"] = lambda request: submit() if request.tool_results else READ
    ours.inject(529, None, lambda request: request.tool_results)

    assert world.review(change(world)).json["verdict"] == "approved"

    assert [bool(call.request.tool_results) for call in world.api.calls] == [False, True]


def test_a_pin_that_leaves_no_model_says_so_and_never_approves(world, ours, pin):
    pin("ours")
    world.set(ANTHROPIC_API_KEY=None)

    ran = world.review(change(world, 400))

    assert ran.json["verdict"] == "no_verdict"
    assert f"pins acme/shop1 to ours, and {SONNET} runs on anthropic" in ran.out
    assert not world.api.calls + ours.calls


def test_the_service_does_not_hold_a_job_whose_pin_leaves_no_model(world, ours, pin, start):
    pin("ours")
    service = start()
    mr = change(world)
    service.tell(mr)
    service.settle()

    assert [job.verdict for job in service.jobs] == ["no_verdict"]
    assert "pins" in mr.bot_notes[0].body
    assert not world.api.calls


def test_a_pin_added_in_the_middle_of_a_run_holds_from_the_next_call(world, ours, pin, lead_alone):
    falls_back(world, SONNET, OURS)

    def read_once(request):
        pin("ours")
        return submit() if request.tool_results else READ

    world.script.answers["generalist"] = read_once

    assert world.review(change(world)).json["verdict"] == "approved"
    assert len(world.api.calls) == 1
    assert ours.calls


def test_a_pinned_project_is_left_out_of_a_shadow_elsewhere(world, ours, pin, start):
    pin("ours")
    assert (
        world.cli("experiment", "start", "trial", "--shadow", f"model={OPUS}", "--project", "acme").status
        == 0
    )
    service = start(REVIEWBOT_MODEL=OURS)
    service.tell(change(world))
    service.settle()

    assert [job.verdict for job in service.jobs] == ["approved"]
    assert not world.api.calls


@pytest.mark.parametrize("status", [307, 308])
def test_a_redirect_does_not_take_the_code_to_another_server(world, ours, status):
    world.set(REVIEWBOT_MODEL=OURS)
    ours.inject(Status(status, headers={"location": f"{world.api.url}/v1/messages"}), None)

    assert world.review(change(world)).status != 0
    assert ours.calls
    assert not world.api.calls


def test_a_key_and_headers_go_only_to_their_own_server(world, ours):
    entry = {"kind": "anthropic", "base_url": ours.url, "key": ours.key, "headers": {"X-Ours": "our-header"}}
    world.set(
        REVIEWBOT_PROVIDERS=json.dumps({"ours": entry}),
        REVIEWBOT_MODEL=OURS,
        REVIEWBOT_REVIEWERS__COORDINATOR__MODEL=OPUS,
        ANTHROPIC_CUSTOM_HEADERS="X-Gateway: gateway-header",
        ANTHROPIC_AUTH_TOKEN="gateway-token",
    )
    world.script.findings = [BUG]
    world.review(change(world))

    at_ours, at_anthropic = (str([call.request.headers for call in api.calls]) for api in (ours, world.api))
    for secret in (ours.key, "our-header"):
        assert secret in at_ours and secret not in at_anthropic
    for secret in (world.api.key, "gateway-header"):
        assert secret in at_anthropic and secret not in at_ours
    assert "gateway-token" not in at_ours


FAULTS = [
    *map(Status, (400, 401, 404, 429, 500, 529)),
    *(ConnectionCut(), EndsEarly(), MaxTokens(), Prose(), Refusal(), StreamError()),
]
MODELS = st.sampled_from([OURS, f"ours/{OPUS}", SONNET, f"anthropic/{OPUS}"])
KEYS = st.sampled_from(["model", *(f"reviewers.{name}.model" for name in ("security", "coordinator"))])
CHOICES = st.dictionaries(KEYS, MODELS, max_size=2)
NOTHING = {
    "operator": {},
    "root": {},
    "folder": {},
    "fleet": {},
    "arm": None,
    "fault": Status(529),
    "times": 0,
}


def toml_of(choices, table=""):
    return "".join(f'{table}{key} = "{model}"\n' for key, model in choices.items())


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    model=MODELS,
    operator=CHOICES,
    root=CHOICES,
    folder=CHOICES,
    fleet=CHOICES,
    arm=st.none() | MODELS,
    fault=st.sampled_from(FAULTS),
    times=st.sampled_from([0, 2, None]),
)
@example(**NOTHING, model=OURS)
@example(**NOTHING | {"times": None}, model=OURS)
@example(**NOTHING, model=f"anthropic/{OPUS}")
def test_a_pinned_project_reaches_no_other_provider_under_any_settings_and_fault(
    world, ours, pin, tmp_path_factory, model, operator, root, folder, fleet, arm, fault, times
):
    world.set(REVIEWBOT_DATA_DIR=tmp_path_factory.mktemp("data"), REVIEWBOT_MODEL=model)
    # Each fallback that crosses providers is one that the operator named.
    crossing = {OURS: {"fallback": f"anthropic/{OPUS}"}, SONNET: {"fallback": f"ours/{OPUS}"}}
    world.set(REVIEWBOT_MODELS=json.dumps(crossing), REVIEWBOT_RETRIES=0)
    pin("ours", more=toml_of(operator, "settings."))
    for key, value in fleet.items():
        assert world.cli("config", "set", key, value).status == 0
    if arm:
        world.cli("experiment", "start", "trial", "--reviewer", "code_quality", "--arm", f"new:model={arm}")
    ours.clear_faults()
    if times != 0:
        ours.inject(fault, times)
    world.script.findings = [BUG]
    mr = change(world, 400, {".reviewbot.toml": toml_of(root), "src/.reviewbot.toml": toml_of(folder)})
    before = len(ours.calls)

    ran = world.review(mr)

    assert not world.api.calls
    if times is None or len(ours.calls) == before:
        assert ran.status != 0
        assert not mr.approvals
    if times == 0 and model == OURS:
        assert len(ran.json["findings"]) == 1
