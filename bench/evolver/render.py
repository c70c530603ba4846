"""Turns a case's knobs and expected numbers into files and variables."""

from collections import defaultdict
from dataclasses import dataclass, field

from .case import LIBRARIES, Case, Part
from .frameworks import FRAMEWORKS, RUNNER_SETTINGS
from .shape import NUMBERS, Hole

# The holes that no shape has to spell out: those of the project, and those of each part.
PROJECT_HOLES = {hole.label: hole for hole in [
    *(Hole(library, "library type", ("STATIC", "SHARED")) for library in LIBRARIES),
    Hole("optimise", "option", ("-O0", "-O2", "-O1 -g -ffunction-sections")),
    Hole("sources", "link order", ("a b", "b a"))]}
SALT = Hole("salt", "test code", NUMBERS)
LISTED = Hole("listed", "test added or removed", ("yes", ""))
SIDE = Hole("side", "moved code", ("a b", "b a"))
REMARK = Hole("remark", "comment", ("", "/* A remark. */\n", "/* Two\n   lines. */\n"))

SUPPORT_HEADER = """#pragma once
#ifdef __cplusplus
extern "C" {
#endif
unsigned of_text(const char *text), of_file(const char *path), of_command(const char *command);
unsigned of_module(const char *path, const char *function);
int report(const char *test, unsigned got, unsigned want);
%s#ifdef __cplusplus
}
#endif
"""
SUPPORT = r"""#include "parts.h"
#include <dlfcn.h>
#include <stdio.h>
unsigned of_text(const char *text) {
  unsigned sum = text ? 5 : 3;
  while (text && *text) sum = sum * 131 + *text++;
  return sum;
}
static unsigned of_stream(FILE *stream, int (*finish)(FILE *)) {
  if (!stream) return 3;
  unsigned sum = 5;
  for (int c; (c = getc(stream)) != EOF;) sum = sum * 131 + c;
  return sum + finish(stream);
}
unsigned of_file(const char *path) { return of_stream(fopen(path, "r"), fclose); }
unsigned of_command(const char *command) { return of_stream(popen(command, "r"), pclose); }
unsigned of_module(const char *path, const char *function) {
  void *module = dlopen(path, RTLD_NOW), *found = module ? dlsym(module, function) : 0;
  return found ? ((unsigned (*)(void))found)() : 3;
}
int report(const char *test, unsigned got, unsigned want) {
  printf("%s got %u%s\n", test, got, got == want ? "" : " wrongly");
  return got == want;
}
"""


@dataclass(frozen=True)
class State:
    knobs: dict[str, int]
    # By test.
    expected: dict[str, str]


@dataclass(frozen=True)
class Tree:
    # A name may end in ` +x` or ` ->`, as in a shape.
    files: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)


def knob_of(part: Part | None, hole: Hole) -> str:
    return f"{part.number}.{hole.label}" if part else hole.label


def callee_hole(part: Part) -> Hole:
    return Hole("callee", "call", (*map(str, part.callees), ""))


