"""Plays a case: builds each step, runs all tests once, and judges each way of use by that run."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import CompletedProcess

from .case import BASE, RESULTS, SNAPSHOT, SNAPSHOT_WITH_RESULTS, Case, Step
from .checkout import Broken, Checkout
from .judge import FLAKY, Finding, judge
from .render import State, Tree, render
from .runner import Truth, failures, run_everything

RERUNS = 2


@dataclass(frozen=True)
class Version:
    """The project after a step."""

    unedited: State
    state: State
    tree: Tree
    truth: Truth

    def repaired(self, how: str) -> State:
        if how == "none":
            return self.state
        numbers = {test: self.truth[test].number for test in failures(self.truth)}
        # No other number helps a test that fails for one of its properties.
        if how == "revert" or any(number in ("", self.state.expected.get(test)) for test, number in numbers.items()):
            return self.unedited
        return State(self.state.knobs, self.state.expected | numbers)

    def broken_since(self, old: "Version") -> set[str]:
        """The failures that only the edit can have caused: the test passed, and expects the same as it did then."""
        return {test for test in failures(self.truth) & (old.truth.keys() - failures(old.truth))
                if self.state.expected.get(test) == old.state.expected.get(test)}


@dataclass(frozen=True)
class Use:
    """One way of use in one step."""

    broken: int
    selected: int


@dataclass(frozen=True)
class Played:
    step: Step
    knobs_before: dict[str, int]
    snapshot_before: str
    tests: int
    failing: int
    uses: dict[str, Use]
    findings: list[Finding]


class Player:
    def __init__(self, case: Case, folder: Path, prefix: Path) -> None:
        self.case, self.checkout = case, Checkout(folder / "project", case, prefix)
        self.snapshot_file, self.no_results = folder / "baseline.tia", folder / "no-results"
        first = State(case.knobs, {})
        first = self.build(first, first).repaired("accept")
        self.last = self.build(first, first)
        if case.build == "gcc":
            self.prepare("index")
        self.checkout.tia("run")
        self.trace()
        self.commits = [(self.checkout.commit(), self.last)]
        self.head = self.commits[0]
        self.take_snapshot(case.snapshot)

    def build(self, unedited: State, state: State) -> Version:
        self.checkout.write(render(self.case, state))
        self.checkout.make()
        return Version(unedited, state, self.checkout.tree, run_everything(self.checkout))

    def without_results(self) -> dict[str, str]:
        """Stored results would make up for a miss of the static rules."""
        shutil.rmtree(self.no_results, ignore_errors=True)
        return {"TIA_CACHE_DIR": str(self.no_results)}

    def prepare(self, *words: str | Path, **variables: str) -> None:
        if (done := self.checkout.tia(*words, **variables)).returncode:
            raise Broken(f"tia {words[0]} failed:\n{done.stderr}")

    def take_snapshot(self, way: str) -> None:
        self.prepare("snapshot", "-o", self.snapshot_file, **(self.without_results() if way == SNAPSHOT else {}))
        self.snapshot = way, self.last

    def trace(self) -> None:
        if self.case.build == "map":
            self.checkout.tia("trace")

    def commit(self) -> None:
        self.head = self.checkout.commit(), self.last
        self.commits.append(self.head)

    def ask(self, way: str, base: str) -> "CompletedProcess[str]":
        if way == RESULTS:
            return self.checkout.tia("run", "--format", "json")
        baseline: list[str | Path] = ["--base", base] if way == BASE else ["--snapshot", self.snapshot_file]
        return self.checkout.tia("affected", "--format", "json", *baseline, **self.without_results())

    def confirm(self, suspects: list[Finding]) -> list[Finding]:
        """A test is flaky if another full run gives it another verdict."""
        unsteady: set[str] = set()
        for _ in range(RERUNS if suspects else 0):
            unsteady |= failures(run_everything(self.checkout)) ^ failures(self.last.truth)
        return [replace(suspect, what=FLAKY) if suspect.test in unsteady else suspect for suspect in suspects]

    def advance(self, number: int, step: Step) -> None:
        start = self.last
        if step.switch:
            self.head = commit, start = self.commits[max(0, len(self.commits) - 1 - step.switch)]
            self.checkout.branch(f"branch{number}", commit, start.tree)
        unedited = start.repaired(step.repair)
        knobs = dict(unedited.knobs)
        for change in step.changes:
            knobs[change.knob] = knobs.get(change.knob, 0) + change.turn
        self.last = self.build(unedited, State(knobs, unedited.expected))

    def play(self, number: int, step: Step) -> Played:
        previous, (snapshot_way, snapshot_version) = self.last, self.snapshot
        self.advance(number, step)
        now, (base, base_version) = self.last, self.head
        if step.commit == "before":
            self.commit()
        # `tia run` comes last, since the other ways would learn from its failures.
        baselines = {snapshot_way: snapshot_version, **({BASE: base_version} if step.asks_base else {}),
                     RESULTS: previous}
        uses, suspects = {}, []
        for way, old in baselines.items():
            # The static rules do not claim to see variables.
            if way not in (RESULTS, SNAPSHOT_WITH_RESULTS) and old.tree.environment != now.tree.environment:
                continue
            due = failures(now.truth) if way == RESULTS else failures(now.truth) - failures(old.truth)
            judgement = judge(way, self.ask(way, base), now.truth, due)
            uses[way] = Use(len(now.broken_since(old) & now.broken_since(previous)), len(judgement.selected))
            suspects += judgement.findings
        return Played(step, now.unedited.knobs, snapshot_way, len(now.truth), len(failures(now.truth)), uses,
                      self.confirm(suspects))

    def finish(self, step: Step) -> None:
        if step.traces:
            self.trace()
        if step.commit == "after":
            self.commit()
        if step.snapshot:
            self.take_snapshot(step.snapshot)


def play(case: Case, folder: Path, prefix: Path) -> Iterator[Played]:
    """Ends at the first step with a finding, and leaves `folder` as it was then."""
    player = Player(case, folder, prefix)
    for number, step in enumerate(case.steps):
        yield (played := player.play(number, step))
        if any(finding.what != FLAKY for finding in played.findings):
            return
        player.finish(step)
