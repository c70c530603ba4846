"""A project and its history, as plain data that can be saved, made smaller and played again."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .shape import Shape

# With the plugin; with its probes; with probes and a trace map; and by GCC, with `tia index`.
BUILDS = "clang", "probes", "map", "gcc"
RESULTS, SNAPSHOT, SNAPSHOT_WITH_RESULTS, BASE = WAYS = "results", "snapshot", "snapshot with results", "base"
# Each may call into those before it.
LIBRARIES = "core", "top"


@dataclass(frozen=True)
class Part:
    number: int
    shape: Shape
    library: str
    # The test program that has its case, as a position in `Case.frameworks`.
    program: int
    # The parts that `$CALL` can stand for.
    callees: list[int]

    @property
    def test(self) -> str:
        return f"t{self.number}"


@dataclass(frozen=True)
class Change:
    kind: str
    knob: str
    # By how many choices the knob turns.
    turn: int


@dataclass(frozen=True)
class Step:
    changes: list[Change]
    # What happens first to the tests that fail: "accept" their new numbers, "revert" the last edit, or "none".
    repair: str = "accept"
    # Before that, start a branch this many commits ago.
    switch: int = 0
    # Whether the edit is committed "before" tia is asked, "after" that, or "never".
    commit: str = "after"
    asks_base: bool = True
    # The kind of snapshot to take afterwards. Without one, the old snapshot stays the baseline.
    snapshot: str = SNAPSHOT
    # Whether to refresh the trace map afterwards, in a build that has one.
    traces: bool = True

    @property
    def kind(self) -> str:
        if len(self.changes) > 1:
            return "several at once"
        return self.changes[0].kind if self.changes else "no edit"


@dataclass(frozen=True)
class Case:
    build: str
    linker: str
    frameworks: list[str]
    parts: list[Part]
    steps: list[Step]
    # How far each knob is turned at the start, and the kind of the first snapshot.
    knobs: dict[str, int] = field(default_factory=dict)
    snapshot: str = SNAPSHOT
    # More lines for .tia.yaml.
    settings: str = ""

    def save(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(file: Path) -> "Case":
        saved = json.loads(file.read_text())
        parts = [Part(shape=Shape(**part.pop("shape")), **part) for part in saved.pop("parts")]
        steps = [Step([Change(**change) for change in step.pop("changes")], **step) for step in saved.pop("steps")]
        return Case(parts=parts, steps=steps, **saved)
