"""Makes a failing case smaller, for as long as it fails in the same way."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from .case import Case, Step
from .checkout import Broken
from .judge import Finding
from .play import Played, play
from .render import PROJECT_HOLES

Item = TypeVar("Item")


class Shrinker:
    def __init__(self, case: Case, finding: Finding, folder: Path, prefix: Path) -> None:
        self.case, self.finding, self.folder, self.prefix = case, finding, folder, prefix

    def attempt(self, smaller: Case) -> bool:
        """Keeps the smaller case if it still fails."""
        if smaller == self.case:
            return False
        try:
            played = list(play(smaller, self.folder, self.prefix))
        except Broken:
            return False
        wanted = self.finding.what, self.finding.way, self.finding.test
        if not any((found.what, found.way, found.test) == wanted for step in played for found in step.findings):
            return False
        self.case = replace(smaller, steps=smaller.steps[:len(played)])
        return True

    def thin_out(self, items: list[Item], with_only: Callable[[list[Item]], Case]) -> None:
        """Drops halves, then quarters, and in the end single items."""
        size = len(items)
        while size:
            size = (size + 1) // 2
            for start in reversed(range(0, len(items), size)):
                if self.attempt(with_only(rest := items[:start] + items[start + size:])):
                    items = rest
            size = min(size, len(items)) if size > 1 else 0

    def start_late(self, played: list[Played]) -> None:
        """Begins with the project as it was 1, 2, 4 or more steps before the end."""
        length = 1
        while length < len(played):
            first, *rest = played[-length:]
            steps = [replace(first.step, switch=0), *(later.step for later in rest)]
            if self.attempt(replace(self.case, knobs=first.knobs_before, snapshot=first.snapshot_before, steps=steps)):
                return
            length *= 2

    def drop_parts(self) -> None:
        named = {change.knob.partition(".")[0] for step in self.case.steps for change in step.changes}
        likely = [part for part in self.case.parts if str(part.number) in named or part.test == self.finding.test]
        self.attempt(replace(self.case, parts=likely))
        others = [part for part in self.case.parts if part.test != self.finding.test]
        self.thin_out(others, lambda rest: replace(
            self.case, parts=[part for part in self.case.parts if part in rest or part not in others]))

    def drop_steps(self) -> None:
        *earlier, last = self.case.steps
        self.thin_out(earlier, lambda rest: replace(self.case, steps=[*rest, last]))

    def with_step(self, position: int, step: Step) -> Case:
        return replace(self.case, steps=[*self.case.steps[:position], step, *self.case.steps[position + 1:]])

    def drop_changes(self) -> None:
        for position, step in enumerate(self.case.steps):
            if len(step.changes) > 1 and position < len(self.case.steps):
                self.thin_out(step.changes, lambda rest: self.with_step(position, replace(step, changes=rest)))

    def simplify_build(self) -> None:
        numbers = {str(part.number) for part in self.case.parts}
        knobs = {knob: turn for knob, turn in self.case.knobs.items() if knob.partition(".")[0] in numbers}
        plain = {label: self.case.knobs.get(label, 0) for label in PROJECT_HOLES}
        self.case = replace(self.case, knobs=plain | knobs)
        self.attempt(replace(self.case, knobs=knobs))
        self.attempt(replace(self.case, build="clang"))


def shrink(case: Case, played: list[Played], finding: Finding, folder: Path, prefix: Path) -> Case:
    """`played` ends with the step that has the finding."""
    shrinker = Shrinker(replace(case, steps=case.steps[:len(played)]), finding, folder, prefix)
    shrinker.start_late(played)
    shrinker.drop_changes()
    shrinker.drop_parts()
    if len(shrinker.case.steps) > 1:
        shrinker.drop_steps()
        shrinker.drop_parts()
    shrinker.simplify_build()
    return shrinker.case
