"""Other reviewers, run with their defaults against the stand-ins, where they are installed."""

import shutil

from benchmarks.peers import open_code_review, pr_agent


def installed():
    """The `review` function and the dialect of each peer whose program is on PATH."""
    peers = {"PR-Agent": pr_agent, "open-code-review": open_code_review}
    return {name: (peer.review, peer.Dialect) for name, peer in peers.items() if shutil.which(peer.PROGRAM)}
