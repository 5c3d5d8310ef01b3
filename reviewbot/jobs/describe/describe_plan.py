"""Plans a description. It calls no model and stores nothing."""

from reviewbot.core import limits, reviewers
from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.descriptions.own_part import without_own_part
from reviewbot.core.notes.bot_notes import recall
from reviewbot.core.plan import Assignment, JobPlan, Prefix, RunSpec, Starting
from reviewbot.core.prompting import prefix, shortening, window
from reviewbot.core.prompting.window import Window
from reviewbot.core.review_state import Skipped
from reviewbot.core.roles import DESCRIBER
from reviewbot.jobs.posting.lookups import read_notes
from reviewbot.jobs.services import Services
from reviewbot.jobs.starting import open_change
from reviewbot.llm.tools import definitions
from reviewbot.resources import prompt
from reviewbot.store import setting_changes

_BRIEF = "Describe this change."
_NO_ROOM = "over the limit of one description"


def plan_description(services: Services, ref: ChangeRef) -> tuple[JobPlan, list[RunSpec]]:
    """One run, or none if no file can be read."""
    change = services.change(ref)
    *_, snapshot = change.until_settled(None)
    change.require_posting()
    authored = change.source(snapshot).model_copy(
        update={"description": without_own_part(snapshot.description)}
    )
    # The earlier state names the withheld files that a push has renamed.
    start = Starting(source=authored, earlier=recall(read_notes(change), snapshot.head))
    overrides = setting_changes.overrides(services.db)
    with open_change(services, ref, start, overrides, [], full=True) as (_, source, scope):
        config = scope.rules.config
    settings = services.settings
    block = Prefix(tools=definitions("submit_description"), rules=prompt(DESCRIBER), guidance="", change="")
    room = Window.smallest(settings.catalogue, [config.model], settings.max_tokens).required_room(
        block, _BRIEF
    )
    shortened = shortening.description(source, room)
    listing_room = int(room * window.LISTING_SHARE)
    for_patches = room - listing_room - window.size(prefix.change_block(shortened, [], [], [], []))
    files = window.those_that_fit(scope.files, min(for_patches, limits.PART_BYTES), prefix.patch)
    if len(files) < len(scope.files):
        # The digest that stands for a group may be among those left out.
        files = [file for file in files if not file.grouped]
    read = dict.fromkeys(file.path for file in files)
    state = scope.state
    state.not_reviewed += [
        Skipped(path=file.path, reason=_NO_ROOM, kind="unread")
        for file in scope.files
        if file.path not in read
    ]
    block.change = prefix.change_block(shortened, files, [], state.not_reviewed, [], listing_room)
    plan = JobPlan(
        source=source,
        config=config,
        state=state,
        tier=reviewers.tier_of(scope.files, scope.sensitive),
        lines=0,
        parts=[list(read)],
        since=scope.since,
        never_send=scope.private.never_send,
    )
    assignment = Assignment(reviewer=DESCRIBER, model=config.model, effort="low", brief=_BRIEF)
    return plan, [RunSpec(assignment, block)] if files else []
