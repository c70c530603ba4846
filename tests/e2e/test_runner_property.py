"""Random CTest and Meson projects, with the project's own runner as the truth."""

import json
import random
import re
import xml.etree.ElementTree as ElementTree

import pytest

from harness import CC, CONDA, CXX, PLUGIN, Checkout, run

ENTRIES, CASES = 7, "ABC"
ACTS = ["pass", "fail", "skip", "crash", "hang", "leak", "forbidden", "excuse", "wanted", "exit0", "exit77"]

# What a case does is decided by a function of its own in acts.c, so an edit selects just that case.
PERFORM = """
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
enum { %s };
static int leaks;
static inline void perform(int act) {
  if (act == ACT_crash) abort();
  if (act == ACT_hang) sleep(60);
  if (act == ACT_leak) ++leaks;
  if (act == ACT_forbidden) puts("FORBIDDEN");
  if (act == ACT_excuse) puts("EXCUSED");
  if (act == ACT_wanted) puts("WANTED\\nok 1");
  if (act == ACT_exit0) exit(0);
  if (act == ACT_exit77) exit(77);
}
""" % ", ".join(f"ACT_{act}" for act in ACTS)
GOOGLETEST = """#include "perform.h"
#define CASE(suite, name) extern "C" int suite##name(); TEST(suite, name) { int act = suite##name(); perform(act); \\
  if (act == ACT_skip) GTEST_SKIP(); ASSERT_NE(act, ACT_fail); }
""" + "".join(f"CASE(E{n}, {case})\n" for n in range(ENTRIES) for case in CASES)
LEAK_CHECK = """__attribute__((destructor)) static void check() { if (leaks) _exit(1); }\n"""
PLAIN = """#include "perform.h"
int ACT(void);
int main(void) { puts("1..1"); perform(ACT()); return ACT() == ACT_skip ? 77 : ACT() == ACT_fail || leaks; }
"""


