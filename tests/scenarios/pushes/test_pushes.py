"""What each kind of push sends to reviewers. Every job starts with an empty database and cache."""

import re
from dataclasses import dataclass

import pytest

from reviewbot.core import limits
from reviewbot.core.reviewers import LEADS
from reviewbot.sandbox.messages import Reply
from tests.support.world import finding, numbered_lines, role_of

BASE = numbered_lines(30)
GUARD = "check(user)\n"
FIRST = GUARD + BASE
SECRET = numbered_lines(8, "PRIVATE")


@dataclass
class Job:
    result: dict
    calls: list

    @property
    def team(self):
        return {role_of(request): request for request in self.calls if not request.is_warm_up}

    @property
    def text(self):
        return "\n".join(request.text for request in self.calls)

    @property
    def lines(self):
        """What the lead reviewer was sent."""
        return changed_lines("\n".join(self.team[name].text for name in LEADS if name in self.team))


def changed_lines(text):
    return set(re.findall(r"(?m)^\d+([+-].*)$", text))


def added(text):
    return {f"+{line}" for line in text.splitlines()}


@pytest.fixture
def review(world, tmp_path_factory):
    def run(mr, *options):
        folder = tmp_path_factory.mktemp("job")
        world.set(REVIEWBOT_DATA_DIR=folder / "data", REVIEWBOT_CACHE_DIR=folder / "cache")
        before = len(world.api.calls)
        result = world.review(mr, *options).json
        return Job(result, [call.request for call in world.api.calls[before:]])

    return run


@pytest.fixture
def mr(world, review):
    """Reviewed once, with over 100 notes around the bot's own."""
    mr = world.merge_request({"app.py": FIRST}, {"app.py": BASE, "lib.py": numbered_lines(9, "lib")})
    world.script.findings = [finding("app.py", 1, GUARD.strip())]
    for number in range(105):
        mr.comment(mr.author, f"Remark {number}")
    assert review(mr).lines == added(GUARD)
    mr.comment(mr.author, "One more")
    return mr


def fail(world, role):
    world.script.answers[role] = Reply(text="No tool call.")


def test_a_plain_push_sends_its_lines_the_other_names_and_the_open_findings(mr, review):
    mr.push({"new.py": "fresh = 1\n"})
    job = review(mr)
    assert job.lines == {"+fresh = 1"}
    assert "- app.py (modified, +1 -0)" in job.text
    assert "> A bug" in job.text
    assert len(mr.threads) == 1


def test_pushes_that_add_nothing_call_no_model(world, mr, review):
    def reworded():
        tree = world.project.repository.resolve(f"{mr.head}^{{tree}}")
        commit = world.project.repository.commit([mr.diff_refs["base_sha"]], {}, "Reworded", tree)
        world.project.set_branch("feature", commit)

    for number, push in enumerate((lambda: None, mr.rebase, mr.merge_target_in, mr.squash, reworded)):
        world.project.commit("main", {"app.py": BASE + f"upstream = {number}\n"})
        push()
        job = review(mr)
        assert job.calls == []
        assert [item["title"] for item in job.result["findings"]] == ["A bug"]
    assert len(mr.bot_notes) == 2


def test_a_force_push_sends_only_what_it_changed(world, mr, review):
    world.project.commit("main", {"lib.py": "upstream = 1\n"})
    world.project.set_branch("feature", world.project.commit("redo", {"app.py": FIRST + "late = 1\n"}))
    assert review(mr).lines == {"+late = 1"}


@pytest.mark.parametrize("way", ["rebase", "merge_target_in"])
def test_a_conflict_resolution_counts(world, mr, review, way):
    world.project.commit("main", {"app.py": "audit(user)\n" + BASE, "lib.py": "upstream = 1\n"})
    getattr(mr, way)({"app.py": "audit(nobody)\n" + BASE})
    lines = review(mr).lines
    assert {"+audit(nobody)", "-audit(user)", "-check(user)"} <= lines
    assert "+upstream = 1" not in lines


