"""Cloudflare's design of October 2026, computed, since it is closed.

Where they publish nothing, this assumes what makes it cheaper.
"""

import re
from typing import NamedTuple

from benchmarks.replay import git

FIRST_BLOCK, ADDED_BY_A_CALL, OUTPUT, PATCH_BYTES = 16_000, 4_200, 600, 150_000
# USD for a million tokens written, read and put out; then tokens a second.
SONNET, OPUS = (2.5, 0.10, 10, 95), (5, 0.20, 20, 72)
LOCK_FILE = re.compile(
    r"(^|/)(package-lock\.json|yarn\.lock|pnpm-lock\.yaml|Cargo\.lock|go\.sum|poetry\.lock)$"
)
SENSITIVE = re.compile(r"(^|/)(auth|crypto)/")


class Computed(NamedTuple):
    writes: float
    reads: float
    output: float
    calls: float
    seconds: float


def conversation(calls, model, patch, *, writes_patch=True, share=1.0):
    write, read, output, pace = model
    written = patch * writes_patch + (calls - 1) * ADDED_BY_A_CALL
    reread = (
        calls * FIRST_BLOCK
        + (calls - writes_patch) * patch
        + max(calls - 2, 0) * (calls - 1) / 2 * ADDED_BY_A_CALL
    )
    seconds = calls * (1 + OUTPUT / pace)
    costs = (written * write, reread * read, calls * OUTPUT * output)
    return Computed(*(share * cost / 1e6 for cost in costs), share * calls, seconds)


def reference_job(git_dir, base, head, first):
    """Its tier, and its figures."""
    rows = [
        row.split("\t") for row in git(git_dir, "diff", "--numstat", "--no-renames", base, head).splitlines()
    ]
    rows = [row for row in rows if row[0] != "-" and not LOCK_FILE.search(row[2])]
    lines = sum(int(added) + int(removed) for added, removed, _ in rows)
    large = lines > 100 or len(rows) > 20 or any(SENSITIVE.search(path) for *_, path in rows)
    tier = "full" if large else "lite" if lines > 10 else "trivial"
    text = git(git_dir, "diff", base, head, "--", *(path for *_, path in rows)) if rows else ""
    hunks = sum(
        len(line) + 1 for line in text.split("\n") if line[:1] in "+- @" and line[:3] not in ("+++", "---")
    )
    patch = min(hunks, PATCH_BYTES) / 2.5 + 1_000

    def ran(skipped):
        return 1 - skipped if large and not first else 1

    runs = [conversation(3, SONNET if tier == "trivial" else OPUS, patch), conversation(3.4, SONNET, patch)]
    if tier != "trivial":
        runs += [conversation(1.7, SONNET, patch, share=ran(skipped)) for skipped in (0.13, 0.56)]
    if large:
        runs += [
            conversation(1.7, SONNET, patch, writes_patch=False, share=ran(skipped)) for skipped in (0, 0.23)
        ]
    totals = Computed(*map(sum, zip(*runs, strict=True)))
    return tier, totals._replace(seconds=runs[0].seconds + runs[1].seconds)
