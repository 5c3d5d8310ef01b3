"""Which pipelines a push creates from a CI configuration, and which one the merge check reads."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.ci import Job, branch_variables

if TYPE_CHECKING:
    from reviewbot.sandbox.gitlab.merge_request import MergeRequest
    from reviewbot.sandbox.gitlab.project import Project

_EDGE_STAGES = {".pre", ".post"}
_DEFAULT_STAGES = ["build", "test", "deploy"]
_KEYWORDS = {"default", "include", "stages", "variables", "workflow"}
_OPERAND = r'\$\w+|"[^"]*"'


@dataclass
class Pipeline:
    variables: dict[str, str]
    # Each job, with what its matching rule sets.
    jobs: dict[str, Json]

    @property
    def for_merge_request(self) -> bool:
        return self.variables["CI_PIPELINE_SOURCE"] == "merge_request_event"

    def succeeds(self, failing: Collection[str]) -> bool:
        """A manual job that may not fail blocks its pipeline."""
        return all(
            job.get("allow_failure") is True or (name not in failing and job.get("when") != "manual")
            for name, job in self.jobs.items()
        )


def branch_pipeline(config: Json, project: Project, branch: str) -> Pipeline | None:
    return _create(config, branch_variables(project, branch))


def merge_request_pipeline(config: Json, mr: MergeRequest) -> Pipeline | None:
    """GitLab tries to create one when a merge request is opened, and after each push to it."""
    return _create(config, Job(mr).variables())


def may_merge(pipelines: Collection[Pipeline], failing: Collection[str] = ()) -> bool:
    """Under "Pipelines must succeed". A merge request pipeline hides any branch pipeline of its commit."""
    head = max(pipelines, key=lambda pipeline: pipeline.for_merge_request, default=None)
    return head is not None and head.succeeds(failing)


def _create(config: Json, variables: dict[str, str]) -> Pipeline | None:
    workflow = config.get("workflow", {}).get("rules")
    if workflow and _matching_rule(workflow, variables) is None:
        return None
    # With no rules of either kind, a job is for branches and tags only.
    default_rules = [{}] if workflow else [{"if": '$CI_PIPELINE_SOURCE != "merge_request_event"'}]
    jobs = {}
    for name, job in config.items():
        if name in _KEYWORDS or name.startswith("."):
            continue
        stage = job.get("stage", "test")
        if stage not in {*config.get("stages", _DEFAULT_STAGES), *_EDGE_STAGES}:
            raise ValueError(f"{name} job: chosen stage {stage} does not exist")
        if (rule := _matching_rule(job.get("rules", default_rules), variables)) is not None:
            jobs[name] = job | rule | {"stage": stage}
    # Jobs in the edge stages alone do not make a pipeline.
    return Pipeline(variables, jobs) if {job["stage"] for job in jobs.values()} - _EDGE_STAGES else None


def _matching_rule(rules: list[Json], variables: dict[str, str]) -> Json | None:
    rule = next((rule for rule in rules if "if" not in rule or _holds(rule["if"], variables)), None)
    return None if rule is None or rule.get("when") == "never" else rule


def _holds(expression: str, variables: dict[str, str]) -> bool:
    """Patterns and parentheses are not modelled."""
    return any(
        all(_compare(term.strip(), variables) for term in choice.split("&&"))
        for choice in expression.split("||")
    )


def _compare(term: str, variables: dict[str, str]) -> bool:
    def value(operand: str) -> str | None:
        return variables.get(operand[1:]) if operand.startswith("$") else operand[1:-1]

    found = re.fullmatch(rf"({_OPERAND})(?: ([=!]=) ({_OPERAND}))?", term)
    if found is None:
        raise ValueError(f"The sandbox does not model the expression {term!r}.")
    left, operator, right = found.groups()
    return (value(left) == value(right)) == (operator == "==") if operator else bool(value(left))
