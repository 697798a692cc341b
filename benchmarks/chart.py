"""Draws each compiler's speed beside clang's, by field, as SVG."""

import math
from collections.abc import Mapping
from html import escape
from statistics import geometric_mean

COLOURS = {"Nu": "#1f6feb", "Polly": "#d29922", "gcc": "#8b949e"}
WIDTH, LEFT, RIGHT, TOP = 720, 130, 90, 40
BAR, GAP = 13, 10


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'
    )


def draw(times: Mapping[str, Mapping[str, float]]) -> str:
    """`times` has the seconds of each compiler for each `field/kernel`."""
    fields: dict[str, list[Mapping[str, float]]] = {}
    for name, row in times.items():
        fields.setdefault(name.split("/")[0], []).append(row)
    fields["all"] = list(times.values())
    means = {
        f"{field} ({len(rows)})": {
            compiler: geometric_mean(row["clang"] / row[compiler] for row in rows)
            for compiler in COLOURS
        }
        for field, rows in fields.items()
    }
    longest = math.ceil(max(max(row.values()) for row in means.values()))
    scale = (WIDTH - LEFT - RIGHT) / longest

    parts = [
        text(LEFT, 22, "Times the speed of clang -O3, geometric mean of the kernels")
    ]
    y = TOP
    for field, row in means.items():
        parts.append(text(LEFT - 8, y + BAR * len(row) / 2 + 4, field, "end"))
        for compiler, mean in row.items():
            parts.append(
                f'<rect x="{LEFT}" y="{y}" width="{mean * scale:.0f}" '
                f'height="{BAR - 1}" fill="{COLOURS[compiler]}"/>'
            )
            parts.append(
                text(LEFT + mean * scale + 5, y + BAR - 3, f"{mean:.1f} {compiler}")
            )
            y += BAR
        y += GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" '
            'font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )
