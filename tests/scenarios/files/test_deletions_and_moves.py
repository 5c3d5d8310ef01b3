"""Deleted files, moved code and changed line endings, from the merge request to the verdict."""

import pytest

from tests.support.world import calls_by, finding, numbered_lines, reviewing, submit

pytestmark = pytest.mark.either_forge


def functions(prefix, count):
    return "".join(
        f"def {prefix}_{n}(order):\n    return order.total * {n} + fee({n})\n\n" for n in range(count)
    )


def review(world, before, after):
    """The result, and what the lead reviewer was sent."""
    sent = []

    def lead(request):
        sent.append(request.text)
        return submit(*world.script.findings)

    world.script.answers |= {"generalist": lead, "code_quality": lead}
    result = world.review(world.merge_request(after, before)).json
    assert 0 < sum(call.usage.cache_write_tokens for call in reviewing(world.api)) <= 25_000
    assert not result["not_reviewed"]
    return result, "\n".join(sent)


def routed(world):
    [call] = calls_by(world.api, "router")
    return call.request.text


def test_a_deleted_package_is_named_with_what_still_uses_it(world):
    gone = {f"billing/plan{n}.py": functions(f"price{n}", 300) for n in range(50)}
    rest = {
        "shop.py": "from billing import plan7\n\ntotal = price3_0(order)\n",
        ".env": "price3_0=1\n",
    }
    result, sent = review(world, gone | rest, dict.fromkeys(gone))
    assert result["verdict"] == "approved"
    assert "50 files deleted in billing/" in sent
    assert "plan49.py" in sent
    assert "import of plan7 (shop.py:1)" in sent
    assert "price3_0 (shop.py:3)" in sent
    assert ".env" not in sent.partition("# The change")[2]
    assert "was cut short" in sent
    assert "50 files deleted in billing/" in routed(world)


def test_thousands_of_deleted_files_are_grouped_and_a_lone_check_is_read(world):
    gone = {f"old/area{n % 100}/page{n}.py": functions(f"view{n}", 2) for n in range(2_000)}
    gone["hooks/permissions.py"] = functions("check", 5) + "deny_unless_owner()\n"
    _, sent = review(world, gone | {"app.py": "x = 1\n"}, dict.fromkeys(gone))
    assert "-deny_unless_owner()" in sent
    assert "files deleted in old/" in sent


def test_a_deleted_binary_and_a_huge_file_are_said_by_name(world):
    gone = {"lib/codec.so": b"\x7fELF\0\0\1", "tables.py": functions("table", 25_000)}
    _, sent = review(world, gone | {"load.py": 'open("lib/codec.so")\n'}, dict.fromkeys(gone))
    assert "codec.so (load.py:1)" in sent
    assert "Defined: table_0, table_1" in sent
    assert "Defined: table_0, table_1" in routed(world)


def test_moved_code_is_sent_once_with_its_edit_and_findings_land(world):
    code = functions("charge", 60)
    stays = numbered_lines(400)
    before = {"orders.py": stays + code, "fees.py": "RATE = 2\n"}
    after = {"orders.py": stays, "fees.py": "RATE = 2\n" + code.replace("* 30 +", "* 30 -")}
    world.script.findings = [finding("fees.py", 90, "return order.total * 30 - fee(30)")]
    result, sent = review(world, before, after)
    assert sent.count("order.total * 12 + fee(12)") == 1
    assert "492-    return order.total * 30 + fee(30)" in sent
    assert "93+    return order.total * 30 - fee(30)" in sent
    assert "Old lines 401-491 moved unchanged to fees.py:2-92" in sent
    assert "Lines 2-92 came unchanged from orders.py" in sent
    assert "400 value_400 = 400" in sent
    assert [(each["path"], each["line"]) for each in result["findings"]] == [("fees.py", 93)]


def test_new_line_endings_are_said_and_the_one_edit_is_shown(world):
    before = {"rates.py": functions("rate", 700), "deploy": "#!/bin/bash\nmake \\\n  install\n"}
    after = {path: text.replace("* 400 +", "* 400 -").replace("\n", "\r\n") for path, text in before.items()}
    world.script.findings = [finding("rates.py", 1202, "return order.total * 400 - fee(400)")]
    result, sent = review(world, before, after)
    assert sent.count("Line endings were LF and are now CRLF.") == 2
    assert "This script has CRLF" in sent
    assert "continues a line, first on line 2" in sent
    assert "1202+    return order.total * 400 - fee(400)" in sent
    assert "rate_100" not in sent
    assert [each["line"] for each in result["findings"]] == [1202]


def test_a_new_encoding_is_said_with_the_one_edit(world):
    code = functions("tax", 500)
    after = code.replace("* 7 +", "* 7 -").encode("utf-16")
    _, sent = review(world, {"tax.py": code}, {"tax.py": after})
    assert "from utf-8 to utf-16" in sent
    assert "23+    return order.total * 7 - fee(7)" in sent
    assert "tax_100" not in sent
