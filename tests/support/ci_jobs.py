"""CI jobs that have ended, on either forge."""

import json

from reviewbot.sandbox.github.checks import Check
from reviewbot.sandbox.gitlab.commit_statuses import start_pipeline


def finish_jobs(world, mr, states, log="", lint=None):
    """The jobs end in those states. Each has that log, and reports `lint` at the first line of app.py."""
    if world.forge.kind == "gitlab":
        issue = {
            "description": lint,
            "check_name": "E1",
            "location": {"path": "app.py", "lines": {"begin": 1}},
        }
        for job in start_pipeline(mr, states).statuses:
            job.log = (
                f"\x1b[0Ksection_start:17:step[collapsed=true]\r\x1b[0K{log}section_end:18:step\r\x1b[0K\n"
            )
            job.reports = {"codequality": json.dumps([issue]).encode()} if lint else {}
        return
    site = world.forge.site
    actions = site.users.get("github-actions[bot]") or site.add_user("github-actions", bot=True)
    annotation = {
        "path": "app.py",
        "start_line": 1,
        "end_line": 1,
        "annotation_level": "warning",
        "message": lint,
    }
    for name, state in states.items():
        state = {"failed": "failure", "running": "pending"}.get(state, state)
        run = Check(site.next_id(), True, mr.head, name, actions, site.now(), state)
        run.log = "".join(
            f"2027-01-02T10:00:00.1234567Z {line}\n" for line in f"{log}##[endgroup]".split("\n")
        )
        run.annotations = [annotation] if lint else []
        mr.project.checks.written.append(run)