@pytest.mark.parametrize(("ours", "theirs"), [(None, "kept = 1\n"), ("kept = 1\n", None)])
def test_keeping_a_file_that_one_side_deleted_counts(world, review, ours, theirs):
    mr = world.merge_request({"lib.py": ours, "app.py": BASE}, {"lib.py": "old = 1\n"})
    review(mr)
    world.project.commit("main", {"lib.py": theirs})
    mr.rebase({"lib.py": "kept = 1\n"})
    assert review(mr).lines == {"+kept = 1"}


def test_taking_back_a_guard_counts(mr, review):
    mr.push({"app.py": BASE})
    assert review(mr).lines == {"-check(user)"}


def test_a_rename_sends_only_the_edited_lines(mr, review):
    mr.push({"app.py": None, "shop.py": FIRST + "late = 1\n"})
    job = review(mr)
    assert job.lines == {"+late = 1"}
    assert "### shop.py (renamed from app.py" in job.text


@pytest.mark.parametrize("cause", ["gone", "retargeted", "full"])
def test_everything_is_reviewed_again_and_no_thread_repeats(world, mr, review, cause):
    project, earlier = world.project, mr.head
    if cause == "gone":
        mr.squash()
        project.repository.run("gc", "--quiet", "--prune=now")
        assert project.find_commit(earlier) is None
    elif cause == "retargeted":
        project.set_branch("stable", "main")
        mr.retarget("stable")
    job = review(mr, *(["--full"] if cause == "full" else []))
    assert job.lines == added(GUARD)
    assert len(mr.threads) == len(job.result["findings"]) == 1


def test_the_tier_and_the_gates_go_by_what_is_new(world, review):
    mr = world.merge_request({"app.py": numbered_lines(120), "docs/use.md": "Use it.\n"})
    assert set(review(mr).team) == {"code_quality", "router", "documentation"}
    mr.push({"small.py": "small = 1\n"})
    job = review(mr)
    assert job.result["tier"] == "trivial"
    assert {role: request.effort for role, request in job.team.items()} == {
        "generalist": "high",
        "router": "low",
    }
    mr.push({"docs/use.md": "Use it well.\n"})
    assert review(mr).team["generalist"].effort == "low"
    mr.push({"more.py": numbered_lines(20, "more")})
    assert set(review(mr).team) == {"code_quality", "router"}
    mr.push({"auth/login.py": "allowed = True\n"})
    assert review(mr).result["tier"] == "full"


def test_a_specialist_that_a_later_push_wakes_is_sent_only_what_is_new(world, mr, review):
    world.script.wakes("security")
    mr.push({"small.py": "small = 1\n"})
    team = review(mr).team
    assert changed_lines(team["security"].text) == changed_lines(team["router"].text) == {"+small = 1"}


def test_what_a_failed_run_left_is_owed_until_it_is_read(world, mr, review):
    fail(world, "generalist")
    mr.push({"app.py": BASE})
    assert review(mr).result["verdict"] == "no_verdict"
    world.script.answers.clear()
    mr.push({"new.py": "fresh = 1\n"})
    assert review(mr).lines == {"-check(user)", "+fresh = 1"}
    assert review(mr).calls == []


def test_a_reviewer_that_failed_runs_again_with_no_push(world, review):
    mr = world.merge_request({"app.py": numbered_lines(120)})
    world.script.wakes("performance")
    fail(world, "performance")
    review(mr)
    world.script.answers.clear()
    job = review(mr)
    assert changed_lines(job.team["performance"].text) == added(numbered_lines(120))
    assert job.result["verdict"] == "approved"


def test_an_owed_rename_still_shows_the_loss_of_the_old_file(world, mr, review):
    fail(world, "generalist")
    mr.push({"lib.py": None, "moved.py": numbered_lines(9, "lib")})
    review(mr)
    world.script.answers.clear()
    mr.push({"moved.py": None})
    assert review(mr).lines == {f"-lib_{number} = {number}" for number in range(1, 10)}


