"""Draws an audit's reviews, and writes each finding as a question that does not tell where it came from."""

import random
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from pydantic import BaseModel

from reviewbot.core import limits
from reviewbot.core.change_ref import LOCAL, ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.quoting import quoted, sections, shown
from reviewbot.store import experiments
from reviewbot.store.database import Database
from reviewbot.store.ledger import audits
from reviewbot.store.schema import FindingRow

DIFF_CHARS = 30_000
_OTHER_FINDING_CHARS = 600
_CONTEXT_LINES = 3


class Review(BaseModel):
    job: int
    merge_request: str
    # Release 0.1 did not store it.
    project: str = ""
    forge: str = LOCAL


class Side(BaseModel):
    name: str
    available: int
    pruned: int
    reviews: list[Review]


class Item(BaseModel):
    job: int
    # All that a judge sees.
    question: str


class Sample(BaseModel):
    sides: list[Side]
    items: list[Item]

    @property
    def projects(self) -> list[ChangeRef]:
        """Those whose code the judges see."""
        judged = {item.job for item in self.items}
        reviews = [review for side in self.sides for review in side.reviews if review.job in judged]
        return sorted(
            {
                ChangeRef(review.forge, review.project or review.merge_request.rpartition("!")[0], None)
                for review in reviews
            }
        )


def draw(db: Database, names: Sequence[str], size: int, seed: int) -> Sample:
    pools = [_candidates(db, name) for name in names]
    if set(pools[0]) & set(pools[1]):
        raise SetupError("Some reviews are on both sides. Choose sides that do not overlap.")
    randomness = random.Random(seed)
    sides = [_side(name, pool, size, randomness) for name, pool in zip(names, pools, strict=True)]
    items = [item for side in sides for review in side.reviews for item in _items(db, review.job)]
    randomness.shuffle(items)
    return Sample(sides=sides, items=items)


def _candidates(db: Database, side: str) -> list[audits.Candidate]:
    name, colon, arm = side.partition(":")
    if colon:
        experiment = experiments.named(db, name)
        arms = [*experiment.arms, *([] if experiment.reviewer else [audits.LIVE])]
        if arm not in arms:
            raise SetupError(f"{name} has no arm {arm}. Its arms are {', '.join(arms)}.")
        return audits.in_arm(db, experiment, arm)
    try:
        first, last = (datetime.strptime(day, "%Y-%m-%d").replace(tzinfo=UTC) for day in side.split(".."))
    except ValueError:
        raise SetupError(
            f"{side} is not a side. Give a period, such as 2027-01-01..2027-01-15, or EXPERIMENT:ARM."
        ) from None
    if last < first:
        raise SetupError(f"{side} ends before it starts. Give the earlier day first.")
    return audits.in_period(db, first.timestamp(), last.timestamp() + timedelta(days=1).total_seconds())


def _side(name: str, pool: list[audits.Candidate], size: int, randomness: random.Random) -> Side:
    kept = [each for each in pool if each.kept]
    if not pool:
        raise SetupError(f"{name} has no finished review. Choose another side.")
    if not kept:
        raise SetupError(
            f"Every review of {name} is pruned, so none can be sampled. "
            "Choose a later side, and raise REVIEWBOT_KEEP_DAYS for future audits."
        )
    reviews = [
        Review(
            job=each.job,
            merge_request=str(ChangeRef(each.forge, each.project, each.number))
            if each.number
            else f"job {each.job}",
            project=each.project,
            forge=each.forge,
        )
        for each in randomness.sample(kept, min(size, len(kept)))
    ]
    return Side(name=name, available=len(kept), pruned=len(pool) - len(kept), reviews=reviews)


def _items(db: Database, job: int) -> list[Item]:
    # The most severe first, since it is the later of two that counts as the duplicate.
    findings = sorted(
        audits.raised(db, job), key=lambda row: (row.severity != "critical", row.severity != "warning")
    )
    patches = [patch for change in audits.changes(db, job) for patch in _patches(change)] if findings else []
    items = []
    for number, finding in enumerate(findings, 1):
        others = [
            _entry(place, other, limits.clip(other.explanation, _OTHER_FINDING_CHARS))
            for place, other in enumerate(findings, 1)
            if place != number
        ]
        question = sections(
            "# The diff",
            excerpt(patches, finding.path, finding.line),
            "# The review's other findings" if others else "",
            *others,
            "# The finding to judge",
            _entry(number, finding, finding.explanation),
        )
        items.append(Item(job=job, question=question))
    return items


def _entry(number: int, finding: FindingRow, explanation: str) -> str:
    heading = f"## Finding {number}: {finding.severity} at {shown(finding.path)}:{finding.line}"
    return f"{heading}\n{quoted(sections(finding.title, explanation))}"


def _patches(change: str) -> list[str]:
    """Only the patches, since all else that reviewers read can tell the review's date or settings."""
    blocks = change.partition("\n\n## Patches\n\n")[2].split("\n\n")
    return [_plain(patch) for patch in takewhile(lambda block: block.startswith("### "), blocks)]


def _plain(patch: str) -> str:
    """With git's usual context and no hunk headings, since an older stored review shows whole functions."""
    title, *hunks = re.split(r"\n@@.*", patch)
    lines = [title]
    for hunk in hunks:
        rows = hunk.split("\n")[1:]
        changed = [index for index, row in enumerate(rows) if re.match(r"\d+[-+]", row)]
        near = {index + step for index in changed for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
        for index, row in enumerate(rows):
            if index in near:
                lines += [row] if index > 0 and index - 1 in near else ["@@", row]
    return "\n".join(lines)


def excerpt(patches: Sequence[str], path: str, line: int) -> str:
    """The finding's file, around its line if it is long, and then the other files that fit."""
    own = [patch for patch in patches if patch.startswith(f"### {shown(path)} (")]
    texts = [_around("\n".join(own), line)] if own else []
    room = DIFF_CHARS - sum(map(len, texts))
    left_out = 0
    for patch in (patch for patch in patches if patch not in own):
        if len(patch) <= room:
            texts.append(patch)
            room -= len(patch)
        else:
            left_out += 1
    return sections(*texts, f"Changed files that are not shown: {left_out}." if left_out else "")


def _around(patch: str, line: int) -> str:
    if len(patch) <= DIFF_CHARS:
        return patch
    numbered = re.finditer(r"(?m)^\d+(?=[-+ ])", patch)
    centre = min(numbered, key=lambda found: abs(int(found[0]) - line)).start()
    start = max(centre - DIFF_CHARS // 2, 0)
    # From the start of a line, so that no code stands where a heading could.
    body = patch[start : start + DIFF_CHARS].partition("\n")[2]
    return "\n".join((patch.partition("\n")[0], "Only a part of this patch is shown.", body))
