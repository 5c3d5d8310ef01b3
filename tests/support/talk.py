"""A merge request whose people talk to the running service through its webhook."""

from contextlib import ExitStack
from traceback import walk_stack

import pytest
from markdown_it import MarkdownIt

from reviewbot.cli.daemon import listen
from reviewbot.sandbox.gitlab import DEVELOPER, MAINTAINER, REPORTER
from reviewbot.sandbox.messages import Reply
from reviewbot.web.web_app import build_web_app
from reviewbot.web.web_server import serving
from reviewbot.worker.process import Service
from tests.support.web import SECRET, Web
from tests.support.world import finding, ref_of

BUG = "total = price / count"
GUEST = 10


def merge_request_with_people(world, **files):
    mr = world.merge_request({"app.py": f"{BUG}\n"}, {"README.md": "A shop.\n", **files})
    for name, level in (("mia", MAINTAINER), ("dev", DEVELOPER), ("rita", REPORTER)):
        mr.project.add_member(world.forge.add_user(name), level)
    mr.project.add_member(world.forge.add_user("linter", bot=True), MAINTAINER)
    world.script.findings = [finding("app.py", 1, BUG, "critical", "Divides by zero")]
    return mr


def is_summary(note):
    return "<!-- reviewbot:summary" in note.body.rpartition("\n")[2]


def summary_of(mr):
    [note] = filter(is_summary, mr.bot_notes)
    return note.body.rpartition("\n")[0]


def answers_to(mr, note):
    """The bot's answers, without their markers. On GitHub a plain comment has no thread, so they follow it."""
    answers = mr.bot_notes
    if note.position or ref_of(mr).forge == "gitlab":
        answers = [each for each in answers if each.discussion is note.discussion]
    else:
        answers = [each for each in answers if not each.position and not is_summary(each)]
    return [each.body.rpartition("\n")[0].strip() for each in answers if each.id > note.id]


class Talk:
    def __init__(self, world, service, web, mr):
        self.world, self.service, self.web, self.mr = world, service, web, mr

    def post(self, payload, settle=True):
        headers, body = self.world.forge.delivery(payload, SECRET)
        self.web.post(headers, data=body).raise_for_status()
        if settle:
            self.service.settle()

    def open(self, settle=True):
        self.post(self.mr.hook("open"), settle)
        return self

    def push(self):
        self.mr.push({"app.py": f"{BUG}\nversion = {len(self.mr.versions)}\n"})
        self.post(self.mr.hook("update"))

    def say(self, user, text, thread=None):
        self.note = self.mr.comment(user, text, thread)
        self.post(self.mr.note_hook(self.note))
        return answers_to(self.mr, self.note)

    def responder_says(self, outcome, answer=""):
        reply = Reply(tool_calls=[("submit_reply", {"outcome": outcome, "answer": answer})])
        self.world.script.answers["other"] = reply

    @property
    def emoji(self):
        return [award.name for award in self.note.awards]

    @property
    def summary(self):
        return summary_of(self.mr)


@pytest.fixture
def talking(world, start, tmp_path):
    """Starts the service, with approvals on. `files` are on the default branch. `rule` adds to the operator's."""
    rules = tmp_path / "rules.toml"

    def begin(files=None, rule="", **variables):
        rules.write_text(f'[[projects]]\nmatch = "acme"\nmode = "approve"\n{rule}\n')
        service = start(REVIEWBOT_CONFIG=rules, REVIEWBOT_WEBHOOK_SECRET=SECRET, **variables)
        services = service.services
        app = build_web_app(services, Service(service.wake, lambda: True), services.webhook_readers())
        listener = stack.enter_context(listen("127.0.0.1", 0))
        stack.enter_context(serving(app, listener))
        web = Web(services, listener.getsockname()[1])
        return Talk(world, service, web, merge_request_with_people(world, **files or {}))

    with ExitStack() as stack:
        yield begin


@pytest.fixture
def parsed(monkeypatch):
    """The texts that the product gave to the Markdown parser. The stand-in has a parser of its own."""
    texts, parse = [], MarkdownIt.parse

    def record(parser, text, *rest):
        if not any(
            frame.f_globals["__name__"].startswith(("reviewbot.sandbox.git", "reviewbot.sandbox.forge"))
            for frame, _ in walk_stack(None)
        ):
            texts.append(text)
        return parse(parser, text, *rest)

    monkeypatch.setattr(MarkdownIt, "parse", record)
    return texts
