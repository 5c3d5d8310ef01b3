from tests.world import finding, numbered_lines


def test_repeated_events_give_one_review(world, start):
    service = start(REVIEWBOT_APPROVE="true")
    mr = world.merge_request({"app.py": numbered_lines(150)})
    world.script.findings = [finding("app.py", 7, "value_7 = 7")]

    for _ in range(3):
        service.tell(mr)
    service.settle()

    assert [(job.state, job.verdict) for job in service.jobs] == [("done", "approved_with_comments")]
    assert (len(mr.bot_notes), len(mr.approvals), len(mr.emoji)) == (2, 1, 0)
