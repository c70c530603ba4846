"""Which tests really execute which functions, found by llvm-cov and without tia.

It needs a build with -fprofile-instr-generate -fcoverage-mapping, and runs each case there in a process of its own.
"""

import hashlib
import json
import os
import re
import struct
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from project import Project
from runners import output_of
from truth import Entry

# A function's id, and for each file the first and last lines of its body and of its macros.
Regions = dict[int, dict[Path, set[tuple[int, int]]]]


def function_id(name: str) -> int:
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def unversioned(binary: Path) -> Path:
    return binary.with_name(re.sub(r"(?<=\.so)[.\d]+$", "", binary.name))


def build_id_in(profile: bytes) -> bytes:
    if not struct.unpack_from("3Q", profile)[2]:
        raise SystemExit("link the build for llvm-cov with -Wl,--build-id")
    return profile[136:136 + struct.unpack_from("Q", profile, 128)[0]]


def entered_in(profile: bytes) -> set[int]:
    """llvm-profdata takes longer to start than most tests take to run, so this reads the raw profile."""
    _, version, build_ids, functions, padding, _, _, _, _, _, delta = struct.unpack_from("10Qq", profile)
    if version & 0xffffffff != 10:
        raise SystemExit("only the raw profiles of version 10 are known, as Clang 19 writes them")
    start = 128 + build_ids
    end = start + 64 * functions
    # A record gives the place of its counters relative to itself. The first one counts the calls.
    return {function for n, (function, counters) in enumerate(struct.iter_unpack("Q8xq40x", profile[start:end]))
            if struct.unpack_from("Q", profile, end + padding + counters - delta + 64 * n)[0]}


class Coverage:
    def __init__(self, project: Project, llvm: str) -> None:
        self.project, self.llvm = project, llvm
        self.owners: dict[bytes, Path] = {}

    def executed_by(self, entry: Entry, names: list[str]) -> dict[Path, set[int]]:
        """By binary, as `unversioned` names it."""
        with tempfile.TemporaryDirectory() as scratch:
            replace(entry, environment={**entry.environment, "LLVM_PROFILE_FILE": f"{scratch}/%m.raw"}).passes(names)
            profiles = filter(None, map(Path.read_bytes, Path(scratch).iterdir()))
            return {self.owner_of(build_id_in(profile)): entered_in(profile) for profile in profiles}

    def owner_of(self, build_id: bytes) -> Path:
        if build_id not in self.owners:
            self.owners[build_id] = next(
                (unversioned(binary) for binary, head in self.heads().items() if build_id in head), Path())
        return self.owners[build_id]

    def heads(self) -> dict[Path, bytes]:
        """The first bytes of each executable file, where a binary has its build id."""
        found = {}
        for folder, _, names in os.walk(self.project.build):
            for file in (Path(folder, name) for name in names if "CMakeFiles" not in folder):
                if os.access(file, os.X_OK) and not file.is_symlink():
                    with file.open("rb") as opened:
                        found[file] = opened.read(4096)
        return found

    def binaries(self) -> list[Path]:
        return sorted(file for file, head in self.heads().items()
                      if head.startswith(b"\x7fELF") and b"__llvm_covmap" in file.read_bytes())

    def export(self, option: str, binaries: list[Path]) -> Any:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "none.txt").write_text("")
            output_of(f"llvm-profdata-{self.llvm}", "merge", "none.txt", "-o", "none.data", cwd=Path(scratch))
            return json.loads(output_of(
                f"llvm-cov-{self.llvm}", "export", option, "--skip-branches", f"--instr-profile={scratch}/none.data",
                *(f"--object={binary}" for binary in binaries)))["data"][0]

    def files_in(self, binary: Path) -> set[Path]:
        return {Path(file["filename"]).resolve() for file in self.export("--summary-only", [binary])["files"]}

    def regions(self, binaries: list[Path]) -> Regions:
        found: Regions = defaultdict(lambda: defaultdict(set))
        paths: dict[str, Path] = {}
        for function in self.export("--skip-expansions", binaries)["functions"]:
            places = found[function_id(function["name"])]
            # A constructor's initialisers are regions of their own, and an edit may lie between them.
            own = [line for region in function["regions"] if region[5] == 0 for line in (region[0], region[2])]
            body = min(own, default=0), max(own, default=0)
            for first, _, last, _, _, file, _, _ in function["regions"]:
                name = function["filenames"][file]
                places[paths.get(name) or paths.setdefault(name, Path(name).resolve())].add(
                    (first, last) if file else body)
        return found

    def bytes_of(self, binary: Path) -> str:
        """A hash of what is loaded, so without the lines that coverage keeps."""
        with tempfile.NamedTemporaryFile() as image:
            output_of("objcopy", "-O", "binary", "-R", ".note.gnu.build-id", binary, image.name)
            return hashlib.sha1(Path(image.name).read_bytes()).hexdigest()

    def libraries_of(self, program: Path) -> list[Path]:
        listing = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
        return [Path(path).resolve() for path in re.findall(r"=> (/.*) \(0x", listing)]
