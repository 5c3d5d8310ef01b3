"""Has open-code-review review labelled changes through the relay, and scores it as `reviewbot eval` scores us."""

import argparse
import os
import re
import subprocess
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from benchmarks.peers import open_code_review
from benchmarks.replay import servable
from reviewbot.cli.evaluate.eval_output import print_scores
from reviewbot.cli.evaluate.relaying import Relays
from reviewbot.cli.interruptions import interruptions
from reviewbot.cli.shared_options import JUDGE, Listing
from reviewbot.cli.terminal import say
from reviewbot.core.errors import TransientError
from reviewbot.core.findings.finding import Finding
from reviewbot.insights.evaluation.cases import choose_cases
from reviewbot.insights.evaluation.evaluator import sources_of
from reviewbot.insights.evaluation.run_folder import scores_of, unscored, write_score
from reviewbot.insights.evaluation.scoring import Score, match_comments
from reviewbot.insights.evaluation.spending import Spending, summed
from reviewbot.insights.judge import Judge
from reviewbot.insights.parallel import run_each
from reviewbot.llm.model_client import ModelClient
from reviewbot.sandbox.messages import Relay, RelayServer
from reviewbot.settings import load_settings

A_DAY = 86_400
SEVERITIES = {"critical": "critical", "low": "suggestion"}
CLOCK = re.compile(rb"(Current time in the real world: )\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?")


class Review(BaseModel):
    comments: list[dict]
    spending: Spending
    seconds: float


class PeerServer(RelayServer):
    """The peer's prompts give the time. They get the run's first day, so that a resumed run finds its answers."""

    def __init__(self, folder, day, stop):
        super().__init__(self._ask)
        self._relay = Relay(folder)
        self._day = day
        self._stop = stop

    def _ask(self, request):
        def wait(seconds):
            if self._stop.is_set():
                raise ConnectionAbortedError("the run was stopped")
            request.wait(seconds)

        return self._relay(replace(request, wait=wait))

    def respond(self, exchange):
        exchange.body = CLOCK.sub(rb"\g<1>" + self._day, exchange.body)
        super().respond(exchange)


def review(case, source, folder, day, stop):
    started = time.monotonic()
    with TemporaryDirectory() as home, PeerServer(folder, day, stop) as server:
        # The clone has no refs, so nothing leads to a later commit.
        clone = Path(home, "clone")
        open_code_review.borrow(Path(source.git_dir), clone)
        base, head = servable(clone / ".git", [source.version.base, source.version.head])
        environment = {"PATH": os.environ["PATH"], **server.environment}
        background = f"{case.title}\n\n{case.description}".strip()
        comments = open_code_review.comments_on(home, base, head, environment, background, A_DAY)
    # The peer goes on after a failed call, with a worse review than it would have given.
    if failed := [call for call in server.calls if not call.completed]:
        raise RuntimeError(f"{len(failed)} calls failed, the first with: {failed[0].error or 'a hang-up'}")
    spending = summed(
        Spending(
            calls=1,
            input_tokens=call.usage.prompt_tokens - call.usage.cache_read_tokens,
            cached_tokens=call.usage.cache_read_tokens,
            output_tokens=call.usage.output_tokens,
            cost_usd=call.cost,
        )
        for call in server.calls
    )
    return Review(comments=comments, spending=spending, seconds=time.monotonic() - started)


def score(case, done, judge):
    findings = [
        Finding(
            severity=SEVERITIES.get(comment.get("severity"), "warning"),
            title="",
            explanation=comment["content"],
            path=comment["path"],
            line=comment["start_line"],
        )
        for comment in done.comments
    ]
    comments, judge_cost = match_comments(case, findings, findings, {}, judge)
    return Score(
        case=case.id,
        job=0,
        clean=not case.defects,
        verdict="reviewed",  # it gives no verdict
        comments=comments,
        cost_usd=done.spending.cost_usd,
        judge_cost_usd=judge_cost,
        seconds=done.seconds,
        spending={"open-code-review": done.spending},
    )


def first_day(relay):
    record = relay / "day.txt"
    if not record.exists():
        record.write_text(date.today().isoformat())
    return record.read_bytes()


def run(cases, repositories, relay, out):
    """The scores of the cases that came to an end."""
    for part in ("cases", "reviews"):
        (out / part).mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        settings = Relays(relay, ["reviews", "judge"]).serve(stack, load_settings())
        day = first_day(relay)
        sources = stack.enter_context(sources_of(unscored(out, cases), repositories))
        stop = stack.enter_context(interruptions())
        judge = Judge(ModelClient(settings), settings, JUDGE, stop)

        def run_case(pair):
            case, source = pair
            kept = out / f"reviews/{case.id}.json"
            try:
                if not kept.exists():
                    folder = relay / f"reviews/{cases.index(case) + 1:03}"
                    kept.write_text(review(case, source, folder, day, stop).model_dump_json(indent=2))
                write_score(out, score(case, Review.model_validate_json(kept.read_bytes()), judge))
                say(f"{case.id}: scored")
            except (RuntimeError, TransientError, subprocess.SubprocessError) as error:
                say(f"{case.id} is left for the next run: {error}")

        run_each(run_case, sources, len(cases), stop)
    return scores_of(out, cases)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peer_quality", description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--repositories", type=Path, default=Path())
    parser.add_argument("--relay", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True, help="name it again to resume")
    parser.add_argument("--only", action="append", default=[], metavar="ID")
    parser.add_argument("--format", type=Listing, choices=list(Listing), default=Listing.TEXT)
    options = parser.parse_args()
    cases = choose_cases(options.cases, options.only)
    scores = run(cases, options.repositories, options.relay, options.out)
    print_scores(scores, None, options.format)
    raise SystemExit(len(scores) != len(cases))


if __name__ == "__main__":
    main()
