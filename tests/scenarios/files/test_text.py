"""Sources in any common encoding, and comments in languages without spaces."""

import pytest

from reviewbot.core.comments import commands, verdict_commands
from reviewbot.forge.gitlab.flavored_markdown import MARKUP
from reviewbot.sandbox.messages import Reply
from tests.support.world import finding, reviewing, submit


def sent(world):
    assert 0 < sum(call.usage.cache_write_tokens for call in reviewing(world.api)) <= 25_000
    return "\n".join(call.request.text for call in world.api.calls)


@pytest.mark.parametrize(
    ("start", "encoding"), [("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "utf-16-le")]
)
def test_utf_16_is_read_and_a_finding_gets_its_thread(world, start, encoding):
    def script(condition):
        text = (
            f"{start}-- 上海\r\n-- glpat-x8Kq2LmZ7vRt4NcY9bWd\r\nUPDATE users SET admin = 1{condition};\r\n"
        )
        return {"grant.sql": text.encode(encoding)}

    world.script.findings = [finding("grant.sql", 1, "UPDATE users SET admin = 1;", suggestion="SELECT 1;")]
    mr = world.merge_request(script(""), script(" WHERE id = 7"))
    (found,) = world.review(mr).json["findings"]
    assert "3+UPDATE users SET admin = 1;" in sent(world)
    assert "x8Kq2" not in sent(world)
    assert found["line"] == 3
    (thread,) = (note for note in mr.bot_notes if note.position)
    assert "```suggestion" not in thread.body
    assert "grant.sql:3" in thread.body


@pytest.mark.parametrize(
    ("encoding", "old", "new", "note"),
    [
        ("gbk", "发货", "拒绝", "read as gb18030, a guess"),
        ("shift_jis", "表示", "可能", "the bytes of 表能 end in ASCII \\"),
        ("cp1252", "£", "€", "read as cp1252, a guess"),
        ("cp1252", "cafe", "café", "read as cp1252, a guess"),
    ],
)
def test_older_encodings_are_read_and_get_no_one_click_fix(world, encoding, old, new, note):
    before, after = ({"shop.py": f'LABEL = "{word}"\nLIMIT = 1\n'.encode(encoding)} for word in (old, new))
    world.script.findings = [finding("shop.py", 2, "LIMIT = 1", suggestion="LIMIT = 2")]
    mr = world.merge_request(after, before)
    world.review(mr)
    assert f'1-LABEL = "{old}"\n1+LABEL = "{new}"' in sent(world)
    assert note in sent(world)
    assert "encoding changed" not in sent(world)
    (thread,) = (each for each in mr.bot_notes if each.position)
    assert ("LIMIT = 2" in thread.body, "```suggestion" in thread.body) == (True, False)


def test_the_tools_read_and_search_other_encodings(world):
    before = {
        "a.sql": "GO\r\nEXEC ship_order;\r\n".encode("utf-16"),
        "b.java": 's = "订单已取消";\n'.encode("gbk"),
    }
    calls = [
        ("search_code", {"queries": [{"pattern": "ship_order"}, {"pattern": "取消"}]}),
        ("read_files", {"files": [{"path": "a.sql"}, {"path": "b.java"}]}),
    ]
    world.script.answers["generalist"] = lambda request: submit() if request.turn else Reply(tool_calls=calls)
    world.review(world.merge_request({"app.py": "x = 1\n"}, before))
    for answer in (
        "a.sql\n1 GO\n2 EXEC ship_order;",
        'b.java\n1 s = "订单已取消";',
        "@1\nGO\nEXEC",
        '@1\ns = "订单已取消";',
    ):
        assert answer in sent(world)


def test_only_the_references_in_chinese_prose_become_code(world):
    world.script.findings = [
        finding("app.py", 1, "x = 1 / n", explanation="除数可能为零。详见#34的说明。先检查$n再计算。")
    ]
    mr = world.merge_request({"app.py": "x = 1 / n\n"})
    world.review(mr)
    assert "x = 1 / n" in sent(world)
    assert any("除数可能为零。详见`#34`的说明。先检查`$n`再计算。" in note.body for note in mr.bot_notes)


@pytest.mark.parametrize(
    ("text", "posted"),
    [("请问@mia这个", "请问`@mia`这个"), ("加上~缺陷", "加上`~`缺陷"), ("这是**重点**。", "这是**重点**。")],
)
def test_prose_without_spaces_is_inert(text, posted):
    assert MARKUP.prose(text) == posted


def test_commands_take_full_width_punctuation():
    assert commands.command_in("请@bot\uff0creview。", "bot") == commands.Command("review")
    assert commands.command_in("@bot remember金额用整数", "bot") == commands.Command("remember", "金额用整数")
    assert commands.command_in("@bot remember上次的问题吗\uff1f", "bot") is None
    assert not commands.mentions("@bot2你好", "bot")
    assert verdict_commands.dismissal_reason("@bot dismiss\uff1a误报", "bot") == "误报"
