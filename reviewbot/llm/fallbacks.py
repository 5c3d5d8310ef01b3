"""The models that a run may go on with when its own fails."""

from dataclasses import dataclass, replace

from reviewbot.core.models.catalogue import Catalogue
from reviewbot.core.plan import Assignment
from reviewbot.core.prompting import window
from reviewbot.llm.reply import Fault, Reply
from reviewbot.llm.request_size import RequestSize


def spared_by_backup(reply: Reply, model: str, assignment: Assignment, catalogue: Catalogue) -> Reply:
    """A key or a gateway may bar one model. If the key or the request is bad, the backup's call will say so."""
    backup = assignment.backup_model
    turned_away = reply.fault in (Fault.SETUP, Fault.REJECTED)
    if turned_away and backup and catalogue.name(model) not in catalogue.chain(backup):
        return replace(reply, fault=Fault.UNAVAILABLE)
    return reply


@dataclass(frozen=True)
class Fallbacks:
    assignment: Assignment
    size: RequestSize

    def all(self) -> list[str]:
        return self.size.client.permitted(self._chain())

    def later(self) -> list[str]:
        """Those that follow the present model."""
        chain = self._chain()
        model = self.size.conversation.model
        return self.size.client.permitted(chain[chain.index(model) + 1 :] if model in chain else [])

    def larger(self) -> list[str]:
        """The later ones with a larger window than the present model's."""
        tokens = self.size.window_of(self.size.conversation.model).tokens
        return [name for name in self.later() if self.size.window_of(name).tokens > tokens]

    def switch_to(self, model: str) -> None:
        """One provider's turns mean nothing to another, and a smaller window may not hold them."""
        conversation = self.size.conversation
        catalogue = self.size.settings.catalogue
        crosses = catalogue[model].provider != catalogue[conversation.model].provider
        shrinks = catalogue[model].context_tokens < catalogue[conversation.model].context_tokens
        overflows = shrinks and self.size.free_bytes(self.size.window_of(model)) < 0
        conversation.switch_to(model, afresh=crosses or overflows)

    def _chain(self) -> list[str]:
        """The model's chain and then the backup's, less those whose windows do not hold the prefix."""
        size = self.size
        firsts = filter(None, (self.assignment.model, self.assignment.backup_model))
        names = dict.fromkeys(name for first in firsts for name in size.settings.catalogue.chain(first))
        brief_bytes = window.size(size.brief)
        return [
            name
            for name in names
            if name == size.conversation.model
            or size.window_of(name).free_bytes(size.prefix, brief_bytes) >= 0
        ]
