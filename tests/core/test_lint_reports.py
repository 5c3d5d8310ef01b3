import json

import pytest

from reviewbot.core.errors import SetupError
from reviewbot.core.lint_reports import REPORT_BYTES, read_report
from reviewbot.core.remarks import LintResult


def sarif(location, **more):
    place = {"physicalLocation": {"artifactLocation": location, "region": {"startLine": 3}}}
    run = {
        "tool": {"driver": {"name": "ruff"}},
        "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "TOP"}, "TOP": {"uri": "file:///repo/"}},
        "artifacts": [{"location": {"uri": "src/a%20b.py"}}],
        "results": [{"ruleId": "F821", "message": {"text": "Undefined"}, "locations": [place], **more}, 7],
    }
    return json.dumps({"version": "2.1.0", "runs": [run, None]}).encode()


@pytest.mark.parametrize(
    ("location", "root"),
    [
        ({"uri": "./src/a%20b.py"}, ""),
        ({"uri": "src/a%20b.py", "uriBaseId": "%SRCROOT%"}, ""),
        ({"uri": "a%20b.py", "uriBaseId": "SRC"}, "/repo"),
        ({"uri": "file:///repo/src/a%20b.py"}, "/repo"),
        ({"uri": "file:/repo/src/a%20b.py"}, "/repo/"),
        ({"uri": "file:///c%3A/repo/src/a%20b.py"}, "C:\\repo"),
        ({"uri": "C:\\repo\\src\\a b.py"}, "C:\\repo"),
        ({"index": 0}, ""),
    ],
)
def test_sarif_paths_are_read_as_tools_write_them(location, root):
    expected = LintResult(tool="ruff", path="src/a b.py", line=3, rule="F821", message="Undefined")
    assert read_report(sarif(location), root) == [expected]


@pytest.mark.parametrize(
    "more", [{"kind": "pass"}, {"suppressions": [{"kind": "inSource"}]}, {"locations": []}]
)
def test_what_is_no_result_on_a_line_is_left_out(more):
    assert read_report(sarif({"uri": "a.py"}, **more)) == []


def test_code_quality_is_read_with_lines_or_positions():
    places = [{"lines": {"begin": "2"}}, {"positions": {"begin": {"line": 4}}}, {}]
    issues = [
        {"description": "Bad", "severity": "blocker", "location": {"path": "5%20.py", **at}} for at in places
    ]
    results = read_report(json.dumps(issues).encode("utf-8-sig"))
    assert [(each.path, each.line, each.level) for each in results] == [
        ("5%20.py", n, "error") for n in (2, 4)
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"<xml/>", "not JSON"), (b"[" * 100_000, "not JSON"), (b"{}", "neither"), (b'[{"a": 1}]', "neither")],
    ids=["xml", "deep", "object", "list"],
)
def test_another_kind_of_file_is_refused(data, message):
    with pytest.raises(SetupError, match=message):
        read_report(data)


def test_a_report_past_the_limit_is_refused():
    with pytest.raises(SetupError, match="larger than 20 MB"):
        read_report(bytes(REPORT_BYTES + 1))
