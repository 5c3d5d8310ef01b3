"""Bulky files that hold little to review cost little, and what matters in them is still seen."""

import base64
import json
import random

import pytest

from reviewbot.sandbox.messages import Reply
from tests.support.world import finding, reviewing, submit

pytestmark = pytest.mark.either_forge
EDIT = 'share = frame["paid"] / len(columns)'


def notebook(line, run, picture_bytes):
    pictures = [base64.b64encode(random.Random(run + n).randbytes(picture_bytes)).decode() for n in range(6)]
    cells = [
        {
            "cell_type": "code",
            "execution_count": run + n,
            "outputs": [{"output_type": "display_data", "data": {"image/png": picture}}],
            "source": [f"# Step {n}\n", f"{line}\n" if n == 3 else "draw()\n", "show()"],
        }
        for n, picture in enumerate(pictures)
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)


def sent_cheaply(world):
    assert 0 < sum(call.usage.cache_write_tokens for call in reviewing(world.api)) <= 25_000
    return "\n".join(call.request.text for call in world.api.calls)


@pytest.mark.parametrize("picture_bytes", [40_000, 90_000])
def test_a_notebook_that_was_run_again_sends_only_its_edit(world, picture_bytes):
    before = {"report.ipynb": notebook("share = 1", 10, picture_bytes)}
    after = {"report.ipynb": notebook(EDIT, 20, picture_bytes)}
    result = world.review(world.merge_request(after, before)).json
    assert (result["verdict"], result["not_reviewed"]) == ("approved", [])
    assert f"+{EDIT}" in sent_cheaply(world)
    assert "image/png" not in sent_cheaply(world)


@pytest.mark.parametrize("quote", [EDIT, f"{EDIT}\nshow()", json.dumps(EDIT + "\n") + ","])
def test_a_finding_in_a_notebook_lands_on_its_line(world, quote):
    text = notebook(EDIT, 20, 900)
    world.script.findings = [finding("report.ipynb", 2, quote)]
    mr = world.merge_request({"report.ipynb": text}, {"report.ipynb": notebook("share = 1", 10, 900)})
    (found,) = world.review(mr).json["findings"]
    assert "len(columns)" in text.split("\n")[found["line"] - 1]


def site(version):
    shapes = "".join(f'<path d="M{f"{n}.{version}5 " * 200}"/>\n' for n in range(120))
    snapshots = (f'exports[`card {n}`] = `\n<p class="v{version}-{n}" />\n`;\n' for n in range(700))
    messages = "".join(f'#: a.js:{n + version}\nmsgid "Item {n}"\nmsgstr "Ding {n}"\n\n' for n in range(600))
    return {
        "ui/card.js": f"export const width = {version};\n",
        "ui/__snapshots__/card.js.snap": "".join(snapshots),
        "art/map.svg": f'<svg>\n{shapes}<g onclick="track({version})"/>\n{shapes}</svg>\n',
        f"towns{version}.csv": "id,size\n" + "".join(f"{n},{n * version}\n" for n in range(9_000)),
        **{f"po/{language}.po": messages for language in ("de", "nl", "sv")},
    }


def test_snapshots_translations_pictures_and_tables_are_digested(world):
    result = world.review(world.merge_request(site(2), site(1))).json
    assert (result["verdict"], result["not_reviewed"]) == ("approved", [])
    text = sent_cheaply(world)
    assert all(part in text for part in ("width = 2", "track(2)", "A sample"))
    assert "a.js:" not in text


def test_reading_a_notebook_returns_its_lines_without_pictures(world):
    calls = iter([Reply(tool_calls=[("read_files", {"files": [{"path": "report.ipynb"}]})])])
    world.script.answers["generalist"] = lambda request: next(calls, submit())
    world.review(world.merge_request({"app.py": "x = 1\n"}, {"report.ipynb": notebook(EDIT, 20, 9_000)}))
    assert reviewing(world.api)[-1].request.text.count('"image/png": "…"') == 6