def test_a_debt_follows_a_file_that_the_target_renames(world, mr, review):
    fail(world, "generalist")
    mr.push({"app.py": FIRST + "late = 1\n"})
    review(mr)
    world.script.answers.clear()
    world.project.commit("main", {"app.py": None, "shop.py": BASE})
    mr.rebase()
    assert review(mr).lines == {"+late = 1"}


def test_files_past_the_limit_are_owed(world, review, monkeypatch):
    monkeypatch.setattr(limits, "PATCH_BYTES", 1_000)
    one, two = numbered_lines(50, "one"), numbered_lines(60, "two")
    mr = world.merge_request({"one.py": one, "two.py": two})
    job = review(mr)
    assert (job.lines, job.result["verdict"]) == (added(one), "no_verdict")
    job = review(mr)
    assert (job.lines, job.result["verdict"]) == (added(two), "approved")
    assert review(mr).calls == []


@pytest.mark.parametrize("path", ["app.py", "new.py"])
def test_a_generated_marker_in_a_later_push_hides_nothing(mr, review, path):
    marked = "# @generated\n" + FIRST
    mr.push({"new.py": FIRST})
    review(mr)
    mr.push({path: marked})
    assert review(mr).lines == {"+# @generated"}
    mr.push({path: marked + "backdoor()\n"})
    assert review(mr).lines == {"+backdoor()"}


def test_new_rules_or_a_move_to_vendor_hide_nothing(world, review):
    mr = world.merge_request({"new.py": FIRST})
    review(mr)
    mr.push(
        {"new.py": None, "vendor/new.py": BASE, ".reviewbot.toml": 'exclude = ["*.py"]\n', "b.py": "b()\n"}
    )
    assert {"-check(user)", "+b()"} <= review(mr).lines


@pytest.mark.parametrize("in_base", [True, False])
def test_a_file_that_a_push_moves_out_of_a_waived_place_is_read_in_full(world, review, in_base):
    waived = {"vendor/new.py": BASE}
    before = {".reviewbot.toml": "exclude = ['vendor/']", **(waived if in_base else {})}
    mr = world.merge_request({"vendor/other.py": "other = 1\n", **waived}, before)
    assert review(mr).calls == []
    mr.push({"vendor/new.py": None, "new.py": BASE})
    assert review(mr).lines == added(BASE)


def test_a_push_that_moves_a_file_into_a_waived_place_shows_its_loss(world, review):
    mr = world.merge_request({"new.py": FIRST}, {".reviewbot.toml": "exclude = ['vendor/']"})
    review(mr)
    mr.push({"new.py": None, "vendor/new.py": FIRST})
    assert "-check(user)" in review(mr).lines


@pytest.mark.parametrize("in_base", [True, False])
def test_a_secret_stays_withheld_under_new_names(world, review, in_base):
    secret = {".env": SECRET}
    mr = world.merge_request({"app.py": BASE, **secret}, secret if in_base else None)
    review(mr)
    pushes = (
        {".env": None, "notes.txt": SECRET, "copy.txt": SECRET},
        {"notes.txt": None, "later.txt": SECRET + "PRIVATE_9 = 9\n"},
        {"later.txt": None, "copy.txt": None},
    )
    for number, files in enumerate(pushes):
        mr.push({**files, f"file{number}.py": f"step = {number}\n"})
        job = review(mr)
        assert job.lines == {f"+step = {number}"}
        assert "PRIVATE" not in job.text


def test_a_push_that_moves_a_folder_of_prose_sends_none_of_its_lines(world, review):
    pages = {f"src/doc/page{n}.md": numbered_lines(20, f"page{n}") for n in range(3)}
    mr = world.merge_request({"app.py": BASE}, pages)
    review(mr)
    mr.push(dict.fromkeys(pages) | {path.removeprefix("src/"): text for path, text in pages.items()})
    assert review(mr).lines == set()
