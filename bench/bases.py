#!/usr/bin/env python3
"""Checks on a built project's latest commits that --base selects all that --snapshot does.

Each commit is built in turn and compared with its parent in both ways. The checkout
must be clean, and is put back at the end.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from project import Project
from replay import build_at, commits_to_replay


def lacks_tests(project: Project, commit: str, parent: str, baseline: Path) -> bool:
    stored, derived = ({project.test_id(test): test["reason"] for test in project.ask("affected", *words)["tests"]}
                       for words in (("--snapshot", str(baseline)), ("--base", parent)))
    print(f"{commit[:7]} --snapshot {len(stored)}, --base {len(derived)}", flush=True)
    for title, own, other in ("only --snapshot", stored, derived), ("only --base", derived, stored):
        for reason, count in Counter(own[test] for test in own.keys() - other.keys()).most_common(3):
            print(f"{count:12} {title}: {reason[:200]}", flush=True)
    return bool(stored.keys() - derived.keys())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    Project.add_arguments(parser)
    parser.add_argument("--commits", type=int, default=10, help="how many must touch C or C++")
    arguments = parser.parse_args()
    project = Project.from_arguments(arguments)
    project.require_clean()

    commits = commits_to_replay(project, arguments.commits)
    start = project.git("branch", "--show-current").strip() or project.git("rev-parse", "HEAD").strip()
    parent, short = "", 0
    try:
        with tempfile.TemporaryDirectory() as scratch:
            baseline = Path(scratch, "base.tia")
            for commit in [commits[0] + "^", *commits]:
                if not build_at(project, commit):
                    print(f"{commit[:7]} does not build; its changes count for the next commit")
                    continue
                if parent:
                    short += lacks_tests(project, commit, parent, baseline)
                project.snapshot(baseline)
                parent = commit
    finally:
        project.git("checkout", "--quiet", start)
    print(f"--base lacked a test on {short} commits")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
