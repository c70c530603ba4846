#!/usr/bin/env python3
"""Draws the README's chart from the table in the measurements.

    bench/chart.py docs/measurements.md > docs/test-time.svg
"""

import argparse
import html
import re
from pathlib import Path

WAYS = [("whole programs", "#b9bec7"), ("tia", "#1f6feb"), ("tia with probes", "#63b3ff"), ("the floor", "#2f3640")]
LEFT, FULL, BAR, TOP = 100, 560, 9, 58


def rows_of(page: str) -> list[tuple[str, list[float]]]:
    """Each project with its shares of the test time, which stand behind those of the tests."""
    rows = [(line.split("|")[1].strip(), re.findall(r"[\d.]+%, ([\d.]+)%", line))
            for line in page.splitlines() if line.startswith("|")]
    return [(name, list(map(float, shares))) for name, shares in rows if len(shares) == len(WAYS)]


def draw(rows: list[tuple[str, list[float]]]) -> str:
    step = len(WAYS) * (BAR + 1) + 12
    width, height = LEFT + FULL + 50, TOP + step * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
             'font-size="13">', f'<rect width="{width}" height="{height}" fill="#fff"/>',
             f'<text x="{LEFT}" y="20" font-weight="bold">Share of the test time that a commit runs</text>']
    for n, (way, colour) in enumerate(WAYS):
        parts.append(f'<rect x="{LEFT + 145 * n}" y="32" width="11" height="11" fill="{colour}"/>'
                     f'<text x="{LEFT + 145 * n + 16}" y="42">{way}</text>')
    for row, (name, shares) in enumerate(rows):
        top = TOP + step * row
        parts.append(f'<text x="{LEFT - 8}" y="{top + 24}" text-anchor="end">{html.escape(name)}</text>')
        for n, (share, (_, colour)) in enumerate(zip(shares, WAYS)):
            y, length = top + n * (BAR + 1), FULL * share / 100
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>'
                         f'<text x="{LEFT + length + 4:.1f}" y="{y + 8}" font-size="10">{share:.0f}%</text>')
    return "\n".join([*parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("page", type=Path)
    print(draw(rows_of(parser.parse_args().page.read_text())))


if __name__ == "__main__":
    main()
