"""Checks every model in use. Each is tried once, and all side by side."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from reviewbot.core.change_ref import LOCAL, ChangeRef
from reviewbot.core.config.overrides import Overrides
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.config.routing import SMALL_AT_ANTHROPIC, Routing
from reviewbot.core.errors import SetupError
from reviewbot.core.notes import wording
from reviewbot.core.prompting.team import coordinator
from reviewbot.core.roles import COORDINATOR
from reviewbot.jobs.model_probe import Probed, probe
from reviewbot.jobs.services import Services
from reviewbot.setup.forge_checks import Inconclusive

_SIDE_BY_SIDE = 16


def routings_in_use(services: Services) -> list[Routing]:
    """One for each kind of project that is reviewed."""
    # A rule's pattern matches itself, so it stands for the projects that the rule covers.
    rules = services.current_rollout().projects
    projects = [
        ChangeRef(forge, path, None)
        for forge in services.settings.forges or [LOCAL]
        for path in ("", *(rule.match for rule in rules))
    ]
    reviewed = [project for project in projects if services.policy(project).mode != "off"]
    return [services.routing(project) for project in reviewed or projects[:1]]


def _chosen_models(config: ReviewConfig) -> Iterator[str]:
    yield config.model
    # The default small model is not needed, since `model` stands in for it.
    if config.small_model and config.small_model != SMALL_AT_ANTHROPIC:
        yield config.small_model
    for reviewer in (*config.reviewers.values(), *config.extra_reviewers.values()):
        if reviewer.enabled and reviewer.model:
            yield reviewer.model
    if config.reviewer(COORDINATOR).enabled:
        yield coordinator(config).model


def models_in_use(services: Services, overrides: Overrides) -> list[str]:
    """Those that the operator's settings lead to, with their fallbacks, whether turned off or not."""
    names: list[str] = []
    for routing in routings_in_use(services):
        config = routing.apply(routing.defaults, overrides)[0]
        for model in filter(None, (*_chosen_models(config), config.small_model)):
            names += routing.chain(model)
    return list(dict.fromkeys(names))


def _why_unusable(model: str, routing: Routing) -> str:
    if refusal := routing.refusal(model):
        return (
            f"No model is left: {refusal}. Name one of the pinned providers' as the rule's `settings.model`."
        )
    return f"{model} is turned off. Run `reviewbot config unset models.{model}.enabled`."


def _each_once(faults: Mapping[str, str]) -> Iterator[str]:
    """From each model's fault. One that differs only by the model's name, such as a missing key, is said once."""
    sharing: dict[str, list[str]] = defaultdict(list)
    for model, fault in faults.items():
        sharing[fault.replace(model, "")].append(model)
    for first, *others in sharing.values():
        yield faults[first]
        if others and first in faults[first]:
            yield f"The same goes for {', '.join(others)}."


def _require_none(faults: Iterable[str]) -> None:
    if found := [fault for fault in dict.fromkeys(faults) if fault]:
        raise SetupError(" ".join(found))


class ModelChecks:
    """Every check but `keys` speaks only of the models that answered."""

    def __init__(self, services: Services, routings: Iterable[Routing], overrides: Overrides) -> None:
        self._catalogue = services.settings.catalogue
        self._unusable: list[str] = []
        # The patterns of the rules that use each model. "" stands for the projects that no rule matches.
        self._users: dict[str, set[str]] = defaultdict(set)
        for routing in routings:
            for model in _chosen_models(routing.apply(routing.defaults, overrides)[0]):
                chain = list(filter(overrides.allows, routing.chain(model)))
                for name in chain:
                    self._users[name].add(routing.project)
                if not chain:
                    self._unusable.append(_why_unusable(model, routing))
        models = list(self._users)
        with ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
            self._probed = dict(zip(models, pool.map(partial(probe, services), models), strict=True))

    @property
    def answered(self) -> dict[str, Probed]:
        return {model: probed for model, probed in self._probed.items() if not probed.key_fault}

    def keys(self) -> str:
        faults = {model: probed.key_fault for model, probed in self._probed.items() if probed.key_fault}
        _require_none([*self._unusable, *_each_once(faults), *self._who_uses(faults)])
        return f"{', '.join(self._probed)} {'accepts' if len(self._probed) == 1 else 'accept'} it."

    def _who_uses(self, models: Collection[str]) -> Iterator[str]:
        """Says where each was chosen, unless every project uses it."""
        everyone = set().union(*self._users.values())
        partly_used = [model for model in models if self._users[model] != everyone]
        for pattern in sorted(everyone):
            own = ", ".join(model for model in partly_used if pattern in self._users[model])
            if own and pattern:
                yield f"The rule for `{pattern}` uses {own}."
            elif own:
                yield (
                    f"Projects that no rule matches use {own}: set REVIEWBOT_MODEL to another model, or turn "
                    'them off with a first rule of `match = "*"` and `mode = "off"`, and give the others a `mode`.'
                )

    def tools(self) -> str:
        _require_none(probed.tools_fault for probed in self.answered.values())
        return f"{wording.count(len(self.answered), 'model')} called a tool and took its result."

    def cache(self) -> str:
        _require_none(probed.cache_fault for probed in self.answered.values())
        return " ".join(probed.cache for probed in self.answered.values())

    def prices(self) -> str:
        unpriced = [
            f"{model} has no price, so budgets count it as the dearest model. In REVIEWBOT_MODELS, give it "
            "a `price` (0 if it is free), or name the model that it is as its `base`."
            for model, probed in self.answered.items()
            if probed.cost is None
        ]
        if unpriced:
            raise Inconclusive(" ".join(unpriced))
        cost = sum(probed.cost or 0 for probed in self.answered.values())
        return f"Each model has one. These checks cost {wording.dollars(cost)}."

    def windows(self) -> str:
        _require_none(probed.window_fault for probed in self.answered.values())
        smallest = min(self._catalogue[model].context_tokens for model in self.answered)
        return f"The smallest holds {smallest:,} tokens."
