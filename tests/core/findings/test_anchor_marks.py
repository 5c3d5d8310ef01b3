from reviewbot.core.findings.anchor import Locator


def test_a_quote_may_keep_or_drop_the_marks_of_invisible_characters():
    lines = ["a = 1", "role = 'ad⟦U+200B⟧min'"]
    assert Locator(lines).locate("role = 'admin'") == Locator(lines).locate(lines[1]) == [(2, 2)]
