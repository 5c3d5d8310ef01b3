"""Cost and time of a job on real pushes, beside the reference design and the peers.

    python -m benchmarks.cost REPOSITORIES [--workload FILE] [--provider KIND] [--real-pace] [--json FILE]
                                           [--depth DEPTH] [--only NAME]... [--reuse FILE] [--processes N]

REPOSITORIES holds a clone of each repository that the workload names, at OWNER/NAME.
"""

import argparse
import json
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.cost_report import KINDS, report
from benchmarks.reference import reference_job
from benchmarks.replay import replay, review_here
from reviewbot.sandbox.providers import STAND_INS

LEADS = ("general reviewer", "code quality reviewer", "second reviewer")
# A job at the real pace mostly waits, so many can run side by side.
PACED_PROCESSES = 14
# Where a warming call must have a reply, it asks for at most this many tokens.
WARM_UP_TOKENS = 16


def split(usage, prices):
    return {
        "writes": usage.cache_write_5m_tokens * prices.write_5m
        + usage.cache_write_1h_tokens * prices.write_1h,
        "reads": usage.cache_read_tokens * prices.read,
        "input": usage.input_tokens * prices.input,
        "output": usage.output_tokens * prices.output,
    }


def is_warm_up(call):
    return call.request.body.get("max_tokens", WARM_UP_TOKENS + 1) <= WARM_UP_TOKENS


def role_of(request):
    """The brief decides before the tools do, since conversations that share a cache share their tools."""
    named = re.match(r"# Your role: (.+)", request.brief)
    if not named:
        return "coordinator" if "submit_rulings" in request.tools else "other"
    if named[1] in ("router", "coordinator"):
        return named[1]
    return "lead" if named[1] in LEADS else "specialists"


def cost_by_role(calls):
    roles = Counter()
    for call in calls:
        roles["other" if is_warm_up(call) else role_of(call.request)] += call.cost
    return dict(roles)


def later_first_calls(calls):
    """The reviewers' first calls that follow a call, or a warm-up, with the same prefix on the same model."""
    written, later = set(), []
    for call in calls:
        request = call.request
        if "submit_findings" in request.tools and not request.turn:
            prefix = request.model, request.text.removesuffix(request.brief)
            later += [call] if prefix in written and not is_warm_up(call) else []
            written.add(prefix)
    return later


def row_of(job):
    billed = [split(call.usage, job.prices_of(call)) for call in job.calls if call.status == 200]
    shared = later_first_calls(job.calls)
    return {
        "head": job.head,
        "first": job.first,
        "tier": job.result.get("tier"),
        **{kind: sum(each[kind] for each in billed) / 1e6 for kind in KINDS},
        "roles": cost_by_role(job.calls),
        "calls": len(job.calls),
        "not_incremental": job.result.get("not_incremental", 0),
        "warm_ups": sum(is_warm_up(call) for call in job.calls),
        "refused": sum(call.status != 200 for call in job.calls),
        "first_calls": len(shared),
        "hits": sum(call.read_its_prefix for call in shared),
        "seconds": job.seconds,
        "lost_findings": job.scripted_findings - job.result["new_findings"],
        "ledger_error": abs(job.result.get("cost_usd", job.cost) - job.cost),
    }


def ours(merge_request, environment, depth="standard"):
    result = review_here(merge_request, environment | {"REVIEWBOT_DEPTH": depth})
    return result | {"new_findings": sum(finding["new"] for finding in result["findings"])}


def measure(pull, repositories, pace, review, dialect, provider):
    jobs = replay(
        pull, repositories, pace=pace, review=review, dialect=dialect and dialect(), provider=provider
    )
    return [row_of(job) for job in jobs]


def computed(pull, repositories):
    rows = []
    for number, head in enumerate(pull["pushes"]):
        tier, figures = reference_job(repositories / pull["repo"], pull["base"], head, number == 0)
        rows.append({"head": head, "first": number == 0, "tier": tier, "input": 0, **figures._asdict()})
    return rows


def reused(path, pulls, measured_now):
    """The rows that an earlier run kept of the other systems."""
    systems = {name: rows for name, rows in json.loads(path.read_text()).items() if name not in measured_now}
    heads = sorted(head for pull in pulls for head in pull["pushes"])
    for name, rows in systems.items():
        if sorted(row.get("head", "") for row in rows) != heads:
            raise ValueError(f"its rows for {name} are not those of this workload")
    return systems


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", type=Path)
    parser.add_argument("--workload", type=Path, default=Path(__file__).with_name("workload.json"))
    parser.add_argument("--provider", choices=STAND_INS, help="name one model, on this kind of provider")
    parser.add_argument(
        "--real-pace", action="store_true", help="time reviewbot with the model at its real pace"
    )
    parser.add_argument("--depth", choices=("standard", "thorough"), default="standard")
    parser.add_argument("--json", type=Path, help="keep every job's figures in this file")
    parser.add_argument(
        "--only",
        action="append",
        choices=["reviewbot", *peers.PEERS],
        help="run this system; may be repeated",
    )
    parser.add_argument("--reuse", type=Path, help="take the systems that are not run from this --json file")
    parser.add_argument("--processes", type=int, help="how many pull requests to replay at once")
    options = parser.parse_args()
    pulls = json.loads(options.workload.read_text())
    if missing := sorted(
        {pull["repo"] for pull in pulls if not (options.repositories / pull["repo"]).is_dir()}
    ):
        parser.error(f"clone these into {options.repositories}, each at OWNER/NAME: {', '.join(missing)}")
    pulls.sort(key=lambda pull: -len(pull["pushes"]))
    clients = {"reviewbot": (partial(ours, depth=options.depth), None)} | (
        {} if options.real_pace or options.provider else peers.installed()
    )
    if absent := sorted(set(options.only or []) - set(clients)):
        parser.error(
            f"cannot run {', '.join(absent)}: a peer must be on PATH, and takes neither --provider nor --real-pace"
        )
    clients = {name: clients[name] for name in options.only or clients}
    try:
        systems = reused(options.reuse, pulls, clients) if options.reuse else {}
    except (OSError, ValueError) as error:
        parser.error(f"cannot reuse {options.reuse}: {error}")
    if systems:
        print(f"From {options.reuse}, not run again: {', '.join(systems)}.")
    with ProcessPoolExecutor(options.processes or (PACED_PROCESSES if options.real_pace else 2)) as pool:
        if "reference" not in systems:
            work = partial(computed, repositories=options.repositories)
            systems["reference"] = [row for rows in pool.map(work, pulls) for row in rows]
        for name, (review, dialect) in clients.items():
            work = partial(
                measure,
                repositories=options.repositories,
                pace=float(options.real_pace),
                review=review,
                dialect=dialect,
                provider=options.provider,
            )
            systems[name] = [row for rows in pool.map(work, pulls) for row in rows]
            if options.json:  # after each system, so that one that fails does not lose the others
                options.json.write_text(json.dumps(systems))
    report(systems)
    pace = "real pace" if options.real_pace else "no time"
    print(
        f"The model is scripted and takes {pace}. The reference is computed, at the real pace. None of this is a real bill."
    )


if __name__ == "__main__":
    main()
