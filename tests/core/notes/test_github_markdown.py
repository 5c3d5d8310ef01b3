"""What we post on GitHub, as GitHub's own parser renders it."""

import re
from dataclasses import replace
from html.parser import HTMLParser
from random import Random
from urllib.parse import unquote, urlsplit

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewbot.core import limits
from reviewbot.core.comments import answers
from reviewbot.core.files.paths import LANGUAGES
from reviewbot.core.findings.finding import Finding, Position, Statement
from reviewbot.core.notes import finding_notes
from reviewbot.core.notes.markdown import code
from reviewbot.core.notes.markers import Raised, Update, read_marker
from reviewbot.core.notes.places import FileLinks, place_text
from reviewbot.core.notes.rendering import summary_text
from reviewbot.core.review_state import BreakGlass, MissingReview, ReviewState, Skipped, Version
from reviewbot.forge.github.flavored_markdown import MARKUP
from tests.core.notes.test_markdown import PIECES

VERSION = Version(base="a" * 40, head="b" * 40)
ON_GITHUB = [
    *[
        "@org/team",
        "GH-1",
        "gh-2",
        "o/r#3",
        "o/r@abcdef1",
        "o/r/pull/4",
        "Fixes #5",
        "JIRA-6",
        ":octocat:",
        "語",
    ],
    *["https://github.com/o/r/issues/1", "www.a.test", "mailto:a@b.test", "&#35;1", "$x$", "$`x`$", "\n$$\n"],
    *[
        "\n> [!NOTE]\n",
        "[^1]",
        "\n[^1]: a",
        "\n- [x] a",
        "\n|a|b|\n|-|-|\n",
        "~~a~~",
        "\n!deploy",
        "\n.deploy",
    ],
    *["\n```mermaid\n", "\n```suggestion\n", "\n```geojson\n", "\n@dependabot merge", "\n/lgtm"],
    "\n<!-- reviewbot:summary v1 eJyrrgUAAXUA+Q== -->",
]
hostile = st.lists(st.sampled_from([*PIECES, *ON_GITHUB]), max_size=20).map("".join)
# GitHub looks for these after parsing, in all text outside code.
LIVE = re.compile(r"(?i)[@$]|#\d|gh-\d|/pull/\d|\b[0-9a-f]{7,40}\b|:octocat:|\bJIRA-\d")
COMMAND = re.compile(r"(?m)^(?:/approve|/lgtm|/merge|!deploy|@dependabot merge)")
SPECIAL_FENCES = {"math", "mermaid", "geojson", "topojson", "stl", "suggestion"}
PROSE = {"p", "ul", "ol", "li", "strong", "code", "pre"}
THREAD = PROSE | {"details", "summary"}


class Page(HTMLParser):
    def __init__(self, note):
        super().__init__()
        self.tags, self.links, self.fences, self.comments = set(), [], [], []
        self.text, self._in_code, self._in_fence = "", False, False
        # Raw HTML is let through, so that it shows here.
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.feed(cmarkgfm.github_flavored_markdown_to_html(note, options))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._in_code |= tag == "code"
        if tag == "pre":
            self._in_fence = True
            self.fences.append([dict(attributes).get("lang", ""), ""])
        if tag == "a":
            self.links.append(dict(attributes)["href"])

    def handle_endtag(self, tag):
        if tag == "code":
            self._in_code = self._in_fence = False
        self.text += "\n"

    def handle_data(self, data):
        if self._in_fence:
            self.fences[-1][1] += data
        self.text += "\n" if self._in_code else data

    def handle_comment(self, data):
        self.comments.append(data)


def assert_inert(note, tags=PROSE, *, markers=0, links=(), own=r"(?!)"):
    page = Page(note)
    assert page.tags <= tags
    assert not LIVE.search(re.sub(own, "", page.text))
    assert not {language for language, _ in page.fences} & SPECIAL_FENCES
    assert set(page.links) == set(links)
    assert len(page.comments) == note.count("<!--") == markers
    assert not COMMAND.search(note)
    assert not note.startswith(".")


def bug(**fields):
    fields["position"] = Position(old_path="a.py", new_path="a.py", new_line=5, hunk=(1, 9))
    return Finding(
        **{"key": "k", "severity": "warning", "title": "A bug", "path": "a.py", "line": 5, **fields}
    )


@settings(max_examples=600)
@given(hostile)
@example(".deploy")
def test_hostile_text_is_inert(text):
    for render in (MARKUP.inline, MARKUP.prose, MARKUP.block, code):
        assert_inert(render(text))


@pytest.mark.parametrize("piece", ON_GITHUB)
def test_each_piece_is_live_as_written_and_inert_as_posted(piece):
    written = f"{piece}[^1]\n\n[^1]: a".strip() if "[^1]" in piece else piece.strip()
    with pytest.raises(AssertionError):
        assert_inert(written if piece != "語" else "語@a")
    assert_inert(MARKUP.prose(written))


def test_no_language_has_a_meaning_of_its_own():
    for language in {*LANGUAGES, *LANGUAGES.values()}:
        assert_inert(MARKUP.block("a", language))


