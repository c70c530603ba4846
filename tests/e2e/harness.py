"""A project on disk, built by the real compiler and linker and judged by the real tia."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
PREFIX = Path(os.environ.get("TIA_PREFIX", REPOSITORY / "build"))
TIA = PREFIX / "bin/tia"
CONDA = PREFIX / "conda"
PLUGIN = f"-fplugin={PREFIX}/lib/libtia.so"
TRACING = f"{PLUGIN} -fplugin-arg-tia-trace"
CC, CXX = "clang-19", "clang++-19"
SOURCES = (".cpp", ".c", ".S")


def run(*words, cwd=None, status=0, env=None, **options):
    """Checks the exit status, unless that is None."""
    done = subprocess.run([str(word) for word in words], cwd=cwd, env={**os.environ, **(env or {})},
                          capture_output=True, text=True, errors="replace", timeout=600, **options)
    assert status in (None, done.returncode), f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def version(text, after):
    """`{{a|b}}` is a before the edit and b after it."""
    return re.sub(r"\{\{(.*?)\|(.*?)\}\}", r"\2" if after else r"\1", text, flags=re.S)


def split_files(text):
    """Each file starts with `--- path`. Gives the text before the first, and the files that are not blank."""
    head, *parts = re.split(r"^--- (.+)\n", text, flags=re.M)
    return head, {name: body for name, body in zip(parts[::2], parts[1::2]) if body.strip()}


class Checkout:
    """Sources in `root` and a build in `root/build`. Subclasses say how to build."""

    def __init__(self, root):
        self.root, self.build = root, root / "build"
        self.build.mkdir(parents=True, exist_ok=True)
        self.text, self.head, self.files = "", "", {}

    def write(self, text, after=False):
        self.text = text
        self.head, files = split_files(version(text, after))
        for name in self.files.keys() - files.keys():
            (self.root / name).unlink()
        for name, body in files.items():
            if self.files.get(name) != body:
                self.put(name, body)
        self.files = files
        return self

    def put(self, name, body):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(body)

    def make(self):
        raise NotImplementedError

    def start(self, text):
        """Builds the first version, and saves it as `build/base.tia`."""
        self.write(text).make()
        self.tia("snapshot", "-o", "build/base.tia")
        return self

    def edit(self):
        """Builds the second version."""
        self.write(self.text, after=True).make()
        return self

    def with_probes(self):
        self.plugin = TRACING
        return self

    def git(self, *words):
        return run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words, cwd=self.root).stdout

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
            self.put(".git/info/exclude", "/build/\n")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")
        return self.git("rev-parse", "HEAD").strip()

    def tia(self, *words, **options):
        return run(TIA, *words, cwd=self.root, **options)

    def ask(self, command, *words, **options):
        return json.loads(self.tia(command, "--format", "json", *words, **options).stdout)

    def affected(self, *words, **options):
        return self.ask("affected", "--snapshot", "build/base.tia", *words, **options)

    def selected(self, *words, **options):
        return names(self.affected(*words, **options))


def names(answer):
    return {test["name"] for test in answer["tests"]}


class NinjaCheckout(Checkout):
    """Built by a generated build.ninja, which is quicker to set up than CMake.

    Lines before the first file steer it:
      link: OUTPUT = INPUTS   by default, all sources make `unit_test`; a name with `_test` gets GoogleTest
      flags: OPTIONS          for every compile
      foreign: SOURCES        compiled without the plugin
    C++ files with `test` in their name get GoogleTest's headers and <tia/markers.h>.
    """

    def __init__(self, root, prelude, flags="-O0"):
        super().__init__(root)
        self.prelude, self.flags = prelude, flags
        self.compilers, self.plugin = (CC, CXX), PLUGIN

    def setting(self, key):
        return " ".join(re.findall(rf"^{key}:(.*)$", self.head, re.M)).strip()

    def links(self):
        lines = re.findall(r"^link: (\S+) =(.*)$", self.head, re.M)
        return dict(lines) or {"unit_test": " ".join(name for name in self.files if name.endswith(SOURCES))}

    def compile_step(self, source):
        flags = f"{self.flags} -fPIC {self.setting('flags')}".strip()
        words = [self.compilers[source.endswith(".cpp")], flags, "-I", shlex.quote(str(self.root)),
                 f"-I{PREFIX}/include"]
        if source.endswith(".cpp"):
            words.append("-std=c++20")
            if "test" in source and "#include <" not in self.files[source].partition("\n")[0]:
                words += ["-include", str(self.prelude(self.compilers[1], flags))]
        if source not in self.setting("foreign").split() and not source.endswith(".S"):
            words.append(self.plugin)
        return (f"build {source}.o: compile {escape(self.root / source)}\n"
                f"  compiler = {' '.join(words).replace('$', '$$')}\n")

    def link_step(self, output, inputs):
        words = [word + ".o" if word.endswith(SOURCES) else word for word in inputs.split()]
        files = " ".join(word for word in words if not word.startswith("-"))
        if output.endswith(".a"):
            return f"build {output}: archive {files}\n"
        if output.endswith(".so"):
            words.append(f"-shared -Wl,-soname,{output}")
        elif "_test" in output:
            words.append("-lgmock -lgtest_main -lgtest")
        scripts = " ".join(escape(self.root / name) for name in self.files if f"../{name}" in inputs)
        return f"build {output}: link {files} | {scripts}\n  words = {' '.join(words)}\n"

    def make(self):
        links = self.links()
        linked = {word for inputs in links.values() for word in inputs.split() if word.endswith(SOURCES)}
        (self.build / "build.ninja").write_text("".join([
            "rule compile\n  command = $compiler -MD -MF $out.d -c $in -o $out\n  depfile = $out.d\n  deps = gcc\n",
            "rule archive\n  command = rm -f $out && ar rc $out $in\n",
            f"rule link\n  command = {self.compilers[1]} {self.flags} -o $out -Wl,-rpath,'$$ORIGIN' $words\n",
            *map(self.compile_step, sorted(linked)), *(self.link_step(*link) for link in links.items())]))
        run("ninja", "-j1", cwd=self.build)
        self.put("build/compile_commands.json", run("ninja", "-t", "compdb", "compile", cwd=self.build).stdout)
        if not self.plugin and not (self.build / ".tia").exists():
            self.tia("index")
        return self

    def with_gcc(self):
        """From now on g++ builds, and `tia index` follows the first build."""
        self.compilers, self.plugin = ("gcc", "g++"), ""
        return self

    def outcomes(self):
        """Whether each test passes in a process of its own, found without tia."""
        passed = {}
        for program in (self.build / name for name in self.links() if name.endswith("_test")):
            for line in run(program, "--gtest_list_tests", cwd=self.root, status=None).stdout.splitlines():
                name = line.partition("  #")[0]
                if not line.startswith("  "):
                    suite = name
                elif "DISABLED_" not in (test := suite + name.strip()):
                    done = run(program, f"--gtest_filter={test}", cwd=self.root, status=None)
                    passed[test] = done.returncode == 0 and "[  PASSED  ] 1 test" in done.stdout
        return passed


def escape(path):
    return re.sub(r"([$ :])", r"$\1", str(path))


class CMakeCheckout(Checkout):
    """`CMakeLists.txt` needs no opening lines, and `gtest(NAME SOURCES...)` makes a GoogleTest program."""

    def __init__(self, root, prelude, *options):
        super().__init__(root)
        self.prelude, self.options, self.plugin = prelude, options, PLUGIN

    def put(self, name, body):
        if name == "CMakeLists.txt":
            body = f"""cmake_minimum_required(VERSION 3.22)
