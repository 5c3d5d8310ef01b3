import re

import pytest

from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.findings.finding import Finding, Statement
from reviewbot.core.verdict.rulings import apply_rulings, classify_findings
from reviewbot.jobs.rules.standards_folder import load_standards
from reviewbot.resources import root
from reviewbot.sandbox.messages import Reply
from tests.support.world import finding, numbered_lines, reviewing, role_of, rule, submit

pytestmark = pytest.mark.either_forge
RULES = "# Values\n\nA value MUST be named. {#named} It SHOULD be small {#small}.\n\nZero is exempt.\n"
CHANGE = {"src/a.py": numbered_lines(5), "other.txt": "value_2 = 2\n"}


def standard(name="values", status="enforced", paths="src/", body=RULES):
    return f"---\nid: {name}\nstatus: {status}\npaths: [{paths}]\n---\n{body}"


def breach(statement="values/named", severity="warning", path="src/a.py", **more):
    return finding(path, 2, "value_2 = 2", severity, standard=statement, **more)


def calls_of(world, role):
    return [call for call in world.api.calls if role_of(call.request) == role]


@pytest.fixture
def folder(world, tmp_path):
    folder = tmp_path / "standards"
    folder.mkdir()
    (folder / "values.md").write_text(standard())
    (folder / "advice.md").write_text(standard("advice", "approved"))
    world.set(REVIEWBOT_STANDARDS_DIR=folder, REVIEWBOT_STANDARDS_URL="https://docs.example/std")
    return folder


def test_with_sixty_standards_a_second_repository_reads_the_first_block_from_the_cache(world, folder):
    for number in range(58):
        body = "".join(f"- Part {number} MUST keep to rule {each} at all times.\n" for each in range(8))
        (folder / f"{number}.md").write_text(standard(f"rfc-{number}", paths="lib/", body=body))
    world.review(world.merge_request(CHANGE, {"AGENTS.md": "Use tabs.\n"}))
    first, before = reviewing(world.api)[0], len(reviewing(world.api))
    world.review(world.merge_request({"web/b.js": "let b;\n"}, {"REVIEW.md": "Be brief.\n"}))
    second = reviewing(world.api)[before]

    one, two = ((call.request.body["tools"], call.request.body["system"][0]) for call in (first, second))
    assert one == two and len(re.findall(r"(?m)^## .*; covers ", two[1]["text"])) == 60
    assert first.usage.cache_read_tokens == 0
    # The rest of what the first job wrote for an hour is its own guidance.
    assert first.usage.cache_write_1h_tokens - 25 < second.usage.cache_read_tokens > 5_000
    assert len(calls_of(world, "standards")) == 1


def test_a_broken_must_withholds_approval_whatever_the_models_and_the_repository_say(world, folder):
    config = 'min_severity = "critical"\n[reviewers.standards]\nenabled = false\n'
    mr = world.merge_request(CHANGE, {".reviewbot.toml": config})
    answers = iter(
        [Reply(tool_calls=[("read_standard", {"id": "values"})]), submit(breach(severity="suggestion"))]
    )
    world.script.answers["standards"] = lambda request: next(answers)
    world.script.answers["coordinator"] = rule({"finding": 1, "ruling": "keep", "severity": "suggestion"})

    result = world.review(mr).json

    [found], url = result["findings"], "https://docs.example/std/values.md#values"
    assert (result["tier"], result["verdict"], found["severity"]) == ("trivial", "minor_issues", "warning")
    assert (found["standard"]["id"], found["standard"]["url"]) == ("values/named", url)
    assert f"[`values/named`]({url}) (enforced): A value MUST be named." in str(mr.threads)
    asked, read = (call.request for call in calls_of(world, "standards"))
    assert "in scope: advice, values." in asked.brief
    assert "Zero is exempt" in str(read.messages) and "Zero is exempt" not in str(asked.body)
    assert "A value MUST be named." in calls_of(world, "coordinator")[0].request.text
    assert url in world.cli("review", mr.url).out


@pytest.mark.parametrize(
    ("statement", "path", "cites"),
    [
        ("values/small", "src/a.py", True),
        ("advice/named", "src/a.py", True),
        ("values/invented", "src/a.py", False),
        ("values/named", "other.txt", False),
    ],
)
def test_anything_else_is_a_suggestion(world, folder, statement, path, cites):
    world.script.answers["standards"] = submit(breach(statement, "critical", path))
    result = world.review(world.merge_request(CHANGE)).json
    [found] = result["findings"]
    assert (result["verdict"], found["severity"]) == ("approved_with_comments", "suggestion")
    assert bool(found["standard"]) == cites


def test_another_reviewers_citation_does_not_count(world, folder):
    world.script.findings = [breach()]
    result = world.review(world.merge_request(CHANGE)).json
    assert (result["verdict"], result["findings"][0]["standard"]) == ("approved_with_comments", None)