@settings(max_examples=200)
@given(hostile, hostile)
def test_whole_notes_are_inert(text, name):
    standard = Statement(id=name, level="MUST", enforced=True, text=text)
    finding = bug(title=name, path=name, explanation=text, suggestion=text, reason=text, standard=standard)
    dismissed = finding.changed(key="d", status="dismissed", dismissed_by=name, dismissal_reason=text)
    state = ReviewState(
        version=VERSION,
        overview=text,
        findings=[finding, finding.changed(key="w", waiting=True), dismissed],
        notices=[text],
        unfinished=[text],
        not_reviewed=[Skipped(path=name, reason=text, waiver=name)],
        digested={name: "lock file"},
    )
    overridden = state.model_copy(
        update={
            "break_glass": BreakGlass(by=name, reason=text, head=VERSION.head, target_branch=name),
            "missing_review": MissingReview(failed=True, reason=text),
        }
    )
    for each in (state, overridden):
        summary = summary_text(each, {"d": 5}, MARKUP)
        tags = PROSE | {"h2", "h3", "a", "details", "summary"}
        assert_inert(summary, tags, links=[MARKUP.note_link(5)], own=r"\$0\.00")
    assert_inert(finding_notes.thread_note(finding, VERSION, MARKUP), THREAD, markers=1)
    for event in ("fixed", "worse"):
        update = Update(event=event, head=VERSION.head, finding=finding)
        assert_inert(finding_notes.update_note(update, MARKUP), markers=1)


@given(hostile)
def test_no_file_name_breaks_out_of_its_link(name):
    path = f"a{name.replace('/', '')}"
    text = place_text(bug(path=path, first=5, last=7), VERSION, FileLinks("https://forge.test/blob", "-L"))

    [link] = Page(text).links
    assert_inert(text, {"p", "a", "code"}, links=[link])
    address = urlsplit(link)
    assert (unquote(address.path), address.fragment) == (f"/blob/{VERSION.head}/{path}", "L5-L7")


def test_the_prompt_is_dropped_before_any_of_the_finding():
    finding = bug(explanation="Why. " * 100, suggestion="fixed = 1")
    whole = finding_notes.thread_note(finding, VERSION, MARKUP)
    shorter = finding_notes.thread_note(finding, VERSION, replace(MARKUP, note_bytes=len(whole.encode()) - 1))

    assert [Page(note).fences[-1][0] for note in (whole, shorter)] == ["text", "python"]
    assert read_marker(shorter, Raised) == read_marker(whole, Raised)


def test_our_own_words_notify_nobody():
    table = {"table", "thead", "tbody", "tr", "th", "td"}
    assert_inert(answers.help_text("reviewbot", MARKUP.terms), PROSE | table)
    assert_inert(answers.dismissal_form("reviewbot"))
    assert_inert(answers.break_glass_lapsed("dev"))


@given(hostile)
def test_only_the_note_for_the_fixs_own_lines_has_a_one_click_fix(text):
    finding = bug(first=4, last=7, suggestion=f"a{text}", one_click=True)
    assert_inert(finding_notes.thread_note(finding, VERSION, MARKUP), THREAD, markers=1)
    if fix := finding_notes.range_fix(finding, VERSION, MARKUP):
        assert (fix.first, fix.last) == (4, 7)
        assert Page(fix.body).fences[:-1] == [["suggestion", finding.suggestion.removesuffix("\n") + "\n"]]


@pytest.mark.parametrize(("first", "last", "offered"), [(1, 9, True), (0, 5, False), (5, 10, False)])
def test_a_one_click_fix_lies_in_one_hunk(first, last, offered):
    finding = bug(first=first, last=last, suggestion="a", one_click=True)
    assert bool(finding_notes.range_fix(finding, VERSION, MARKUP)) == offered


def test_a_decorator_is_no_command():
    assert MARKUP.suggestion("@cache\ndef f(): ...", 0, 1) == "```suggestion\n@cache\ndef f(): ...\n```"


@settings(max_examples=300)
@given(st.lists(hostile, min_size=3, max_size=8).map("\n".join), st.integers(100, 300))
def test_a_cut_text_is_inert_and_leaves_no_fence_open(text, room):
    clipped = replace(MARKUP, note_bytes=room).clipped(MARKUP.prose(text))
    assert len(clipped.encode()) <= room
    assert_inert(f"{clipped}\n\n<!-- last -->", markers=1)


def test_the_longest_finding_fits_its_thread():
    random = Random(0)

    def text(length=limits.FINDING_CHARS):
        return "".join(chr(random.randrange(0x20000, 0x2A000)) for _ in range(length))

    finding = bug(
        path=text(1_000), explanation=text(), code=text(), suggestion=text(), first=5, last=5, one_click=True
    )
    update = Update(event="back", head=VERSION.head, finding=finding)
    opening = finding_notes.thread_note(finding, VERSION, MARKUP)
    replies = [
        finding_notes.update_note(update, MARKUP),
        finding_notes.concession_note(text(), update, MARKUP),
    ]

    assert max(len(note.encode()) for note in (opening, *replies)) <= MARKUP.note_bytes
    assert read_marker(opening, Raised).finding.path == finding.path
    assert all(read_marker(reply, Update) for reply in replies)
    assert finding_notes.range_fix(finding, VERSION, MARKUP) is None
