import re

from reviewbot.sandbox.messages import Reply
from tests.support.world import numbered_lines, reviewing, submit

BODY = "".join(f"    step_{n} = {n}\n" for n in range(1, 21))
MODULE = f"def unrelated():\n    return 'far away'\n\n\ndef total_price(cart):\n{BODY}    return step_10\n"
PROJECT = {
    "price.py": MODULE,
    "checkout.py": "from price import total_price\n\ntotal_price(None)\n",
    "tests/test_price.py": "total_price([])\n",
    "private/caller.py": "total_price(1)\n",
}
EDIT = {"price.py": MODULE.replace("step_10 = 10", "step_10 = 11")}


def test_the_patch_comes_with_the_uses_of_its_functions_name(world):
    world.set(REVIEWBOT_NEVER_SEND='["private/"]')
    world.review(world.merge_request(EDIT, PROJECT))

    sent = reviewing(world.api)[0].request.text
    assert "step_10 = 11" in sent and "step_1 = 1\n" not in sent
    assert re.findall(r"(?m)^- `total_price`.*", sent) == ["- `total_price`: checkout.py:1,3"]


def test_a_definition_of_the_same_name_in_another_file_is_listed(world):
    world.review(world.merge_request(EDIT, {"price.py": MODULE, "sale.py": "def total_price(cart): ...\n"}))

    assert "- `total_price`: sale.py:1\n" in reviewing(world.api)[0].request.text + "\n"


def test_context_can_be_turned_off(world):
    world.review(world.merge_request(EDIT, PROJECT | {".reviewbot.toml": "context = false"}))

    sent = reviewing(world.api)[0].request.text
    assert "step_10 = 11" in sent and "checkout.py" not in sent


def test_overlapping_reads_return_each_line_once_under_true_numbers(world):
    ranges = [(5, 25), (20, 33), (34, 35), (50, 51)]
    files = [{"path": "big.py", "first_line": first, "last_line": last} for first, last in ranges]
    world.script.answers["generalist"] = lambda request: (
        submit() if request.turn else Reply([("read_files", {"files": files})])
    )
    world.review(world.merge_request({"a.py": "x = 1\n"}, {"big.py": numbered_lines(60)}))

    [result] = reviewing(world.api)[-1].request.tool_results
    assert list(map(int, re.findall(r"value_(\d+)", result))) == [*range(5, 36), 50, 51]
    assert re.findall(r"@(\d+)\nvalue_(\d+) ", result) == [(n, n) for n in ("5", "10", "20", "30", "50")]


def test_a_path_can_be_read_as_it_was_shown(world):
    read = Reply([("read_files", {"files": [{"path": '"a\\tb.py"'}]})])
    world.script.answers["generalist"] = lambda request: submit() if request.turn else read
    world.review(world.merge_request({"a\tb.py": "x = 1\n"}))

    assert '### "a\\tb.py"' in reviewing(world.api)[0].request.text
    assert reviewing(world.api)[-1].request.tool_results[0].endswith("x = 1")
