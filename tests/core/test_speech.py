import pytest

from reviewbot.core.speech import Command, command_in, dismisses, glass_reason, mentions


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("  @BOT   Full   Review ", Command("full review")),
        ("Fixed.\r\n\r\n@bot, please review again!", Command("review")),
        ("> @bot cancel\n\n@bot pause", Command("pause")),
        ("@bot remember that we use `Decimal`\nfor money", Command("remember", "we use `Decimal` for money")),
        ("@bot remember when this broke?", None),
        ("@bot help me understand this", None),
    ],
)
def test_commands(body, command):
    assert command_in(body, "bot") == command


@pytest.mark.parametrize(
    "body",
    [
        "> @bot review",
        "> Try\n@bot review",
        ">>>\n@bot review\n>>>",
        "```\n@bot review",
        "Try:\n\n    @bot review",
        "`@bot review`",
        "Try <code>@bot review</code>",
        "<blockquote>\n\n@bot review\n\n</blockquote>",
        "Hidden <!--\n@bot review\n-->",
        "@bot2 review",
        "@bot.eu review",
        "me@bot review",
    ],
)
def test_what_is_not_said_to_the_bot(body):
    assert (command_in(body, "bot"), mentions(body, "bot")) == (None, False)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("break glass", ""),
        (" BREAK  Glass: `pay` is down", "`pay` is down"),
        ("**Break glass** - hotfix", "hotfix"),
        ("@bot\nbreak glass, hotfix", "hotfix"),
        ("Do not break glass", None),
        ("Break glass? Not yet.", None),
        ("> break glass", None),
        ("`break glass`", None),
        ("> What is it called?\n\nBreak glass", None),
        ("@ann break glass", None),
    ],
)
def test_break_glass(body, reason):
    assert glass_reason(body, "bot") == reason


def test_dismissals():
    assert all(map(dismisses, ["Won't fix", "acknowledged", "True. We will not fix this."]))
    assert not any(map(dismisses, ["> won't fix", "That won't fix it", "Acknowledged?"]))
