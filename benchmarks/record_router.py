"""Records a relayed model's decisions as the router, for the cost benchmark to replay.

    python -m benchmarks.record_router REPOSITORIES RELAY [--workload FILE]

The first run writes each push's request to the folder RELAY. Once they are answered, run it again.
"""

import argparse
import json
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.replay import DECISIONS, replay
from reviewbot.sandbox.messages import Relay, Reply
from reviewbot.sandbox.messages.relay import pending


def decisions_on(numbered, repositories, folder):
    number, pull = numbered
    relay = Relay(folder / f"{number:03}")
    risks = defaultdict(list)

    def router(head, request):
        reply = relay.answer_so_far(request) or Reply([("submit_risks", {"risks": []})])
        for _, arguments in reply.tool_calls:
            risks[head] += arguments["risks"]
        return reply

    list(replay(pull, repositories, router=router))
    return risks


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", type=Path)
    parser.add_argument("relay", type=Path)
    parser.add_argument("--workload", type=Path, default=Path(__file__).with_name("workload.json"))
    options = parser.parse_args()
    work = partial(decisions_on, repositories=options.repositories, folder=options.relay)
    decisions = json.loads(DECISIONS.read_text())
    with ProcessPoolExecutor(2) as pool:
        for found in pool.map(work, enumerate(json.loads(options.workload.read_text()), 1)):
            decisions |= found
    if waiting := pending(options.relay):
        raise SystemExit(
            f"{len(waiting)} requests in {options.relay} wait for an answer. Nothing was recorded."
        )
    rows = (f"{json.dumps(head)}: {json.dumps(risks)}" for head, risks in decisions.items())
    DECISIONS.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
