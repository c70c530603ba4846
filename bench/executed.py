"""Which tests really execute which functions, found without tia.

It needs a second build of the project, with -fprofile-instr-generate, and runs each
test there in a process of its own.
"""

import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from truth import Entry

# A program's file name, and a test's name.
Test = tuple[str, str]


def output_of(*words: str | Path, text: str = "") -> str:
    return subprocess.run(words, input=text, check=True, capture_output=True, text=True).stdout


def executing_tests(entries: list[Entry], build: Path, profiled: Path, llvm: str) -> dict[str, set[Test]]:
    """By demangled name. Entries are those of build; scripts are left out."""
    by_symbol: dict[str, set[Test]] = defaultdict(set)
    for entry in entries:
        program = Path(entry.command[0])
        if not program.is_relative_to(build):
            continue
        for name in entry.seconds:
            with tempfile.TemporaryDirectory() as scratch:
                twin = replace(entry, command=[str(profiled / program.relative_to(build)), *entry.command[1:]],
                               environment={**entry.environment, "LLVM_PROFILE_FILE": f"{scratch}/%p.profraw"})
                twin.run([f"--gtest_filter={name}"] if entry.framework else [], None)
                for profile in Path(scratch).iterdir():
                    if profile.stat().st_size:
                        for symbol in output_of(f"llvm-profdata-{llvm}", "show", "--covered", profile).split():
                            # A local symbol has its file in front.
                            by_symbol[re.split("[:;]", symbol)[-1]].add((program.name, name))
    found: dict[str, set[Test]] = defaultdict(set)
    demangled = output_of(f"llvm-cxxfilt-{llvm}", text="\n".join(by_symbol)).splitlines()
    for name, tests in zip(demangled, by_symbol.values()):
        found[re.sub(r"\[abi:\w+\]", "", name)] |= tests
    return found
