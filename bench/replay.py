#!/usr/bin/env python3
"""Replays a built project's latest commits, and reports what tia selects for each.

It follows first parents back from HEAD until --commits of them touch C or C++
files, builds each commit in turn and compares it with its parent. Test times come
from one full run at HEAD. The checkout must be clean, and is put back at the end.

The strategy `default` is plain `tia run` at each commit, so it runs tests, and needs no
full run at HEAD: its own first run gives the times. The others read no stored results.

The strategy `traced` needs a build with -fplugin-arg-tia-trace. It is `symbol` with
a map that `tia trace` has brought up to date at the parent.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from edits import CODE
from project import Project, TestId


@dataclass(frozen=True)
class Row:
    commit: str
    touches_code: bool
    changes_hashes: bool
    fell_back: bool
    share_of_tests: float
    share_of_time: float
    strategy: str


def touches_code(project: Project, commit: str) -> bool:
    names = project.git("diff", "--name-only", "-z", "--relative", f"{commit}^", commit).split("\0")
    return any(Path(name).suffix in CODE for name in names)


def commits_to_replay(project: Project, wanted: int) -> list[str]:
    """Oldest first."""
    commits = []
    for commit in project.git("rev-list", "--first-parent", "--min-parents=1", "HEAD").split():
        if wanted == 0:
            break
        commits.append(commit)
        wanted -= touches_code(project, commit)
    return commits[::-1]


def build_at(project: Project, commit: str) -> bool:
    project.git("checkout", "--quiet", "--detach", commit)
    return project.rebuild()


def compare(project: Project, commit: str, baseline: Path, seconds: dict[TestId, float], strategy: str) -> Row:
    way: list[str | Path] = (["--map", baseline.with_suffix(".json")] if strategy == "traced" else
                             ["--no-trace", "--strategy", strategy])
    if strategy == "default":
        answer = project.ask("affected")
        for test in project.ask("run")["tests"]:
            seconds.setdefault(project.test_id(test), test["seconds"])
    else:
        answer = project.ask("affected", "--snapshot", baseline, "--no-cache", *way)
    everything = project.ask("run", "--all", "--dry-run")["tests"]
    total, selected = (sum(seconds.get(project.test_id(test), 0) for test in tests)
                       for tests in (everything, answer["tests"]))
    row = Row(commit, touches_code(project, commit),
              bool(project.ask("changes", "--snapshot", baseline)["symbols"]), answer["run_all"],
              len(answer["tests"]) / answer["total"], selected / total, strategy)
    print(f"{commit[:7]} {strategy:10} {row.share_of_tests:4.0%} of tests {row.share_of_time:4.0%} of time  "
          f"{'FALL-BACK: ' * row.fell_back}{answer['reason']}")
    if guesses := sum(" may " in test["reason"] for test in answer["tests"]):
        print(f"{guesses:12} selected for what they may use")
    for reason, count in Counter(test["reason"] for test in answer["tests"]).most_common(2):
        print(f"{count:12} {reason[:150]}", flush=True)
    return row


def print_changes(project: Project, baseline: Path) -> None:
    """For reading beside the commit's diff: each of them should have changed in meaning."""
    symbols = project.ask("changes", "--snapshot", baseline)["symbols"]
    for symbol in symbols:
        if symbol["change"] == "changed":
            print(f"{'':8}changed: {symbol['name'][:120]}  {symbol['file']}:{symbol['line']}")


def summarize(title: str, rows: list[Row]) -> None:
    narrowed = [row for row in rows if not row.fell_back]
    if narrowed:
        print(f"{title}: {len(rows)} commits, {len(rows) - len(narrowed)} fell back; the others selected "
              f"{mean(row.share_of_tests for row in narrowed):.1%} of the tests and "
              f"{mean(row.share_of_time for row in narrowed):.1%} of the test time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Project.add_arguments(parser)
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--times", type=Path, help="saved output of `tia run --all --format json` at HEAD")
    parser.add_argument("--strategies", nargs="+", default=["default"], metavar="NAME")
    parser.add_argument("--changes", action="store_true", help="also print each symbol whose hash changed")
    arguments = parser.parse_args()
    project = Project.from_arguments(arguments)
    project.require_clean()
    seconds: dict[TestId, float] = {}
    if arguments.times or "default" not in arguments.strategies:
        if not arguments.times and not project.rebuild():
            raise SystemExit("the project does not build")
        timed = json.loads(arguments.times.read_text()) if arguments.times else project.ask("run", "--all", "--no-save")
        seconds = {project.test_id(test): test["seconds"] for test in timed["tests"]}
    subprocess.run([project.tia, "cache", "clear", "-p", project.build], check=True, capture_output=True)

    commits = commits_to_replay(project, arguments.commits)
    start = project.git("branch", "--show-current").strip() or project.git("rev-parse", "HEAD").strip()
    rows: list[Row] = []
    try:
        with tempfile.TemporaryDirectory() as scratch:
            baseline = Path(scratch, "base.tia")
            for commit in [commits[0] + "^", *commits]:
                if not build_at(project, commit):
                    print(f"{commit[:7]} does not build; its changes count for the next commit")
                    continue
                if baseline.exists():
                    rows += [compare(project, commit, baseline, seconds, name) for name in arguments.strategies]
                    if arguments.changes:
                        print_changes(project, baseline)
                elif "default" in arguments.strategies:
                    for test in project.ask("run")["tests"]:
                        seconds.setdefault(project.test_id(test), test["seconds"])
                project.snapshot(baseline)
                if "traced" in arguments.strategies and commit != commits[-1]:
                    traced = project.ask("trace", "--map", baseline.with_suffix(".json"))
                    print(f"{'':8}traced {traced['recorded']}; {traced['failed']} failed, "
                          f"{traced['untraceable']} untraceable", flush=True)
    finally:
        project.git("checkout", "--quiet", start)
    for name in arguments.strategies:
        own = [row for row in rows if row.strategy == name]
        summarize(f"{name}, all", own)
        summarize(f"{name}, touching C or C++", [row for row in own if row.touches_code])
        summarize(f"{name}, changing a hash", [row for row in own if row.changes_hashes])


if __name__ == "__main__":
    main()
