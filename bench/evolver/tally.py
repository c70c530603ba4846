"""Keeps one line of JSON for each seed, so that runs add up, and sums them up."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .case import BUILDS, RESULTS, WAYS, Case
from .judge import FLAKY, MISS, NO_ANSWER, WRONG_VERDICT
from .play import Played

Row = dict[str, Any]


def row_of(seed: int, case: Case, played: list[Played], seconds: float, problem: str) -> Row:
    steps = [{"kind": each.step.kind, "repair": each.step.repair, "switched": bool(each.step.switch),
              "tests": each.tests, "failing": each.failing,
              "uses": {way: asdict(use) for way, use in each.uses.items()},
              "findings": [asdict(finding) for finding in each.findings]} for each in played]
    return {"seed": seed, "build": case.build, "seconds": round(seconds, 1), "problem": problem, "steps": steps}


def append_row(log: Path, row: Row) -> None:
    with log.open("a") as stream:
        stream.write(json.dumps(row) + "\n")


def read_rows(logs: list[Path]) -> list[Row]:
    """A seed counts once, with its latest run."""
    rows = (json.loads(line) for log in logs for line in log.read_text().splitlines())
    return list({row["seed"]: row for row in rows}.values())


def table(head: list[str], lines: list[list[Any]]) -> str:
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in [head, ["---"] * len(head), *lines])


def broke(steps: list[Row], way: str) -> int:
    return sum(way in step["uses"] and step["uses"][way]["broken"] > 0 for step in steps)


def by_kind(steps: list[Row]) -> str:
    kinds = defaultdict(list)
    for step in steps:
        kinds[step["kind"]].append(step)
    return table(["Kind", "Edits", *(f"Failed a test: {way}" for way in WAYS)],
                 [[kind, len(own), *(broke(own, way) for way in WAYS)]
                  for kind, own in [*sorted(kinds.items()), ("all", steps)]])


def by_way(rows: list[Row]) -> str:
    lines = []
    for build in *BUILDS, "all":
        for way in WAYS:
            steps = [step for row in rows if build in (row["build"], "all") for step in row["steps"]
                     if way in step["uses"]]
            if tests := sum(step["tests"] for step in steps):
                lines.append([build, way, len(steps), broke(steps, way),
                              f"{sum(step['failing'] for step in steps) / tests:.0%}",
                              f"{sum(step['uses'][way]['selected'] for step in steps) / tests:.0%}",
                              sum(step["uses"][way]["selected"] == step["tests"] for step in steps)])
    return table(["Build", "Way of use", "Edits", "Failed a test", "Tests failing", "Tests selected",
                  "Edits that selected all"], lines)


def findings_of(row: Row) -> list[Row]:
    return [finding for step in row["steps"] for finding in step["findings"]]


def has_failed(row: Row) -> bool:
    return bool(row["problem"]) or any(finding["what"] != FLAKY for finding in findings_of(row))


def summary(rows: list[Row]) -> str:
    steps = [step for row in rows for step in row["steps"]]
    found = Counter(finding["what"] for row in rows for finding in findings_of(row))
    counts = ", ".join(f"{what}: {found[what]}" for what in (MISS, WRONG_VERDICT, NO_ANSWER, FLAKY))
    failed = " ".join(str(row["seed"]) for row in rows if has_failed(row))
    return (f"{by_kind(steps)}\n{by_way(rows)}\n"
            f"{len(rows)} projects and {len(steps)} edits, of which {broke(steps, RESULTS)} failed a test; "
            f"{sum(step['repair'] == 'revert' for step in steps)} reverts and "
            f"{sum(step['switched'] for step in steps)} branch switches; "
            f"{sum(row['seconds'] for row in rows):.0f} s of CPU time.\n"
            f"{counts}. Seeds that failed: {failed or 'none'}.")
