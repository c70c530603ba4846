#!/usr/bin/env python3
"""Plays a team's week from a project's history, on separate checkouts with one shared store.

Give it two or more built checkouts of one commit, which it takes for CI runners in turn.
Each job starts without local results. The latest commits become pull requests of one to
three pushes. Each is first pushed on the main branch as it was one merge earlier, if it
applies there, and is then rebased. Its last job is retried, and it is merged by fast-forward.

`--base` is compared with the job's merge base, and on main with main's previous commit.
A test's time is that of its first run. The checkouts are put back at the end.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from project import Project
from replay import build_at, commits_to_replay


@dataclass
class Tally:
    jobs: int = 0
    ran: int = 0
    everything: float = 0
    base: float = 0
    shared: float = 0

    def __str__(self) -> str:
        return (f"{self.jobs} jobs ran {self.ran} tests. Of the time of all tests, --base takes "
                f"{self.base / self.everything:.1%} and the store {self.shared / self.everything:.1%}")


@dataclass
class Team:
    runners: list[Project]
    store: str
    turn: int = 0
    seconds: dict[tuple[str, str], float] = field(default_factory=dict)
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))

    def time_of(self, tests: list[dict[str, Any]]) -> float:
        return sum(self.seconds.get((Path(test["binary"]).name, test["name"]), 0) for test in tests)

    def job(self, kind: str, commit: str, base: str) -> None:
        self.turn += 1
        runner = self.runners[self.turn % len(self.runners)]
        runner.git("fetch", "--quiet", str(self.runners[0].source), commit)
        if not build_at(runner, commit):
            print(f"{commit[:7]} {kind}: does not build")
            return
        subprocess.run([runner.tia, "cache", "clear", "-p", runner.build], check=True, capture_output=True)
        os.environ["TIA_REMOTE"] = "none"
        everything = runner.ask("run", "--all", "--dry-run")["tests"]
        by_base = runner.ask("affected", "--base", base, "--no-cache")["tests"]
        os.environ["TIA_REMOTE"] = self.store
        done = runner.ask("run")
        for test in done["tests"]:
            self.seconds.setdefault((Path(test["binary"]).name, test["name"]), test["seconds"])
        unproven = sum(test["result"] != "passed" or test.get("pending", False) for test in done["tests"])
        print(f"{commit[:7]} {kind}: ran {len(done['tests'])} of {len(everything)}, of which {unproven} did not "
              f"pass; --base selects {len(by_base)}", *done["notes"], sep="\n    ", flush=True)
        for name in (kind, "the week") if kind != "start" else ():
            tally = self.tallies[name]
            tally.jobs += 1
            tally.ran += len(done["tests"])
            tally.everything += self.time_of(everything)
            tally.base += self.time_of(by_base)
            tally.shared += self.time_of(done["tests"])

    def moved_onto(self, base: str, commits: list[str]) -> list[str]:
        """Empty if they do not apply there."""
        home, moved = self.runners[0], []
        home.git("checkout", "--quiet", "--detach", base)
        for commit in commits:
            picked = subprocess.run(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid",
                                     "cherry-pick", "--keep-redundant-commits", "-m1", commit],
                                    cwd=home.source, capture_output=True)
            if picked.returncode:
                home.git("cherry-pick", "--abort")
                return []
            moved.append(home.git("rev-parse", "HEAD").strip())
        return moved

    def play(self, commits: list[str]) -> None:
        earlier = main = self.runners[0].git("rev-parse", commits[0] + "^").strip()
        self.job("start", main, main)
        for size in itertools.cycle([2, 3, 1]):
            own, commits = commits[:size], commits[size:]
            if not own:
                return
            stale = self.moved_onto(earlier, own) if earlier != main else []
            for commit in stale or own:
                self.job("push", commit, earlier if stale else main)
            if stale:
                self.job("rebase", own[-1], main)
            self.job("retry", own[-1], main)
            self.job("merge", own[-1], main)
            earlier, main = main, own[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Project.add_arguments(parser)
    parser.add_argument("others", type=Path, nargs="+", help="the build directories of the other checkouts")
    parser.add_argument("--commits", type=int, default=12, help="that touch C or C++")
    arguments = parser.parse_args()
    runners = [Project.from_arguments(argparse.Namespace(**{**vars(arguments), "build": build}))
               for build in [arguments.build, *arguments.others]]
    if any(runner.git("status", "--porcelain", "--untracked-files=no", "--ignore-submodules") for runner in runners):
        raise SystemExit("a checkout has uncommitted changes")
    starts = [runner.git("branch", "--show-current").strip() or runner.git("rev-parse", "HEAD").strip()
              for runner in runners]
    folder = tempfile.mkdtemp()
    team = Team(runners, f"file://{folder}")
    try:
        team.play(commits_to_replay(runners[0], arguments.commits))
    finally:
        shutil.rmtree(folder)
        for runner, start in zip(runners, starts):
            runner.git("checkout", "--quiet", start)
    for name, tally in team.tallies.items():
        print(f"{name}: {tally}")


if __name__ == "__main__":
    main()
