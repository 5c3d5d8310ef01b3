"""Draws the cost of a job, from the file that `benchmarks.cost --json` keeps.

python -m benchmarks.chart FIGURES.json > docs/cost.svg
"""

import json
import sys
from pathlib import Path
from statistics import mean

COLOURS = {"writes": "#3b6fd4", "reads": "#8fb4f2", "input": "#9aa3af", "output": "#f0a030"}
NAMES = {"writes": "cache writes", "reads": "cache reads", "input": "plain input", "output": "output"}
LABELS = {"reference": "reference (computed)", "PR-Agent -i": "PR-Agent, incremental"}
LEFT, WIDTH, ROW = 200, 440, 36


def chart(systems):
    bars = {
        name: {kind: mean(row[kind] for row in rows) for kind in COLOURS} for name, rows in systems.items()
    }
    scale, height = WIDTH / max(sum(bar.values()) for bar in bars.values()), 100 + ROW * len(bars)
    shapes = [
        f'<rect width="720" height="{height}" fill="white"/>',
        '<text x="16" y="28" font-weight="bold">Mean cost of a job: scripted model, not a real bill</text>',
    ]
    for number, (name, bar) in enumerate(sorted(bars.items(), key=lambda item: sum(item[1].values()))):
        x, y = LEFT, 48 + ROW * number
        label = LABELS.get(name, name)
        shapes.append(f'<text x="{LEFT - 10}" y="{y + 17}" text-anchor="end">{label}</text>')
        for kind, usd in bar.items():
            shapes.append(
                f'<rect x="{x:.1f}" y="{y}" width="{usd * scale:.1f}" height="24" fill="{COLOURS[kind]}"/>'
            )
            x += usd * scale
        shapes.append(f'<text x="{x + 8:.1f}" y="{y + 17}">${sum(bar.values()):.3f}</text>')
    for number, (kind, colour) in enumerate(COLOURS.items()):
        x, y = LEFT + 125 * number, height - 32
        shapes.append(f'<rect x="{x}" y="{y}" width="12" height="12" fill="{colour}"/>')
        shapes.append(f'<text x="{x + 18}" y="{y + 11}" font-size="13">{NAMES[kind]}</text>')
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" style="font:15px sans-serif">'
    )
    return "\n".join((opening, *shapes, "</svg>"))


if __name__ == "__main__":
    print(chart(json.loads(Path(sys.argv[1]).read_text())))
