import pytest

pytestmark = pytest.mark.either_forge


@pytest.mark.parametrize(("status", "read"), [("enforced", ["a.py", "b.py"]), ("approved", [])])
def test_a_repository_cannot_hide_files_from_an_enforced_standard(world, tmp_path, status, read):
    folder = tmp_path / "standards"
    folder.mkdir()
    (folder / "s.md").write_text(
        f"---\nid: s\nstatus: {status}\npaths: ['*.py']\n---\n# S\n\nIt MUST work.\n"
    )
    world.set(REVIEWBOT_STANDARDS_DIR=folder, REVIEWBOT_EXCLUDE='["excused.py"]')
    before = {
        ".reviewbot.toml": "exclude = ['a.*', 'excused.py']\n",
        ".gitattributes": "b.py linguist-generated\n",
    }
    mr = world.merge_request(dict.fromkeys(("a.py", "a.js", "b.py", "excused.py"), "x = 1\n"), before)
    plan = world.review(mr, "--dry-run").json
    assert sorted(plan["files"]) == read
    assert ("standards" in [item["reviewer"] for item in plan["reviewers"]]) == bool(read)