def test_the_coordinator_can_refute_a_breach(world, folder):
    world.script.answers["standards"], world.script.ruling = submit(breach()), "drop"
    assert world.review(world.merge_request(CHANGE)).json["verdict"] == "approved"


@pytest.mark.parametrize(("line", "title"), [(2, "A bug"), (2, "Other words"), (4, "Elsewhere")])
def test_a_merged_breach_passes_its_citation_on(world, folder, line, title):
    world.script.findings = [finding("src/a.py", line, f"value_{line} = {line}", title=title)]
    world.script.answers["standards"] = submit(breach())
    if title != "A bug":
        world.script.answers["coordinator"] = rule(
            {"finding": 1, "ruling": "keep", "severity": "suggestion"},
            {"finding": 2, "ruling": "duplicate", "duplicate_of": "1"},
        )
    result = world.review(world.merge_request(CHANGE)).json
    [found] = result["findings"]
    assert (found["reviewer"], found["severity"]) == ("generalist", "warning")
    assert (result["verdict"], found["standard"]["id"]) == ("minor_issues", "values/named")


@pytest.mark.parametrize(("severity", "status"), [("warning", "dismissed"), ("critical", "open")])
def test_an_earlier_finding_on_the_same_lines_does_not_swallow_a_breach(severity, status):
    old = Finding(key="k", severity=severity, status=status, title="A", path="a", line=1)
    must = Statement(id="a/b", level="MUST", enforced=True, text="It MUST.")
    new = old.changed(severity="warning", status="open", standard=must)
    [found], _ = apply_rulings(classify_findings([new], [old], []), [], ReviewConfig())
    assert (found.status, found.severity, found.standard, found.binding) == ("open", severity, must, True)


def test_without_standards_nothing_is_sent_about_them(world):
    world.review(world.merge_request(CHANGE))
    [call] = reviewing(world.api)
    assert "standard" not in str(call.request.body["tools"])


def test_statements_come_from_prose_and_keep_their_ids(tmp_path):
    def read(text):
        (tmp_path / "a.md").write_bytes(text.encode())
        [loaded] = load_standards(tmp_path, None)
        assert load_standards(tmp_path, None)[0] is loaded
        return {each.text: (each.id, each.level) for each in loaded.statements}

    blocks = [
        "Logs **MUST NOT** hold\nsecrets, e.g. Keys. They are read widely. Logs SHOULD NOT be long.",
        "A job SHALL:\n\n- start\n- stop",
        '```\nCode MUST not count.\n```\n\n> Quotes MUST not.\n\nNor `MUST`, nor "MUST NOT".',
    ]
    found = read(standard(body="\n\n".join([*blocks, "It MUST end. {#end}"])))
    assert {text: level for text, (_, level) in found.items()} == {
        "Logs MUST NOT hold secrets, e.g. Keys.": "MUST",
        "Logs SHOULD NOT be long.": "SHOULD",
        "A job SHALL: start; stop": "MUST",
        "It MUST end.": "MUST",
    }
    edited = standard(body="\n\n".join(["It MUST finish {#end}.", *reversed(blocks)]))
    again = read("\ufeff" + edited.replace("\n", "\r\n"))
    assert "It MUST finish." in again and set(again.values()) == set(found.values())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (RULES, "z.md, line 1: start with front matter"),
        (standard(), "z.md, line 2: values.md already has the id"),
        (standard("z", "enforce"), "z.md, line 3: status"),
        (standard("z", paths="*.py"), "z.md, line 4: the front matter is not YAML"),
        (standard("z", body="It must.\n"), "z.md, line 5: no sentence"),
        (standard("z", body="It MUST and SHOULD.\n"), "z.md, line 6: one sentence says both"),
        (standard("z", body="A MUST {#a}.\n\nB MUST {#a}.\n"), "z.md, line 8: another statement"),
        (standard("z", body="It MUST be café.\n"), "z.md, line 6: save it as UTF-8"),
        pytest.param("x" * 100_001, "z.md is over 100,000 bytes", id="large"),
    ],
)
def test_the_check_names_what_is_broken(world, folder, text, complaint):
    (folder / "z.md").write_text(text, "cp1252")
    ran = world.cli("standards", "check")
    assert ran.status == 2 and complaint in ran.err


def test_a_broken_folder_fails_the_review(world, folder):
    (folder / "z.md").write_text(RULES)
    ran = world.review(world.merge_request(CHANGE))
    assert (ran.status, world.api.calls) == (2, []) and "z.md, line 1" in ran.err


def test_the_examples_are_valid(world):
    ran = world.cli("standards", "check", root() / "docs/standards")
    assert ran.status == 0 and "2 standards with 5 statements, of which 2 can" in ran.out
