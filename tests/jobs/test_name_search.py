import pytest

from reviewbot.core.masking.secrets import MASK
from reviewbot.jobs.change.name_parser import find_name
from reviewbot.sandbox.messages import Reply
from tests.jobs.test_tools import TOKEN, read, search
from tests.support.world import numbered_lines, submit

# Line 2 defines `pay`, line 3 uses it inside `run`, and line 4 only mentions it.
SOURCES = {
    "a.py": "\ndef pay(): pass\ndef run(): x = f'{pay()}'\ns = 'é pay'  # pay\n",
    "a.go": 'package a\nfunc (t T) pay() {}\nfunc run() { t.pay() }\nvar s = "pay" // pay\n',
    "a.rs": '\nfn pay() {}\nfn run() { assert!(pay()); }\nconst S: &str = "pay"; // pay\n',
    "a.js": "\nexports.pay = function () {};\nconst run = () => { const x = pay(); };\n'pay' // pay\n",
    "a.ts": "\nexport const pay = (): void => {};\nclass A { run() { return { pay }; } }\n'pay' // pay\n",
    "a.tsx": "\nfunction pay() {}\nfunction run() { return <a b={pay} />; }\n'pay' // pay\n",
    "a.java": 'class A {\nvoid pay() {}\nvoid run() { pay(); }\nString s = "pay"; } // pay\n',
    "a.cs": 'class A {\nvoid pay() {}\nvoid run() { pay(); }\nstring s = "pay"; } // pay\n',
    "a.rb": "\ndef pay; end\ndef run; pay; end\n'pay' # pay\n",
    "a.php": "<?php\nfunction pay() {}\nfunction run() { pay(); }\n'pay'; // pay\n",
}
PASSWORD = "q7Zr2Lk9" + "Xw4Tb8Nc"
FILES = {
    "shop.py": f"import os\n\n@cached\ndef charge(card):\n    key = '{TOKEN}'\n    card.bill()\n    return key\n\nx = 1\n",
    "till.py": "def sell(card):\n    total = 1\n    charge(card)\n    return total\n",
    "broken.py": "def (:\ncharge(\n",
    "run.sh": f"charge now\nDB_PASSWORD={PASSWORD}\n",
    "customers/vip.py": "def charge(private): charge(private)\n",
    "big.py": "def big():\n" + "    often()\n" * 200,
    "log.txt": "filler\n" * 12 + f"token = '{TOKEN}'\n",
}


@pytest.fixture
def talk(world):
    """Has the lead reviewer make one call a turn, and returns the results."""
    world.set(REVIEWBOT_NEVER_SEND='["customers/"]')

    def talk(*calls):
        results = []

        def answer(request):
            blocks = [
                block for each in request.messages for block in each["content"] if isinstance(block, dict)
            ]
            results[:] = [block["content"] for block in blocks if block["type"] == "tool_result"]
            return Reply(tool_calls=[calls[len(results)]]) if calls[len(results) :] else submit()

        world.script.answers["code_quality"] = answer
        assert world.review(world.merge_request({"new.py": numbered_lines(150)}, FILES)).status == 0
        return results

    return talk


def find(what, name, **more):
    return search({"pattern": name, "find": what, **more})


@pytest.mark.parametrize(("definitions", "place"), [(True, (2, 2, 2)), (False, (3, 3, 3, "run"))])
def test_each_grammar_tells_definitions_from_uses_and_both_from_mentions(definitions, place):
    found = find_name("pay", list(SOURCES.items()), 60, definitions=definitions)
    for path, places in zip(SOURCES, found, strict=True):
        assert [each[: len(place)] for each in places] == [place], path


def test_files_that_the_parser_has_no_time_for_count_as_not_parsed():
    assert find_name("pay", list(SOURCES.items()), 0, definitions=True) == [None] * len(SOURCES)


def test_a_definition_and_its_uses_come_with_their_code(talk):
    definition, uses = talk(find("definition", "charge"), find("uses", "shop.charge()"))
    assert f"lines 3-7 of 9\n@3\n@cached\ndef charge(card):\n    key = '{MASK}'\n" in definition
    assert "till.py" not in definition
    assert "### till.py\nin sell:\n1 def sell(card):\n2     total = 1\n3     charge(card)\n4  " in uses
    assert "### shop.py" not in uses
    for text in (definition, uses):
        assert text.endswith("did not parse:\n### broken.py\n2 charge(\n### run.sh\n1 charge now")
        assert "private" not in text


def test_what_is_cut_or_could_not_be_found_says_so(talk):
    long, many, phrase, private = talk(
        find("definition", "big"),
        find("uses", "often"),
        find("uses", "def charge"),
        find("uses", "charge", path="customers"),
    )
    assert "lines 1-150 of 201" in long
    assert "cut: the definition ends at line 201" in long
    assert "cut: there may be more" in many
    assert "one bare name" in phrase
    assert "withheld" in private


def test_a_right_guess_at_a_masked_value_is_answered_like_a_wrong_one(talk):
    def guesses(part, whole):
        patterns = [part, f"{part}|masked", f"key(?=.*(?:{part}|masked))", f"filler|{part}", f"'.*{part}"]
        # One that a backtracking engine cannot finish after a right guess, and one that only the masked line has.
        patterns += [f"{part}(?:.?){{25}}(?:.*)*(?:.*)*[!%]", f"PASSWORD=$|{part}"]
        return search(
            part,
            *({"pattern": pattern, "regex": True} for pattern in patterns),
            {"pattern": whole[1:]},
            {"pattern": "PASSWORD=" + whole[:3]},
        )

    right, wrong, named = talk(
        guesses("q7Z", PASSWORD), guesses("q8Z", "q8" + PASSWORD), find("uses", "glpat")
    )
    right, wrong = ([row for row in text.split("\n") if not row.startswith("## ")] for text in (right, wrong))
    assert right == wrong
    assert "12 filler" in right
    assert "No uses" in named


def test_lines_are_sent_once_in_a_conversation(talk):
    _, shop, _, again = talk(
        find("definition", "charge"),
        read("shop.py"),
        read({"path": "new.py", "first_line": 10, "last_line": 149}),
        read({"path": "new.py", "first_line": 9}),
    )
    assert "Lines 3-7 of 9 were shown above." in shop
    assert again.split("\n\n") == [
        "### new.py, lines 9-9 of 150\n@9\nvalue_9 = 9",
        "### new.py\nLines 10-149 of 150 were shown above.",
        "### new.py, lines 150-150 of 150\n@150\nvalue_150 = 150",
    ]
