"""Fills an empty database with 90 days of made-up jobs, on SQLite or PostgreSQL."""

import hashlib
import random
import time
from itertools import zip_longest

from sqlalchemy import insert, text

from reviewbot import __version__
from reviewbot.core.config.arms import CANDIDATE, CONTROL
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import ENDED, WAITING
from reviewbot.core.plan import COORDINATOR_PART
from reviewbot.core.roles import COORDINATOR, ROUTER
from reviewbot.store.database import open_database
from reviewbot.store.schema import Experiment, Job
from reviewbot.store.spend import sum_up_ended

DAYS = 90
CALLS_PER_JOB = 16  # Four runs of four calls.
PROJECTS = 200
# An experiment runs on every review of the last month, and a shadow on every review of the last week.
_EXPERIMENT_DAYS, _SHADOW_DAYS = 30, 7
_LOW_EFFORT = {"reviewers.security.effort": "low"}
_UNFINISHED = {"running": 50, "held": 450, "queued": 1500}
_VERDICTS = {
    "approved": 50,
    "approved_with_comments": 30,
    "minor_issues": 13,
    "significant_concerns": 5,
    "no_verdict": 2,
}
_FOUR = "(SELECT 0 AS n UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3) AS four"
_FINDER = "CASE n WHEN 0 THEN 'code_quality' WHEN 1 THEN 'security' ELSE 'performance' END"
_ROLE = f"CASE n WHEN 2 THEN '{ROUTER}' WHEN 3 THEN '{COORDINATOR}' ELSE {_FINDER} END"
# The shared prompt changes with each third of the history.
_HASH = "CASE job_id * 3 / (1 + (SELECT max(id) FROM jobs)) {} END".format(
    " ".join(f"WHEN {n} THEN '{hashlib.sha256(bytes(n)).hexdigest()[:12]}'" for n in range(3))
)

# The database derives the bulky tables from the jobs, which is far quicker than sending it their rows.
_DERIVED = (
    f"""INSERT INTO runs (job_id, part, reviewer, model, effort, state, detail, epoch, lease_until,
        shared_tokens, started_at, finished_at)
    SELECT id, CASE n WHEN 3 THEN {COORDINATOR_PART} ELSE 0 END, {_ROLE},
        CASE n WHEN 2 THEN 'claude-haiku-5-5' WHEN 3 THEN 'claude-opus-5-5' ELSE 'claude-sonnet-5-5' END, 'medium',
        CASE WHEN n = 3 THEN state ELSE 'done' END, '', 1, 0, CASE WHEN n = 1 THEN 4000 END, started_at, finished_at
    FROM jobs CROSS JOIN {_FOUR} WHERE started_at IS NOT NULL ORDER BY id, n""",
    f"""INSERT INTO calls (job_id, run_id, model, effort, prefix_hash, first, outcome, input_tokens,
        write_5m_tokens, write_1h_tokens, read_tokens, output_tokens, cost_usd, charged_usd, ceiling_usd,
        estimated, started_at, seconds, shared_hit, input_usd, write_usd, read_usd, output_usd, saved_usd)
    SELECT job_id, id, model, effort, {_HASH}, n = 0,
        CASE n WHEN 3 THEN 'end_turn' ELSE 'tool_use' END, 4, written, 0, cached, answer,
        rate * (8 + written * 2.5 + cached * 0.1 + answer * 10) / 1e6,
        rate * (8 + written * 2.5 + cached * 0.1 + answer * 10) / 1e6, 0.5, false,
        started_at + n * took / 4, took / 5,
        CASE WHEN n = 0 THEN cached >= shared_tokens END, rate * 8 / 1e6, rate * written * 2.5 / 1e6,
        rate * cached * 0.1 / 1e6, rate * answer * 10 / 1e6, rate * (cached * 1.9 - written * 0.5) / 1e6
    FROM (
        SELECT runs.*, n, CASE WHEN part >= 0 THEN 1 ELSE 2 END AS rate,
            coalesce(finished_at - started_at, 60) AS took,
            300 + (id * 37 + n * 811) % 2500 AS written,
            4000 + job_id * 131 % 20000 + n * 1500 AS cached,
            150 + (id * 53 + n * 97) % 900 AS answer
        FROM runs CROSS JOIN {_FOUR}
    ) AS turns""",
    f"""INSERT INTO findings (job_id, key, reviewer, severity, path, line, title, explanation, status,
        reason, dismissed_by, thumbs_down)
    SELECT id, id || '-' || n, {_FINDER},
        CASE WHEN n = 0 AND verdict = 'significant_concerns' THEN 'critical'
            WHEN verdict = 'approved_with_comments' THEN 'suggestion' ELSE 'warning' END,
        'src/module_' || id % 400 || '.py', 1 + id % 300, 'An error is dropped',
        'The result is not checked, so a failure passes as a success.',
        CASE (id + n) % 10 WHEN 0 THEN 'dismissed' WHEN 1 THEN 'dropped' WHEN 2 THEN 'dropped'
            WHEN 3 THEN 'open' WHEN 4 THEN 'open' ELSE 'fixed' END, '',
        CASE (id + n) % 10 WHEN 0 THEN 'author' ELSE '' END, CASE (id + n) % 30 WHEN 0 THEN 1 ELSE 0 END
    FROM jobs CROSS JOIN {_FOUR} WHERE n <= id % 3 AND verdict NOT IN ('approved', 'no_verdict')""",
    """INSERT INTO observations (job_id, key, reviewer, severity, lines_changed, control_changed, next_push)
    SELECT job_id, key, reviewer, severity, status = 'fixed', id % 7 = 0, true
    FROM findings WHERE severity != 'suggestion' AND status != 'dropped'""",
    """UPDATE jobs SET cost_usd = spent, charged_usd = spent
    FROM (SELECT job_id, sum(cost_usd) AS spent FROM calls GROUP BY job_id) AS sums WHERE job_id = jobs.id""",
    f"""INSERT INTO enrolments (experiment_id, job_id, arm)
    SELECT experiments.id, jobs.id,
        CASE WHEN kind = 'shadow' THEN '{CANDIDATE}' WHEN number % 2 = 0 THEN '{CONTROL}' ELSE 'low' END
    FROM experiments JOIN jobs ON created_at >= experiments.started_at AND (kind = 'shadow') = (reviewer IS NULL)
    WHERE state != 'queued' AND state != 'held'""",
)


