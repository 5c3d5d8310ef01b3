"""CI jobs that a comment, a vote or a merge queue started, and which so may have nothing to review."""

from dataclasses import replace

from reviewbot.cli.review.gating import show_gate
from reviewbot.cli.review.target import Target
from reviewbot.cli.terminal import say
from reviewbot.jobs.services import Services


def follow_event(services: Services, target: Target, *, dry_run: bool) -> Target | None:
    """None if the job is done without a review."""
    run = target.ci_run
    request = target.request.model_copy(update={"post": target.request.post and not dry_run})
    if run and run.merge_group:
        from reviewbot.intake.gates import answer_merge_group

        if request.post:
            answer_merge_group(services, target.ref, run.merge_group)
        say("A merge queue needs no review: its check follows those of the changes in it.")
        return None
    if run and run.refresh:
        from reviewbot.intake.refresh import refresh

        if request.post:
            try:
                refresh(services, target.ref)
            finally:
                show_gate(services, target.ref)
        say("A vote or a reply needs no review: the verdict only follows what people did.")
        return None
    if run and run.comment:
        from reviewbot.intake.ci_comments import read_request

        asked = read_request(services, target.ref, run.comment, request)
        if isinstance(asked, str):
            say(f"Nothing was reviewed. {asked}")
            return None
        return replace(target, request=asked.request, asker=asked.asker)
    return target
