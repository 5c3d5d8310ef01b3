"""Budgets hold when many jobs start at once."""

import pytest

from reviewbot.sandbox.messages import Hang, Reply
from tests.support.service import wait_until
from tests.support.world import numbered_lines, reviewing, role_of, submit, wake

SMALL = {"app.py": numbered_lines(3)}


def burst(world, start, size, **variables):
    requests = [world.merge_request(SMALL) for _ in range(size)]
    service = start(**variables)
    for mr in requests:
        service.tell(mr)
    return service, requests


def slowly(output_tokens):
    def answer(request):
        if role_of(request) == "router":
            return wake()
        request.wait(0.5)
        return Reply(tool_calls=submit().tool_calls, output_tokens=output_tokens)

    return answer


def test_a_burst_of_dear_jobs_passes_the_budget_by_less_than_one_job(world, start):
    world.api.model = slowly(20_000)
    service, requests = burst(world, start, 8, REVIEWBOT_DAY_BUDGET_USD=0.5)
    service.settle()

    assert 0.5 <= world.api.bill < 0.5 + max(job.cost_usd for job in service.jobs)
    assert sorted(job.state for job in service.jobs) == ["done"] * 3 + ["held"] * 5
    assert sum("day is spent" in mr.bot_notes[0].body for mr in requests) == 5


def test_jobs_that_wait_for_reservations_all_run_and_are_told_nothing(world, start):
    world.api.model = slowly(100)
    service, _ = burst(world, start, 3, REVIEWBOT_DAY_BUDGET_USD=0.1)
    service.settle()

    assert [job.verdict for job in service.jobs] == ["approved"] * 3
    assert not [request for request in world.gitlab.requests if "is spent" in str(request)]


@pytest.mark.parametrize("variables", [{}, {"REVIEWBOT_DAY_BUDGET_USD": 4}], ids=repr)
def test_jobs_run_side_by_side_while_their_likely_costs_fit(world, start, variables):
    world.api.inject(Hang(), times=None)
    service, _ = burst(world, start, 4, **variables)

    wait_until(lambda: len(reviewing(world.api)) == 4)
    assert [job.state for job in service.jobs] == ["running"] * 4
