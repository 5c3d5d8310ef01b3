from concurrent.futures import ThreadPoolExecutor

from reviewbot.intake.admission import OUTAGE
from reviewbot.sandbox.messages import Hang, Status
from reviewbot.store.scheduling import breakers
from reviewbot.worker import scheduler
from tests.support.service import wait_until
from tests.support.world import finding, numbered_lines, reviewing

SMALL = {"app.py": numbered_lines(3)}
MAIN, FALLBACK = "claude-sonnet-5-5", "claude-sonnet-5"


def trip(db, model, cool_down):
    for _ in range(breakers.FAULTS_TO_OPEN):
        breakers.record_fault(db, model, cool_down)


def says_outage(mr):
    return any(OUTAGE in note.body for note in mr.bot_notes)


def test_one_caller_probes_after_the_cool_down(world):
    db = world.db
    trip(db, MAIN, 60)
    trip(db, FALLBACK, 0)
    with ThreadPoolExecutor(4) as pool:
        won = pool.map(lambda model: breakers.claim_probe(db, model, 60) and model, [MAIN, FALLBACK] * 4)
    assert list(filter(None, won)) == [FALLBACK]


def test_an_open_breaker_sends_runs_to_the_fallback(world, start):
    service = start()
    trip(service.db, MAIN, 60)
    service.tell(world.merge_request(SMALL))
    service.settle()
    assert [call.request.model for call in reviewing(world.api)] == [FALLBACK]


def test_new_jobs_are_held_during_an_outage(world, start, monkeypatch):
    monkeypatch.setattr(scheduler, "_RECHECK_SECONDS", 0.2)
    service, mr = start(), world.merge_request(SMALL)
    for model in (MAIN, FALLBACK):
        trip(service.db, model, 60)
    service.tell(mr)
    service.settle()
    assert says_outage(mr)
    assert not world.api.calls

    breakers.record_answer(service.db, MAIN)
    wait_until(lambda: service.jobs[0].verdict == "approved")


def test_a_run_sits_out_an_outage_whose_waits_outlast_the_cool_down(world, start):
    service = start(REVIEWBOT_COOL_DOWN_SECONDS=0.02, REVIEWBOT_RETRIES=1, REVIEWBOT_ATTEMPTS=3)
    mr = world.merge_request(SMALL)
    world.api.inject(Status(529, retry_after=0.05), times=30)
    service.tell(mr)
    service.settle()
    assert service.jobs[0].verdict == "approved"
    assert (len(mr.bot_notes), says_outage(mr)) == (1, False)


def test_a_run_waits_for_its_model_though_the_key_lacks_the_fallback(world, start):
    service, mr = start(REVIEWBOT_COOL_DOWN_SECONDS=0.3), world.merge_request(SMALL)
    world.api.inject(404, times=None, when=lambda request: request.model == FALLBACK)
    world.api.inject(529, times=None)
    service.tell(mr)
    wait_until(lambda: says_outage(mr) or (service.jobs[:1] and service.jobs[0].verdict))
    world.api.clear_faults()
    service.settle()
    assert (service.jobs[0].verdict, breakers.states(service.db).get(FALLBACK)) == ("approved", None)


def test_an_outage_that_lasts_too_long_ends_with_no_verdict(world, start):
    service = start(REVIEWBOT_OUTAGE_SECONDS=0.1, REVIEWBOT_APPROVE="true")
    mr = world.merge_request(SMALL)
    world.api.inject(529, times=None)
    service.tell(mr)
    service.settle()
    assert (service.jobs[0].verdict, mr.approvals, says_outage(mr)) == ("no_verdict", [], False)


def test_a_model_that_sends_only_pings_opens_its_breaker(world, start):
    service = start(REVIEWBOT_RUN_SECONDS=5)
    world.api.inject(Hang(), times=None, when=lambda request: request.model == MAIN)
    for mr in [world.merge_request(SMALL) for _ in range(breakers.FAULTS_TO_OPEN)]:
        service.tell(mr)
    service.settle()
    assert {job.verdict for job in service.jobs} == {"approved"}
    assert breakers.states(service.db) == {MAIN: "open"}


def test_a_run_sits_out_a_long_retry_after_and_other_jobs_keep_to_it(world, start, lead_alone):
    service = start(REVIEWBOT_RETRIES=0)
    world.api.inject(Status(429, retry_after=3_600), times=2)
    for mr in [world.merge_request(SMALL) for _ in range(2)]:
        service.tell(mr)
        wait_until(lambda mr=mr: says_outage(mr) or len(world.api.calls) > 2)
    assert [call.request.model for call in world.api.calls] == [MAIN, FALLBACK]
    assert [job.state for job in service.jobs] == ["running"] * 2


def test_a_runs_own_deadline_is_no_fault_of_the_provider(world, start, lead_alone):
    service = start(REVIEWBOT_RUN_SECONDS=3)
    world.api.inject(Hang(thinking=True), times=None)
    service.tell(world.merge_request(SMALL))
    service.settle()
    assert (service.jobs[0].verdict, breakers.states(service.db)) == ("no_verdict", {})


def test_an_outage_of_the_small_model_holds_no_review(world, start):
    service, mr = start(REVIEWBOT_RETRIES=0), world.merge_request(SMALL)
    world.script.findings = [finding("app.py", 1, "value_1 = 1")]
    for model in ("claude-haiku-5-5", "claude-haiku-4-5"):
        trip(service.db, model, 600)
    service.tell(mr)
    service.settle()
    assert (service.jobs[0].verdict, says_outage(mr)) == ("approved_with_comments", False)
    assert {call.request.model for call in world.api.calls} == {MAIN, "claude-opus-5-5"}