def fill(database_url, calls):
    """Writes `calls` calls, rounded up to whole jobs, and returns the number of those. Waiting jobs follow."""
    count, now = -(-calls // CALLS_PER_JOB), time.time()
    db = open_database(database_url)
    with db.write() as session:
        session.connection().execute(insert(Job), list(_jobs(count, now)))
        session.connection().execute(insert(Experiment), list(_experiments(now)))
        for statement in _DERIVED:
            session.execute(text(statement))
        sum_up_ended(session)
    if not db.sqlite:  # Autovacuum would have done so over 90 days.
        with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))
    db.engine.dispose()
    return count


def path_of(project):
    return f"group-{project % 12}/project-{project}"


def _experiments(now):
    for name, reviewer, arms, days in (
        ("effort", "security", {CONTROL: {}, "low": _LOW_EFFORT}, _EXPERIMENT_DAYS),
        ("shadow", None, {CANDIDATE: _LOW_EFFORT}, _SHADOW_DAYS),
    ):
        yield {
            "name": name,
            "reviewer": reviewer,
            "arms": arms,
            "projects": [],
            "started_by": "ann",
            "started_at": now - days * 86_400,
        }


def _jobs(count, now):
    chance, seen = random.Random(0), set()
    request = ReviewRequest(post=True).model_dump(mode="json")
    unfinished = [state for state, jobs in _UNFINISHED.items() for _ in range(jobs)]
    ended = max(count - _UNFINISHED["running"], 0)
    verdicts = chance.choices(list(_VERDICTS), list(_VERDICTS.values()), k=ended)
    states = ["failed" if verdict == "no_verdict" else "done" for verdict in verdicts] + unfinished
    for number, (state, verdict) in enumerate(zip_longest(states, verdicts)):
        created = now - 600 - DAYS * 86_400 * max(1 - (number + 1) / count, 0)
        started = created + chance.uniform(0.1, 5)
        shadows_previous = number % 2 == 1 and created > now - _SHADOW_DAYS * 86_400 and state in ENDED
        if not shadows_previous:
            project = int(PROJECTS * chance.random() ** 2)
            iid = 1 + number // 400 + chance.randrange(2)
            lines = 1 + int(chance.lognormvariate(4, 1.5))
        yield {
            "project": path_of(project),
            "project_id": project,
            "number": iid,
            "kind": "shadow" if shadows_previous else "review",
            # Ids start at 1.
            "shadow_of": number if shadows_previous else None,
            "origin": "webhook",
            "request": request,
            "release": __version__,
            "state": state,
            "stage": "conclude",
            "head": chance.randbytes(20).hex(),
            "target_branch": "main",
            "title": f"Change {iid}",
            "tier": "trivial" if lines <= 10 else "lite" if lines <= 100 else "full",
            "rereview": (project, iid) in seen,
            "lines": lines,
            "verdict": verdict,
            "created_at": created,
            "started_at": None if state in WAITING else started,
            "finished_at": started + chance.uniform(20, 240) if state in ENDED else None,
        }
        seen.add((project, iid))