class Project(Checkout):
    """Entry n runs the suite En of a GoogleTest program, one case of it, or a plain program."""

    def __init__(self, root, seed, tools, prelude):
        super().__init__(root)
        self.random, self.tools = random.Random(seed), tools
        self.header = prelude(CXX, "-O0 -fPIC")
        self.kinds = [self.random.choice(["unit", "unit", "checked", "checked", "one", "plain"])
                      for _ in range(ENTRIES)]
        self.acts = {(n, case): "pass" for n in range(ENTRIES) for case in CASES}
        self.properties = [self.random_properties(n) for n in range(ENTRIES)]
        for name, text in {"perform.h": PERFORM, "unit.cpp": GOOGLETEST, "plain.c": PLAIN,
                           "checked.cpp": GOOGLETEST + LEAK_CHECK}.items():
            self.put(name, text)

    def command(self, n):
        """The program and its arguments."""
        kind = self.kinds[n]
        if kind == "plain":
            return [f"plain{n}"]
        return ["checked" if kind == "checked" else "unit", f"--gtest_filter=E{n}.{'A' if kind == 'one' else '*'}"]

    def mutate(self):
        """Breaks and mends a few cases, which are often neighbours."""
        broken = [key for key, act in self.acts.items() if act != "pass"]
        for key in self.random.sample(broken, (len(broken) + 1) // 2):
            self.acts[key] = "pass"
        for n in self.random.sample(range(ENTRIES), self.random.choice([0, 1, 2])):
            for case in self.random.sample(CASES, 2):
                self.acts[n, case] = self.random.choices(ACTS, [1, 6, 3, 3, 0.5, 6, 3, 3, 3, 2, 2])[0]
        if self.random.random() < 0.3:
            n = self.random.randrange(ENTRIES)
            self.properties[n] = self.random_properties(n)

    def make(self):
        text = "#include \"perform.h\"\n" + "".join(
            f"int E{n}{case}(void) {{ return ACT_{act}; }}\n" for (n, case), act in self.acts.items())
        for name, body in {"acts.c": text, **self.build_files()}.items():
            if not (self.root / name).exists() or (self.root / name).read_text() != body:
                self.put(name, body)
        if not (self.build / "build.ninja").exists():
            run(*self.configure(), cwd=self.root, env={"CC": CC, "CXX": CXX})
        run("ninja", "-j1", cwd=self.build)

    def red_entries(self, *words):
        """By tia's JUnit report, in which a test is named after its entry. Also gives the exit status."""
        status = self.tia("run", "-j2", "--junit", "build/tia.xml", *words, status=None).returncode
        cases = ElementTree.parse(self.build / "tia.xml").iter("testcase")
        return status, {case.get("name")[:2] for case in cases
                        if case.find("failure") is not None or case.find("error") is not None}


class CTestProject(Project):
    def random_properties(self, n):
        choices = ["WILL_FAIL ON", "PASS_REGULAR_EXPRESSION WANTED", "FAIL_REGULAR_EXPRESSION FORBIDDEN",
                   "SKIP_REGULAR_EXPRESSION EXCUSED", "SKIP_RETURN_CODE 77", "DISABLED ON", "RUN_SERIAL ON",
                   "RESOURCE_LOCK lock", "PROCESSORS 2", "ENVIRONMENT A=1", "ENVIRONMENT_MODIFICATION A=set:2",
                   "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}", "REQUIRED_FILES missing", "LABELS one", "COST 3",
                   "FIXTURES_SETUP f" if n < 2 else "FIXTURES_REQUIRED f" if n < ENTRIES - 1 else "FIXTURES_CLEANUP f",
                   f"DEPENDS E{self.random.randrange(n)}" if n else "TIMEOUT 3"]
        weights = [0.4, 0.4, 3, 2, 3, 0.4, 1, 1, 1, 1, 1, 1, 0.2, 1, 1, 5, 2]
        return " ".join(sorted(set(self.random.choices(choices, weights, k=2))))

    def build_files(self):
        lines = ["cmake_minimum_required(VERSION 3.22)", "project(sample C CXX)",
                 'set(DART_TESTING_TIMEOUT 3 CACHE STRING "")', "include(CTest)", f"add_compile_options({PLUGIN})",
                 "add_library(acts acts.c)", "link_libraries(acts)"]
        for name in "unit", "checked":
            lines += [f"add_executable({name} {name}.cpp)", f"target_link_libraries({name} gtest_main gtest)",
                      f"target_compile_options({name} PRIVATE -std=c++20 -fPIC -include {self.header})"]
        for n in range(ENTRIES):
            if self.kinds[n] == "plain":
                lines += [f"add_executable(plain{n} plain.c)",
                          f"target_compile_definitions(plain{n} PRIVATE ACT=E{n}A)"]
            lines += [f"add_test(NAME E{n} COMMAND {' '.join(self.command(n))})",
                      f"set_tests_properties(E{n} PROPERTIES {self.properties[n]})"]
        return {"CMakeLists.txt": "\n".join(lines) + "\n"}

    def configure(self):
        return f"{self.tools}cmake", "-B", "build", "-G", "Ninja"

    def truth(self):
        done = run(f"{self.tools}ctest", "-j2", cwd=self.build, status=None)
        return set(re.findall(r"^\s*\d+ - (E\d) ", done.stdout.partition("The following tests FAILED:")[2], re.M))


class MesonProject(Project):
    def random_properties(self, n):
        choices = ["should_fail: true", "protocol: 'tap'" if self.kinds[n] == "plain" else "protocol: 'gtest'",
                   "is_parallel: false", "env: ['A=1']", "workdir: meson.current_source_dir()", "priority: 5",
                   "suite: 'one'", "suite: 'excluded'"]
        chosen = self.random.choices(choices, [0.4, 1, 1, 1, 1, 1, 1, 0.5], k=2)
        return ", ".join({text.partition(":")[0]: text for text in chosen}.values())

    def build_files(self):
        wrapper = "exe_wrapper: ['env']" if self.kinds[0] == "checked" else "env: ['B=1']"
        lines = ["project('sample', 'c', 'cpp', default_options: ['buildtype=plain'])",
                 f"add_project_arguments('{PLUGIN}', language: ['c', 'cpp'])",
                 f"add_test_setup('usual', is_default: true, exclude_suites: 'excluded', {wrapper})",
                 "acts = static_library('acts', 'acts.c')"]
        for name in "unit", "checked":
            lines.append(f"{name} = executable('{name}', '{name}.cpp', link_with: acts, "
                         f"link_args: ['-lgtest_main', '-lgtest'], "
                         f"cpp_args: ['-std=c++20', '-fPIC', '-include', '{self.header}'])")
        for n in range(ENTRIES):
            program, *arguments = self.command(n)
            if self.kinds[n] == "plain":
                lines.append(f"{program} = executable('{program}', 'plain.c', link_with: acts, c_args: '-DACT=E{n}A')")
            lines.append(f"test('E{n}', {program}, args: {arguments}, timeout: 3, {self.properties[n]})")
        return {"meson.build": "\n".join(lines) + "\n"}

    def configure(self):
        return f"{self.tools}meson", "setup", "build"

    def truth(self):
        run(f"{self.tools}meson", "test", "--no-rebuild", "--logbase", self.build / "truth", cwd=self.build,
            status=None)
        [log] = self.build.glob("truth*.json")
        return {test["name"][-2:] for test in map(json.loads, log.read_text().splitlines())
                if test["result"] not in ("OK", "SKIP", "EXPECTEDFAIL")}


@pytest.mark.parametrize("kind, newest, seed", [
    (CTestProject, False, 1), (CTestProject, False, 2), (CTestProject, True, 3), (CTestProject, True, 4),
    (MesonProject, False, 5), (MesonProject, True, 6)])
def test_tia_agrees_with_the_runner(tmp_path, prelude, request, kind, newest, seed):
    if newest:
        request.getfixturevalue("conda")
    project = kind(tmp_path, seed, f"{CONDA}/bin/" if newest else "", prelude)
    for step in range(8 if kind is CTestProject else 5):
        project.make()
        red = project.truth()
        state = f"step {step}: {project.kinds} {project.properties} {project.acts}"
        # Neither green while the runner is red, nor the reverse.
        assert project.red_entries() == (int(bool(red)), red), state
        if step % 2:
            assert project.red_entries("--all", "--no-save") == (int(bool(red)), red), state
        project.mutate()