project(sample CXX)
include(GoogleTest)
enable_testing()
function(gtest name)
  add_executable(${{name}} ${{ARGN}})
  target_compile_options(${{name}} PRIVATE -include {self.prelude(CXX, "-O0 -fPIC")})
  target_link_libraries(${{name}} PRIVATE gmock gtest_main gtest)
endfunction()
{body}"""
        super().put(name, body)

    def configure(self):
        run("cmake", "-S", self.root, "-B", self.build, f"-DCMAKE_CXX_COMPILER={CXX}",
            f"-DCMAKE_CXX_FLAGS=-std=c++20 -O0 -fPIC {self.plugin} -I{PREFIX}/include",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *self.options, env={"CMAKE_GENERATOR": "Ninja"})

    def make(self):
        if not (self.build / "CMakeCache.txt").exists():
            self.configure()
        run("cmake", "--build", self.build)
        return self


def copy_of_repository(folder):
    """tia's own files as they are now, committed to a new repository."""
    shutil.copytree(REPOSITORY, folder, ignore=lambda at, entries: [
        name for name in entries if name == "__pycache__" or (at == str(REPOSITORY) and (
            name.startswith("build") or name in (".git", ".mypy_cache")))])
    copy = Checkout(folder)
    copy.commit()
    return copy