class Renderer:
    def __init__(self, case: Case, state: State) -> None:
        self.case, self.state = case, state
        self.files: dict[str, str] = defaultdict(str)

    def choose(self, part: Part | None, hole: Hole) -> str:
        return hole.choices[self.state.knobs.get(knob_of(part, hole), 0) % len(hole.choices)]

    def want(self, part: Part) -> str:
        return self.state.expected.get(part.test, "0")

    def add_source(self, name: str, text: str) -> None:
        self.files[name] = (self.files[name] or '#include "parts.h"\n') + text

    def add_part(self, part: Part) -> None:
        callee = self.choose(part, callee_hole(part))
        exists = any(callee == str(other.number) for other in self.case.parts)
        words = {"@": str(part.number), "$CALL": f"f{callee}()" if exists else "1u", "$HOME": part.library,
                 "$WANT": self.want(part)}
        sides = dict(zip(["unit", "other"], self.choose(part, SIDE).split()))
        for name, text in part.shape.files(lambda hole: self.choose(part, hole)):
            for word, meaning in words.items():
                name, text = name.replace(word, meaning), text.replace(word, meaning)
            stem, _, suffix = name.partition(".")
            if stem in sides:
                self.add_source(f"{part.library}/{sides[stem]}.{suffix}", self.choose(part, REMARK) + text)
            elif name == "program.c":
                self.add_source("tests/program.c", text)
            else:
                self.files[name] += text

    def library(self, name: str) -> str:
        suffixes = ["c", "cpp"][:1 + any(part.shape.is_cxx for part in self.case.parts if part.library == name)]
        sources = [f"{name}/{side}.{suffix}"
                   for side in self.choose(None, PROJECT_HOLES["sources"]).split() for suffix in suffixes]
        for source in sources:
            self.add_source(source, "")
        below = ["support", *LIBRARIES][LIBRARIES.index(name)]
        return (f"add_library({name} {self.choose(None, PROJECT_HOLES[name])} {' '.join(sources)})\n"
                f"target_link_libraries({name} {below})\n")

    def program(self, number: int, framework: str) -> str:
        parts = [part for part in self.case.parts if part.program == number and not part.shape.has_own_test]
        if not parts:
            return ""
        listed = [part.test for part in parts if part is parts[0] or self.choose(part, LISTED)]
        program = FRAMEWORKS[framework](number, listed)
        main, checks = f"tests/{program.name}.{program.suffix}", f"tests/checks{number}.c"
        self.files[main] = program.source
        if framework == "home-made":
            self.files[".tia.yaml"] = RUNNER_SETTINGS
        for part in parts:
            self.add_source(checks, f'int check_{part.test}(void) {{ return report("{part.test}", '
                                    f"f{part.number}() + {self.choose(part, SALT)}, {self.want(part)}u); }}\n")
        shared = " tests/program.c" if "tests/program.c" in self.files else ""
        library = max((part.library for part in parts), key=LIBRARIES.index)
        return (f"add_executable({program.name} {main} {checks}{shared})\n"
                f"target_link_libraries({program.name} {library})\n{program.cmake}")

    def tree(self) -> Tree:
        for part in self.case.parts:
            self.add_part(part)
        libraries = "".join(map(self.library, LIBRARIES))
        programs = "".join(self.program(*program) for program in enumerate(self.case.frameworks))
        languages = "C CXX" if any(name.endswith(".cpp") for name in self.files) else "C"
        # Trying out the compilers would take most of the time of `--base`.
        self.files["CMakeLists.txt"] = f"""cmake_minimum_required(VERSION 3.22)
set(CMAKE_C_COMPILER_FORCED ON)
set(CMAKE_CXX_COMPILER_FORCED ON)
project(evolving {languages})
enable_testing()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(S ${{CMAKE_SOURCE_DIR}})
set(B ${{CMAKE_BINARY_DIR}})
add_compile_options(-w {self.choose(None, PROJECT_HOLES["optimise"])})
add_compile_definitions(SOURCE="${{S}}" BUILD="${{B}}")
include_directories(include ${{B}}/made)
add_library(support STATIC support.c)
{libraries}{self.files.pop("cmake", "")}{programs}"""
        self.files["include/parts.h"] = SUPPORT_HEADER % "".join(
            f"unsigned f{part.number}(void);\n" for part in self.case.parts)
        self.files["support.c"] = SUPPORT
        self.files[".gitignore"] += "/build/\n"
        if self.case.settings:
            self.files[".tia.yaml"] += self.case.settings + "\n"
        variables = [line.partition("=") for line in self.files.pop("environment", "").splitlines() if line]
        return Tree(dict(self.files), {name: value for name, _, value in variables})


def render(case: Case, state: State) -> Tree:
    return Renderer(case, state).tree()
