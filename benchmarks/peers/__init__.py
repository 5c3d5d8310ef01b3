"""Other reviewers, run with their defaults against the stand-ins, where they are installed."""

import shutil

from benchmarks.peers import open_code_review, pr_agent

PEERS = {
    "PR-Agent": (pr_agent, pr_agent.review),
    "PR-Agent -i": (pr_agent, pr_agent.review_incrementally),
    "open-code-review": (open_code_review, open_code_review.review),
}


def installed():
    """The `review` function and the dialect of each peer whose program is on PATH."""
    return {
        name: (review, peer.Dialect) for name, (peer, review) in PEERS.items() if shutil.which(peer.PROGRAM)
    }
