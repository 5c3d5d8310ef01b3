"""The events that are about the gate. Each is one of its own, so that a failure repeats nothing else."""

import logging

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.inbox_events import WHOLE_PROJECT, ChangeEvent, GateEvent, MergeGroupEvent, RerunEvent
from reviewbot.core.job_states import Origin
from reviewbot.core.verdict.gate import queue_gate
from reviewbot.forge.base import Refused
from reviewbot.jobs.gate import changes_at, gate_of_change, has_gate, label_of, update_gate
from reviewbot.jobs.services import Services
from reviewbot.store import events

log = logging.getLogger(__name__)


def schedule_gate(services: Services, ref: ChangeRef, previous_head: str | None = None) -> None:
    if not has_gate(services, ref):
        return
    events.add(services.db, ref, GateEvent())
    if previous_head:
        # Another change that has that head no longer waits for this one.
        events.add(services.db, ref._replace(number=WHOLE_PROJECT), GateEvent(head=previous_head))


def handle_gate(services: Services, ref: ChangeRef, event: GateEvent) -> None:
    if not has_gate(services, ref):
        return
    if ref.number == WHOLE_PROJECT:
        for each in changes_at(services, ref, event.head) if event.head else ():
            events.add(services.db, each, GateEvent())
        return
    try:
        update_gate(services, ref)
    except Refused as refusal:
        # An expired token gets mended.
        if refusal.status == 401:
            raise
        log.warning("The gate of %s was not set. %s", services.naming.label(ref), refusal)


def handle_rerun(services: Services, ref: ChangeRef, event: RerunEvent) -> None:
    """The check of an older head, or of a merge queue's commit, starts nothing."""
    if not has_gate(services, ref):
        return
    asked = ChangeEvent(
        actor=event.actor,
        actor_id=event.actor_id,
        origin=Origin.REQUEST,
        asked=[services.forge(ref.forge).bot.username],
        code_changed=False,
        full=True,
    )
    sharing = changes_at(services, ref, event.head)
    for each in [each for each in sharing if each.number == ref.number] or sharing:
        events.add(services.db, each, asked)


def answer_merge_group(services: Services, ref: ChangeRef, event: MergeGroupEvent) -> None:
    if not has_gate(services, ref):
        return
    checks = services.change(ref).checks
    members = [ref._replace(number=number) for number in checks.queued(event.branch)]
    gates = {}
    for member in members:
        change = services.change(member)
        gates[label_of(services, member)] = gate_of_change(services, change, change.snapshot())
    checks.report(event.head, queue_gate(gates))
