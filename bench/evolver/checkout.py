"""A generated project on disk, with its repository and its build."""

import os
import shutil
import subprocess
from pathlib import Path

from .case import Case
from .render import Tree


class Broken(Exception):
    """The generated project is at fault, and not tia."""


class Checkout:
    def __init__(self, root: Path, case: Case, prefix: Path) -> None:
        self.root, self.build, self.case, self.prefix = root, root / "build", case, prefix
        self.tree = Tree()
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        self.git("init", "-q", "-b", "main", "--template=")

    def run(self, *words: str | Path, **variables: str) -> "subprocess.CompletedProcess[str]":
        """Nothing is inherited that could lead tia to a CI system's base or to a shared store."""
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **self.tree.environment, **variables}
        return subprocess.run(words, cwd=self.root, env=environment, stdin=subprocess.DEVNULL, capture_output=True,
                              text=True, errors="replace")

    def must(self, *words: str | Path, **variables: str) -> str:
        done = self.run(*words, **variables)
        if done.returncode:
            raise Broken(f"{words[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def git(self, *words: str) -> str:
        return self.must("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c",
                         "maintenance.auto=false", *words).strip()

    def tia(self, *words: str | Path, **variables: str) -> "subprocess.CompletedProcess[str]":
        return self.run(self.prefix / "bin/tia", *words, **variables)

    def path_of(self, name: str) -> Path:
        return self.root / name.removesuffix(" +x").removesuffix(" ->")

    def write(self, tree: Tree) -> None:
        for name in self.tree.files.keys() - tree.files.keys():
            self.path_of(name).unlink()
            # As in a fresh checkout, no folder is empty.
            if not any(self.path_of(name).parent.iterdir()):
                os.removedirs(self.path_of(name).parent)
        for name, text in tree.files.items():
            if self.tree.files.get(name) == text:
                continue
            path = self.path_of(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(" ->"):
                path.unlink(missing_ok=True)
                path.symlink_to(text.strip())
            else:
                path.write_text(text)
                path.chmod(0o755 if name.endswith(" +x") else 0o644)
        self.tree = tree

    def configure(self) -> None:
        c, cxx, flags = "clang-19", "clang++-19", f"-fplugin={self.prefix}/lib/libtia.so"
        if self.case.build == "gcc":
            c, cxx, flags = "gcc", "g++", ""
        elif self.case.build != "clang":
            flags += " -fplugin-arg-tia-trace"
        self.must("cmake", "-B", self.build, "-G", "Ninja", CC=c, CXX=cxx, CFLAGS=flags, CXXFLAGS=flags,
                  LDFLAGS=f"-fuse-ld={self.case.linker}")

    def make(self) -> None:
        if not self.build.exists():
            self.configure()
        self.must("ninja", "-C", self.build, "-j1")

    def commit(self) -> str:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Edit")
        return self.git("rev-parse", "HEAD")

    def branch(self, name: str, commit: str, tree: Tree) -> None:
        """Drops what is not committed. `tree` is what the commit holds."""
        self.git("add", "-A")
        self.git("checkout", "-q", "-f", "-b", name, commit)
        self.tree = tree
