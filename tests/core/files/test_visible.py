"""Lines that differ look different to a model, and ordinary text is left alone."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewbot.core.files.diff import FilePatch, Hunk, Line
from reviewbot.core.files.text import decode, decode_losslessly, original_bytes
from reviewbot.core.files.visible import NO_NEWLINE, encoding_note, visible
from reviewbot.core.findings.anchor import Locator
from reviewbot.core.prompting import prefix
from reviewbot.core.quoting import file_lines

UNSEEN = "\r\0\ufeff\u202e\u2066\u200b\u200d\xa0\u2009\xad\u3164\ufe0f\U000e0041"
TEXTS = [*UNSEEN, *"a é\u212bÅ\u2400\ufffd\U0010fe80", "e\u0301", "⟦U+00A0⟧", "⟦CR⟧", "[masked credential]"]
TOKENS = [f" glpat-{body} " for body in ("x8Kq2LmZ7vRt4NcY9bWd", "p3Hs6JfA1uEo5GiT0zXk")]
pieces = st.sampled_from([*(text.encode() for text in TEXTS + TOKENS), b"\x80", b"\x81", b"\xc3"])
contents = st.lists(pieces, max_size=3).map(b"".join)


def appearance(row):
    drawn = (" " if char.isspace() else char for char in row if char.isspace() or char not in UNSEEN)
    return unicodedata.normalize("NFC", "".join(drawn))


@settings(max_examples=400, derandomize=True, deadline=None)
@given(contents, st.lists(st.tuples(pieces, st.booleans()), min_size=2, max_size=8, unique=True), contents)
def test_lines_that_differ_never_look_the_same(start, middles, end):
    raw = [(start + middle + end, ended) for middle, ended in middles]
    lines = [Line("+", 1, 1, decode_losslessly(line), "" if ended else NO_NEWLINE) for line, ended in raw]
    rows = prefix.patch_lines(lines).splitlines()
    assert len(rows) == len(set(map(appearance, rows))) == len(raw)
    assert [original_bytes(line.text) for line in lines] == [line for line, _ in raw]


def test_a_changed_credential_is_seen_to_change():
    lines = (Line("-", 1, 1, TOKENS[0]), Line("+", 2, 1, TOKENS[1]))
    shown = prefix.patch(
        FilePatch("a", "a", "modified", "1", "2", "100644", "100644", hunks=(Hunk("", lines),))
    )
    assert "glpat" not in shown
    assert ("⟦masked value 1⟧" in shown, "⟦masked value 2⟧" in shown) == (True, True)


@pytest.mark.parametrize(
    "text",
    [
        "Größe café",
        "日本語\u3000です",
        "می\u200cشود",
        "हिन्दी",
        "ภาษาไทยที่",
        "Tiếng Việt",
        "👩\u200d💻 ❤\ufe0f",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert visible(text) == text


@pytest.mark.parametrize("quote", ["if a\u200b == é:", "if a == é:", "if a⟦U+200B⟧ == e⟦U+0301⟧:"])
def test_a_quote_finds_a_marked_line(quote):
    assert Locator(file_lines("x = 1\nif a\u200b == e\u0301:\n".encode())).locate(quote) == [(2, 2)]


def test_a_false_byte_order_mark_hides_no_script():
    assert "rm -rf /srv/data" in decode(b"\xff\xfe\nrm -rf /srv/data\n").text
    text, encoding = decode("\ufeff# note\n".encode("utf-16-le") + b"\nrm -rf /srv/data\n")
    assert "rm -rf /srv/data" in encoding_note(encoding, [text])


def test_a_reading_that_would_lose_bytes_shows_them():
    # Shift-JIS spells one character in both of these ways.
    lines = file_lines("注文を取り消す\n".encode("cp932") * 9 + b"\x81\xe0\n\x87\x90\n")
    assert lines[-1] != lines[-2]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "Заказ отменён"),
        ("big5", "訂單已取消"),
        ("euc_jp", "注文を取り消す"),
        ("gbk", "订单已取消"),
        ("shift_jis", "注文を取り消す"),
        ("cp949", "주문이 취소됨"),
        ("cp1252", "Größe prüfen"),
        ("cp1252", "café"),
        ("cp1252", "José"),
        ("utf-8", "é"),
        ("utf-8-sig", "a"),
    ],
)
def test_a_few_words_among_code_are_read_in_their_encoding(encoding, words):
    text = "if order.is_cancelled: return the_label(order)\n" * 200 + f'LABEL = "{words}"\n'
    assert decode(text.encode(encoding)).text == text
