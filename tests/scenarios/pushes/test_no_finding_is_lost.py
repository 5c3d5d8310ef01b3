"""Random lives of a merge request, through the whole pipeline, beside a model that knows only titles."""

import re
from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from reviewbot.sandbox.gitlab.site import MAINTAINER
from reviewbot.sandbox.messages import Reply
from tests.support import world as script

LINES = 2
PICK = st.integers(0, 11)
# Where it is, how grave, whether it repeats an earlier report word for word, and how it is ruled on.
REPORT = st.tuples(
    st.integers(0, LINES - 1),
    st.sampled_from(["critical", "warning"]),
    st.booleans(),
    st.sampled_from(["keep", "keep", "drop", "duplicate", "no ruling"]),
)
REPORTS = st.lists(REPORT, max_size=2)
FAILS = st.sampled_from([False, False, False, True])


class Life(RuleBasedStateMachine):
    """Few lines, so that most findings share one. The models are honest, but may be silent or fail."""

    def __init__(self, world, maintainer):
        super().__init__()
        self.world, self.maintainer, self.numbers = world, maintainer, count(1)
        self.lines = [f"line_{number} = 0" for number in range(LINES)]
        self.mr = world.merge_request(self.files)
        self.mr.project.add_member(maintainer, MAINTAINER)
        # By title: what must be open, what was fixed, and what was ever posted.
        self.outstanding, self.fixed, self.keys, self.reported = {}, {}, {}, []
        # Each reviewed head, with its lines and the titles that were open there.
        self.past, self.open = [], []

    @property
    def files(self):
        return {"app.py": "".join(f"{line}\n" for line in self.lines)}

    def edit(self, line):
        self.lines[line] = f"line_{line} = {next(self.numbers)}"
        self.mr.push(self.files)

    @initialize(reports=REPORTS)
    def opened(self, reports):
        self.review(reports)

    @rule(line=st.integers(0, LINES - 1), reports=REPORTS, fails=FAILS)
    def push(self, line, reports, fails):
        self.edit(line)
        self.review(reports, fails=fails)

    @rule(reports=REPORTS, fails=FAILS)
    def full_review(self, reports, fails):
        self.review(reports, fails=fails)

    @precondition(lambda self: self.outstanding)
    @rule(pick=PICK, reports=REPORTS, confirmed=st.booleans())
    def fix(self, pick, reports, confirmed):
        title = sorted(self.outstanding)[pick % len(self.outstanding)]
        self.edit(pick % LINES)
        self.review([(*report[:2], False, "keep") for report in reports], fix=title, confirmed=confirmed)

    @precondition(lambda self: self.fixed)
    @rule(pick=PICK, forced=st.booleans())
    def go_back(self, pick, forced):
        head, lines, titles = self.past[pick % len(self.past)]
        if lines == self.lines:
            return
        self.lines = list(lines)
        if forced:
            self.world.project.set_branch("feature", head)
        else:
            self.mr.push(self.files)
        self.outstanding |= {title: self.fixed.pop(title) for title in titles & self.fixed.keys()}
        self.review([])

    @precondition(lambda self: self.outstanding)
    @rule(pick=PICK)
    def dismiss(self, pick):
        title = sorted(self.outstanding)[pick % len(self.outstanding)]
        for thread in self.mr.threads:
            if title in thread.body:
                self.mr.resolve(self.maintainer, thread)
                self.outstanding.pop(title, None)
        self.review([])

    def review(self, reports, *, fails=False, fix=None, confirmed=True):
        found, rulings = [], {}
        for line, severity, repeats, ruling in reports:
            twins = [item for item in self.reported if item["quote"] == self.lines[line]]
            if repeats and twins:
                found.append(twins[0])
                continue
            title = f"Bug {next(self.numbers)}!"
            found.append(script.finding("app.py", line + 1, self.lines[line], severity, title))
            grave_enough = [old for old in self.keys if self.outstanding.get(old) in ("critical", severity)]
            if fails or ruling in ("keep", "no ruling") or (ruling == "duplicate" and not grave_enough):
                self.outstanding[title] = severity
                self.reported.append(found[-1])
            rulings[title] = {
                "ruling": ruling,
                "duplicate_of": self.keys[grave_enough[0]] if grave_enough else "",
            }
        if fix:
            rulings[fix] = {"ruling": "fixed" if confirmed else "keep"}
            if confirmed or self.outstanding[fix] == "warning":
                self.fixed[fix] = self.outstanding.pop(fix)

        def coordinator(request):
            if fails:
                return Reply(text="No rulings.")
            cases = re.findall(r"(?m)^## Finding (\d+)\n.*\n\n> (.*)", request.text)
            ruled = [{"finding": int(n), **rulings.get(title, {"ruling": "keep"})} for n, title in cases]
            return script.rule(*(each for each in ruled if each["ruling"] != "no ruling"))

        model = self.world.script
        model.findings, model.fixed = found, [self.keys[fix]] if fix else []
        model.answers["coordinator"] = coordinator
        self.open = self.world.review(self.mr, *(["--full"] if found else [])).json["findings"]
        self.keys |= {item["title"]: item["key"] for item in self.open}
        self.past.append((self.mr.head, list(self.lines), set(self.outstanding)))

    @invariant()
    def a_finding_stays_open_until_it_is_itself_fixed_or_dismissed(self):
        assert self.outstanding.items() <= {item["title"]: item["severity"] for item in self.open}.items()

    @invariant()
    def no_approval_stands_beside_an_open_critical(self):
        if "critical" in [*self.outstanding.values(), *(item["severity"] for item in self.open)]:
            assert not self.mr.approvals


def test_no_serious_finding_is_lost(world):
    world.set(REVIEWBOT_APPROVE="true")
    maintainer = world.forge.add_user("mia")
    run_state_machine_as_test(
        lambda: Life(world, maintainer),
        settings=settings(max_examples=7, stateful_step_count=9, suppress_health_check=list(HealthCheck)),
    )
