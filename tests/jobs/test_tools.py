import pytest

from reviewbot.core import limits
from reviewbot.core.masking.secrets import MASK
from reviewbot.sandbox.messages import Reply
from tests.support.world import numbered_lines, submit

TOKEN = "glpat-" + "q7Zp2Lx9Vb4Nc8Rt5Kw3"
BEFORE = {
    "src/app.py": "price = 1\n",
    "long.py": numbered_lines(1500),
    "wide.txt": ("w" * 1500 + "\n") * 200,
    "café/購物車.py": "größe = 1\n",
    "{a,b}/template.txt": "braces\n",
    "logo.png": b"\0" * 50,
    "conf.py": f"remote = '{TOKEN}'\n",
    ".env": "PRIVATE_A=1\n",
    "id_rsa": "PRIVATE_B=22\n",
    "customers/list.txt": "PRIVATE_C=333\n",
}
AFTER = {
    "src/app.py": "price = 2\n",
    "id_rsa": None,
    "moved.txt": BEFORE["id_rsa"],
    "copy.txt": BEFORE[".env"],
}


@pytest.fixture
def ask(world):
    """Has the lead reviewer make these tool calls, and returns the results that it is sent."""
    world.set(REVIEWBOT_NEVER_SEND='["customers/"]')

    results = []

    def ask(*calls):

        def answer(request):
            blocks = [
                block
                for message in request.messages
                for block in message["content"]
                if isinstance(block, dict)
            ]
            results[:] = [block for block in blocks if block["type"] == "tool_result"]
            return submit() if results else Reply(tool_calls=list(calls))

        world.script.answers["code_quality"] = answer
        assert world.review(world.merge_request(AFTER, BEFORE)).status == 0
        return [block["content"] for block in results]

    ask.results = results
    return ask


def read(*files):
    return "read_files", {"files": [{"path": file} if isinstance(file, str) else file for file in files]}


def search(*queries):
    return "search_code", {
        "queries": [{"pattern": item} if isinstance(item, str) else item for item in queries]
    }


def test_reading_the_head_the_base_a_range_and_a_folder(ask):
    window = {"path": "long.py", "first_line": 7, "last_line": 8}
    (text,) = ask(read("src/app.py", {"path": "./src/app.py", "base": True}, window, "src/", "logo.png"))
    assert text.split("\n\n") == [
        "### src/app.py, lines 1-1 of 1\n@1\nprice = 2",
        "### src/app.py (base), lines 1-1 of 1\n@1\nprice = 1",
        "### long.py, lines 7-8 of 1500\n@7\nvalue_7 = 7\nvalue_8 = 8",
        "### src\napp.py",
        "### logo.png\nThis file is binary.",
    ]


def test_searching(ask):
    (text,) = ask(search("price", {"pattern": r"_149\b", "regex": True}, {"pattern": "value", "path": "src"}))
    assert text.split("\n\n") == [
        "## price\n### src/app.py\n1 price = 2",
        "## _149\\b\n### long.py\n" + "\n".join(f"{n} value_{n} = {n}" for n in range(147, 152)),
        "## value\nNo match.",
    ]


def test_results_are_bounded(ask):
    long, wide, hits = ask(read("long.py"), read("wide.txt"), search({"pattern": "value", "path": "long.py"}))
    assert long.endswith("\n@1000\nvalue_1000 = 1000")
    assert len(wide) < limits.TOOL_RESULT_CHARS + 100
    assert "cut here" in wide
    assert hits.count("value_") == limits.SEARCH_HITS
    assert "more matches" in hits


def test_no_tool_shows_a_private_file_or_a_credential(ask):
    names = [".env", "/.env", "src/../.env", ".env/", "customers//list.txt", "moved.txt", "copy.txt"]
    files, hits = ask(
        read(*names, {"path": "id_rsa", "base": True}, "conf.py"),
        search("PRIVATE", {"pattern": "=", "path": ".env"}, "remote"),
    )
    # The four spellings of .env are one file.
    assert (files.count("withheld"), hits.count("No match."), hits.count("withheld")) == (5, 1, 1)
    for text in (files, hits):
        assert MASK in text
        assert "PRIVATE_" not in text
        assert TOKEN not in text


def test_the_file_system_is_out_of_reach(ask, tmp_path):
    outside = tmp_path / "outside.txt"
    for path in (outside, outside.with_name("outside.txt.too")):
        path.write_text("on disk\n")
    (text,) = ask(read(str(outside), "../" * 12 + f"{outside}.too", "HEAD", "a\0b"))
    assert text.count("No such file.") == 4


def test_a_bad_call_is_explained_and_the_run_goes_on(ask):
    many, pattern, lines = ask(
        read(*["long.py"] * 13),
        search({"pattern": "(", "regex": True}),
        read({"path": "long.py", "first_line": 2000}),
    )
    assert "12" in many
    assert "missing )" in pattern
    assert "the file has 1500" in lines


def test_a_search_shows_names_outside_ascii_as_they_are(ask):
    (text,) = ask(search("größe", {"pattern": "größe", "path": "café/購*.py"}))
    assert text.split("\n\n") == ["## größe\n### café/購物車.py\n1 größe = 1"] * 2


def test_braces_in_a_path_are_alternatives_or_a_name(ask):
    paths = ["{lib,src}/**", "*.{ts,py}", "{lib,{x,src}}/*.{ts,py}"]
    *found, named = ask(
        *(search({"pattern": "price", "path": path}) for path in paths),
        search({"pattern": "braces", "path": "{a,b}"}),
    )
    assert found == ["## price\n### src/app.py\n1 price = 2"] * 3
    assert "template.txt" in named


def test_a_search_that_could_not_have_matched_is_an_error(ask):
    paths = ["packages/{core,lib}/**", "scr", "!*.md", "@(src|lib)/*", "src, lib", "src/[a", r".*\.py$"]
    cases = [
        *(({"path": path}, "names no file") for path in paths),
        ({"path": "src/**.py"}, "`**` must"),
        ({"path": "{a,b}" * 40}, "too many alternatives"),
        ({"path": "customers"}, "withheld"),
        ({"pattern": r"1\nvalue_2", "regex": True}, "one line at a time"),
    ]
    texts = ask(*(search({"pattern": "price"} | query) for query, _ in cases))
    for text, (query, advice) in zip(texts, cases, strict=True):
        assert advice in text, query
        assert "No match" not in text
    assert all(block.get("is_error") for block in ask.results)


def test_one_bad_query_leaves_the_others_their_answers(ask):
    (text,) = ask(search({"pattern": "price", "path": "scr"}, "price", "price|cost"))
    bad, good, literal = text.split("\n\n")
    assert bad.startswith("## price\nError: ")
    assert good.endswith("1 price = 2")
    assert "set `regex`" in literal
