"""On a public project, money is spent on a stranger's change only when a writer asks."""

import pytest

from reviewbot.core.inbox_events import RefreshEvent, RerunEvent
from reviewbot.intake.sweep import sweep
from reviewbot.sandbox.gitlab import REPORTER
from reviewbot.store import events
from tests.support.gates import gate, shown, with_pipeline
from tests.support.talk import BUG, merge_request_with_people
from tests.support.world import ref_of, submit

pytestmark = pytest.mark.both_forges


def from_outside(world, mr, *, name="sam", bot=False, fork=True):
    """Takes the place of `mr`."""
    project = mr.project
    mr.close()
    project.public = True
    author = world.forge.add_user(name, bot=bot)
    source = project.fork("sam/shop") if fork else None
    return project.open_merge_request("feature", author=author, source_project=source)


@pytest.fixture
def talk(world, talking):
    talk = talking()
    talk.mr = from_outside(world, talk.mr)
    return talk


def notices(mr):
    return [note for note in mr.bot_notes if "no write access" in note.body]


def send(talk, event):
    events.add(talk.service.db, ref_of(talk.mr), event)
    talk.service.wake()
    talk.service.settle()


def request_review(talk, name):
    user = talk.world.forge.site.user(name)
    talk.service.tell(talk.mr, actor=name, actor_id=user.id, asked=["reviewbot"], code_changed=False)
    talk.service.settle()


def test_nothing_that_a_stranger_does_reaches_a_model(world, talk):
    mr = talk.open().mr
    talk.push()
    talk.say("sam", "@reviewbot review")
    talk.say("sam", "@reviewbot what do you think?")
    request_review(talk, "sam")
    request_review(talk, "rita")
    send(talk, RerunEvent(head=mr.head, actor="sam", actor_id=mr.author.id))
    sweep(talk.service.services, 0)
    talk.service.wake()
    talk.service.settle()

    assert (talk.service.jobs, world.api.calls) == ([], [])
    [notice] = notices(mr)
    assert "`@reviewbot review`" in notice.body


def test_each_push_needs_asking_again_and_withdraws_the_approval(world, talk):
    world.script.findings = []
    mr = talk.open().mr
    talk.say("dev", "@reviewbot review")
    assert mr.approvals == ["reviewbot"]

    talk.push()
    assert (len(talk.service.jobs), mr.approvals) == (1, [])
    request_review(talk, "dev")
    assert (len(talk.service.jobs), mr.approvals) == (2, ["reviewbot"])


def test_a_push_that_overtakes_a_review_does_not_inherit_the_request(world, talk):
    def push(_):
        world.script.answers.clear()
        talk.mr.push({"more.py": "more = 1\n"})
        talk.service.tell(talk.mr, actor="sam")
        return submit()

    world.script.answers["generalist"] = world.script.answers["code_quality"] = push
    talk.say("dev", "@reviewbot review")
    assert [job.state for job in talk.service.jobs] == ["cancelled"]


def test_only_a_writer_gets_a_reply_and_the_author_cannot_clear_a_critical(world, talk):
    mr = talk.mr
    talk.say("dev", "@reviewbot review")
    talk.responder_says("hold", "It can be zero.")
    [thread] = mr.threads
    talk.say("sam", "That cannot be zero.", thread)
    mr.resolve("sam", thread)
    send(talk, RefreshEvent(actor="sam"))
    assert (len(talk.service.jobs), mr.approvals) == (1, [])

    assert talk.say("dev", "Can it be zero?", thread) == ["It can be zero."]


@pytest.mark.only_on("github", reason="A bot on GitLab has a role, as people do.")
@pytest.mark.parametrize(
    ("bot", "fork", "reviewed"), [(True, False, True), (True, True, False), (False, False, False)]
)
def test_a_branch_of_the_project_itself_vouches_only_for_a_bot(world, talking, bot, fork, reviewed):
    talk = talking()
    talk.mr = from_outside(world, talk.mr, name="update-bot", bot=bot, fork=fork)
    talk.service.tell(talk.mr)
    talk.service.settle()
    assert len(talk.service.jobs) == reviewed


def test_a_private_project_has_no_strangers(talk):
    talk.mr.project.public = False
    talk.mr.project.add_member("sam", REPORTER)
    assert len(talk.open().service.jobs) == 1


def test_the_gate_says_who_can_ask(world, talking):
    talk = talking(REVIEWBOT_GATE="true")
    talk.mr = with_pipeline(from_outside(world, talk.mr, fork=False))
    state, text = shown(talk.open().mr)
    assert (state, "a writer must ask" in text) == ("pending", True)

    world.script.findings = []
    talk.say("dev", "@reviewbot review")
    assert gate(talk.mr) == "pass"


def test_a_bulk_review_leaves_it_out_and_its_address_does_not(world, talk):
    talk.say("dev", "@reviewbot review")
    ran = world.cli("rereview", "--project", talk.mr.project.path, "--yes")
    assert ("no write access" in ran.out, len(talk.service.jobs)) == (True, 1)

    world.cli("rereview", talk.mr.url)
    assert len(talk.service.jobs) == 2


def test_a_person_who_runs_the_command_has_asked(world):
    mr = from_outside(world, merge_request_with_people(world))
    assert world.review(mr).json["verdict"] == "significant_concerns"


@pytest.mark.only_on("gitlab", reason="It uses GitLab CI's variables.")
@pytest.mark.parametrize("by_address", [False, True])
def test_in_ci_a_writer_must_have_started_the_job(world, by_address):
    mr = from_outside(world, merge_request_with_people(world))
    world.script.findings = []
    world.set(REVIEWBOT_APPROVE="true")

    def job(user, **more):
        world.set(**mr.ci_job().variables() | more, GITLAB_USER_ID=world.forge.site.user(user).id)
        return world.cli("review", *[mr.url] * by_address).status

    assert (job("sam"), job("mia", CI_PIPELINE_SOURCE="trigger"), world.api.calls) == (3, 3, [])
    assert (job("mia"), mr.approvals) == (0, ["reviewbot"])
    mr.push({"app.py": f"{BUG}\nmore = 1\n"})
    assert (job("sam"), mr.approvals, len(notices(mr))) == (3, [], 1)
