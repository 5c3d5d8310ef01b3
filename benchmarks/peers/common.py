"""What the peers have in common: how one is run, and how the script's findings are worded and counted."""

import re
import subprocess

from reviewbot.sandbox.messages.scripting.dialect import ReviewbotDialect

MODEL = "claude-sonnet-5-5"
SUMMARY = "A scripted review: no model read this change."
TIMEOUT_SECONDS = 600


class PeerDialect(ReviewbotDialect):
    def brief(self, request):
        # The peers put the date in their prompts, which would give each run different draws.
        return re.sub(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?", "", request.brief)


def run(command, folder, environment, settings, timeout=TIMEOUT_SECONDS):
    """The program's output. It gets `folder` for a home, and of our environment only PATH."""
    done = subprocess.run(
        command,
        cwd=folder,
        env={"PATH": environment["PATH"], "HOME": str(folder), **settings},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    if done.returncode:
        raise RuntimeError(
            f"{command[0]} ended with {done.returncode}: {(done.stdout + done.stderr)[-2000:]}"
        )
    return done.stdout


def title(finding, script):
    return f"Scripted finding {script.findings.index(finding) + 1}"


def count_findings(texts):
    """A finding that is reported twice counts once."""
    return len({number for text in texts for number in re.findall(r"Scripted finding (\d+)", text)})
