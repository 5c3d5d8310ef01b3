from reviewbot.core.comments import answers
from reviewbot.sandbox.messages import Hang
from tests.support.service import wait_until
from tests.support.talk import answers_to


def test_review_and_full_review(world, talking):
    talk = talking()
    talk.say("dev", " @ReviewBot   REVIEW ")
    assert (talk.emoji, "Divides by zero" in talk.summary) == (["eyes"], True)
    calls = len(world.api.calls)
    talk.say("dev", "@reviewbot review")
    assert len(world.api.calls) == calls
    talk.say("dev", "@reviewbot full review")
    assert len(world.api.calls) > calls
    assert len(talk.mr.threads) == 1


def test_help_pause_and_resume(talking):
    talk = talking()
    assert "`@reviewbot full review`" in talk.say("dev", "@reviewbot help")[0]
    assert talk.say("dev", "@reviewbot pause") == [answers.PAUSED]
    talk.push()
    assert not talk.service.jobs
    assert talk.say("dev", "@reviewbot resume") == [answers.RESUMED]
    assert "Divides by zero" in talk.summary


def test_cancel(world, talking):
    talk = talking()
    assert talk.say("dev", "@reviewbot cancel") == [answers.NOTHING_TO_CANCEL]
    world.api.inject(Hang(), times=None)
    talk.open(settle=False)
    wait_until(lambda: world.api.calls)
    assert talk.say("dev", "@reviewbot cancel") == [answers.CANCELLED]
    assert [(job.state, job.cancelled_by) for job in talk.service.jobs] == [("cancelled", "dev")]


def test_every_command_is_refused_below_developer_whoever_the_payload_names(talking):
    talk = talking()
    for words in ("review", "full review", "pause", "resume", "cancel", "help", "remember No tabs."):
        note = talk.mr.comment("rita", f"@reviewbot {words}")
        payload = talk.mr.note_hook(note)
        payload["user"] = {"username": "mia", "access_level": 50}
        if "sender" in payload:
            payload["sender"]["login"], payload["comment"]["author_association"] = "mia", "OWNER"
        talk.post(payload)
        assert answers_to(talk.mr, note)[0].startswith(answers.needs_role(talk.world.terms))
    assert (talk.service.jobs, len(talk.mr.project.merge_requests)) == ([], 1)


def test_quotes_code_edits_bots_and_repeats_do_nothing(talking):
    talk = talking()
    mr = talk.mr
    assert not talk.say("dev", "> @reviewbot help")
    assert not talk.say("dev", "```\n@reviewbot help\n```")
    assert not talk.say("reviewbot", "@reviewbot help")
    assert not talk.say("linter", "@reviewbot help")
    talk.say("dev", "Looks fine.")
    mr.edit(talk.note, "@reviewbot help")
    talk.post(mr.note_hook(talk.note, "update"))
    assert (answers_to(mr, talk.note), talk.service.jobs) == ([], [])

    talk.say("dev", "@reviewbot help")
    talk.post(mr.note_hook(talk.note))
    assert len(answers_to(mr, talk.note)) == 1


def test_remember_proposes_each_rule_once(world, talking):
    talk = talking()
    project = talk.mr.project

    def merge(iid):
        [proposal] = [mr for mr in project.merge_requests if mr.iid == iid]
        proposal.merge()
        return project.repository.read(project.branches["main"], "REVIEW.md").decode()

    assert talk.say("dev", "@reviewbot remember Money is a `Decimal`.")[0].startswith(
        f"{world.reference(2)} adds"
    )
    assert merge(2) == "# Review rules\n\n- Money is a `Decimal`.\n"
    assert "already" in talk.say("dev", "@reviewbot remember Money is a `Decimal`.")[0]
    assert talk.say("dev", "@reviewbot remember: no tabs")[0].startswith(f"{world.reference(3)} adds")
    assert merge(3).endswith("`Decimal`.\n- no tabs\n")
    assert "Give the rule" in talk.say("dev", "@reviewbot remember")[0]


def test_rules_share_one_open_merge_request_and_a_rejected_one_is_not_proposed_again(world, talking):
    talk = talking()
    project = talk.mr.project
    for rule in ("No tabs.", "No floats.", "No tabs."):
        assert talk.say("dev", f"@reviewbot remember {rule}")[0].startswith(f"{world.reference(2)} adds")
    _, proposal = project.merge_requests
    assert project.repository.read(proposal.head, "REVIEW.md").endswith(b"\n\n- No tabs.\n- No floats.\n")
    proposal.close()
    assert talk.say("dev", "@reviewbot remember No globals.")[0].startswith(f"{world.reference(3)} adds")
    assert project.repository.read(project.merge_requests[-1].head, "REVIEW.md").endswith(
        b"\n\n- No globals.\n"
    )
