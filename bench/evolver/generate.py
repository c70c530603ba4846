"""Makes a case from a seed."""

import random

from .case import BUILDS, LIBRARIES, SNAPSHOT, SNAPSHOT_WITH_RESULTS, Case, Change, Part, Step
from .render import LISTED, PROJECT_HOLES, REMARK, SALT, SIDE, callee_hole, knob_of
from .shape import NUMBERS, Hole, Shape


def pick(chance: random.Random, **weights: float) -> str:
    return chance.choices(list(weights), list(weights.values()))[0]


def make_parts(chance: random.Random, shapes: list[Shape], count: int, programs: int) -> list[Part]:
    parts: list[Part] = []
    for number, shape in enumerate(chance.sample(shapes, min(count, len(shapes)))):
        earlier = [part.number for part in parts if not part.shape.has_own_test]
        callees = chance.sample(earlier, min(2, len(earlier))) if "$CALL" in shape.text else []
        parts.append(Part(number, shape, LIBRARIES[number * len(LIBRARIES) // count], chance.randrange(programs),
                          callees))
    return parts


def make_change(chance: random.Random, part: Part, rare: float) -> Change:
    """With the probability `rare`, it is of a kind that seldom fails a test, or that rebuilds much."""
    owner: Part | None = part
    holes: list[Hole] = part.shape.holes()
    if chance.random() < rare:
        holes = [SIDE, REMARK, LISTED]
        if chance.random() < 0.25:
            owner, holes = None, list(PROJECT_HOLES.values())
    elif chance.random() < 0.08 and not part.shape.has_own_test:
        holes = [SALT, callee_hole(part)] if part.callees else [SALT]
    hole = chance.choice(holes)
    return Change(hole.kind, knob_of(owner, hole), chance.randrange(1, len(hole.choices)))


def make_step(chance: random.Random, parts: list[Part]) -> Step:
    count = chance.choices([0, 1, 2, 3], [1, 79, 15, 5])[0]
    changes = [make_change(chance, chance.choice(parts), 0.35 if position else 0.01) for position in range(count)]
    return Step(changes, repair=pick(chance, accept=70, revert=25, none=5),
                switch=chance.randrange(1, 8) if chance.random() < 0.04 else 0,
                commit=pick(chance, after=55, before=30, never=15), asks_base=chance.random() < 0.5,
                snapshot=chance.choices([SNAPSHOT, SNAPSHOT_WITH_RESULTS, ""], [55, 25, 20])[0],
                traces=chance.random() < 0.4)


def generate(seed: int, size: int, steps: int, shapes: list[Shape]) -> Case:
    """`size` is the number of parts. With fewer steps, the history is the start of the longer one."""
    chance = random.Random(seed)
    build = (*BUILDS, "clang")[seed % (len(BUILDS) + 1)]
    has_cxx = chance.random() < 0.75
    # GoogleTest takes longest to build.
    frameworks = chance.choices(["cmocka", "home-made", "GoogleTest"], [4, 4, 3 * has_cxx], k=chance.choice([1, 1, 2]))
    suitable = [shape for shape in shapes if shape.suits(build) and (has_cxx or not shape.is_cxx)]
    parts = make_parts(chance, suitable, size, len(frameworks))
    knobs = {label: chance.randrange(len(hole.choices)) for label, hole in PROJECT_HOLES.items()}
    knobs |= {knob_of(part, hole): chance.randrange(len(hole.choices))
              for part in parts for hole in [SIDE, callee_hole(part), *part.shape.holes()] if hole.kind != "verdict"}
    linker = pick(chance, lld=50, gold=35, bfd=15)
    history: list[Step] = []
    for _ in range(steps):
        # The test of a part that was just edited is selected anyway, since it has failed.
        edited = {change.knob.partition(".")[0] for step in history[-1:] for change in step.changes}
        history.append(make_step(chance, [part for part in parts if str(part.number) not in edited] or parts))
    return Case(build, linker, frameworks, parts, history, knobs)


def each_hole_alone(shape: Shape, build: str) -> Case:
    """In a larger project, a test is often selected for a second reason, which would hide a miss."""
    part = Part(0, shape, LIBRARIES[0], 0, [])
    steps = []
    for hole in shape.holes():
        for _ in hole.choices if hole.choices != NUMBERS else range(1):
            steps.append(Step([Change(hole.kind, knob_of(part, hole), 1)], commit="never", snapshot="", traces=False))
            steps.append(Step([], asks_base=False))
    return Case(build, "lld", ["cmocka"], [part], steps)
