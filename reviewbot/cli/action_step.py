"""The review step of `action.yml`: runs `reviewbot review`, and reports to the runner."""

import json
import os
import secrets
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from reviewbot.cli.exits import Exit
from reviewbot.cli.main import run


def review() -> int:
    """The check holds the verdict, as a failed job would outlast a dismissal. This fails only if a review did."""
    # The log can quote the change, and the runner would obey a line of it that starts with "::".
    resume = secrets.token_hex()
    print(f"::stop-commands::{resume}", flush=True)
    with redirect_stdout(StringIO()) as printed:
        status = run(["review", "--format", "json"])
    print(f"{printed.getvalue()}::{resume}::")
    result = json.loads(printed.getvalue() or '{"verdict": "not_reviewed", "cost_usd": 0}')
    cost = "" if result["cost_usd"] is None else f"{result['cost_usd']:.6f}"
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"verdict={result['verdict']}\ncost-usd={cost}\n")
    if status == Exit.NO_VERDICT and not printed.getvalue():
        # As for a stranger's pull request. The check has not passed, and a later run sets it.
        print("::warning::Nothing was reviewed. The log says why.")
        return Exit.OK
    return Exit.OK if status == Exit.CONCERNS else status


if __name__ == "__main__":
    exit_status = review()
    sys.stdout.flush()
    # A normal exit would wait for abandoned threads.
    os._exit(exit_status)
