"""What `tia dead-code` finds.

In catalogue/dead-code.txt, a definition's line ends in `// dead` or `// test-only` if it must be reported so. Nothing
else may be. The dead lines are then deleted, and every program must still build and succeed.
"""

import re

import pytest

from harness import CC, CXX, PLUGIN, PREFIX, CMakeCheckout, NinjaCheckout, run
from test_catalogue import fixtures


def found(project, *words):
    return {item["name"]: item["status"] for item in project.ask("dead-code", *words)["findings"]}


def check(project):
    expected = [(name, number, mark[1]) for name, body in project.files.items()
                for number, line in enumerate(body.splitlines(), 1)
                if (mark := re.search(r"// (dead|test-only)$", line))]
    answer = project.ask("dead-code")
    assert sorted((item["file"], item["line"], item["status"]) for item in answer["findings"]) == sorted(expected)
    assert answer["notes"] == []
    return [item for item in answer["findings"] if item["status"] == "dead"]


@pytest.mark.parametrize("text", fixtures("dead-code"))
def test_findings_are_exact_and_can_be_deleted(project, text):
    doomed = {(part["file"], line) for item in check(project.write(text).make()) for part in item["ranges"]
              for line in range(part["first_line"], part["last_line"] + 1)}
    for name in {name for name, _ in doomed}:
        lines = enumerate(project.files[name].splitlines(keepends=True), 1)
        project.put(name, "".join(line for number, line in lines if (name, number) not in doomed))
    for program in project.make().links():
        if "." not in program:
            run(project.build / program)
    assert "dead" not in found(project).values()


@pytest.mark.parametrize("text", fixtures("dead-code"))
def test_findings_are_the_same_when_optimised(tmp_path, prelude, text):
    check(NinjaCheckout(tmp_path, prelude, "-O2 -g").write(text).make())


LIBRARY = """
--- include/api.h
int api();
--- api.cpp
#include "include/api.h"
int api() { return 0; }
int spare() { return 0; }
--- CMakeLists.txt
add_library(api api.cpp)
"""


@pytest.mark.parametrize("rule", ["FILES include/api.h", "DIRECTORY include/"])
def test_installed_headers_are_roots(cmake, rule):
    assert found(cmake.write(LIBRARY + f"install({rule} DESTINATION include)\n").make()) == {"spare()": "dead"}


def test_without_a_root_nothing_is_dead(cmake):
    cmake.write(LIBRARY + "gtest(unit_test test.cpp)\n--- test.cpp\nTEST(A, B) {}\n").make()
    answer = cmake.ask("dead-code")
    assert answer["findings"] == []
    assert "no root" in answer["notes"][0] and "public_headers" in answer["notes"][0]
    assert "no root" in cmake.tia("dead-code", "--fail-on-new", status=1).stderr


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_objects_that_nothing_links(tmp_path, prelude, generator):
    project = CMakeCheckout(tmp_path, prelude, "-G", generator).write("""
--- main.cpp
int main() {}
--- orphan.cpp
int orphan() { return 0; }
--- CMakeLists.txt
add_executable(app main.cpp)
add_library(orphan OBJECT orphan.cpp)
""")
    assert found(project.make()) == {"orphan()": "dead"}


def test_a_product_that_ctest_runs_is_still_a_product(cmake):
    cmake.write("""
--- lib.cpp
int work() { return 0; }
int probe() { return 0; }
--- main.cpp
int work();
int main() { return work(); }
--- tests/check.cpp
int probe();
int main() { return probe(); }
--- CMakeLists.txt
add_library(lib lib.cpp)
link_libraries(lib)
add_executable(app main.cpp)
add_executable(check tests/check.cpp)
add_test(NAME smoke COMMAND app)
add_test(NAME check COMMAND check)
""")
    assert found(cmake.make()) == {"probe()": "test-only"}


def test_a_file_is_dead_only_if_nothing_needs_any_of_it(project):
    project.write("""link: app = main.cpp old.cpp unity.cpp
--- old.h
#ifndef OLD_H
#define OLD_H
#include <stddef.h>
struct Old {};
#endif
--- old.cpp
#include "old.h"
Old make_old() { return {}; }
--- leaf.h
inline void leaf() {}
--- umbrella.h
#include <stddef.h>
inline void umbrella() {}
--- macro.h
#define ZERO 0
inline void beside_macro() {}
--- part.inc
int part() { return 0; }
--- unity.cpp
#include "part.inc"
void unity() {}
--- main.cpp
#include "leaf.h"
#include "macro.h"
#include "umbrella.h"
int part();
int main() { return size_t(ZERO) + part(); }
""")
    answer = project.make().ask("dead-code")
    assert len(answer["findings"]) == 6
    assert answer["dead_files"] == ["leaf.h", "old.cpp", "old.h"]


def test_precompiled_headers(cmake):
    cmake.write("""
--- lib.h
#pragma once
inline int inner() { return 0; }
inline int outer() { return inner(); }
inline int spare() { return 0; }
--- main.cpp
#include "lib.h"
int lost() { return 0; }
int main() { return outer(); }
--- CMakeLists.txt
add_executable(app main.cpp)
target_precompile_headers(app PRIVATE lib.h)
""")
    assert found(cmake.make()) == {"spare()": "dead", "lost()": "dead"}


def test_code_is_identical_with_a_precompiled_header(tmp_path):
    (tmp_path / "a.h").write_text("""int next();
template <class T> struct Box { static inline int id = next(); virtual T get() { return id; } };
inline int unused() { return Box<long>().get(); }
static int own = next();
inline int used() { return Box<int>().get(); }
""")
    (tmp_path / "a.cpp").write_text("int use() { return used(); }\n")
    run(CXX, "-std=c++20", "-xc++-header", "a.h", "-o", "a.pch", cwd=tmp_path)
    plain, recorded = (run(CXX, "-std=c++20", *plugin, "-include-pch", "a.pch", "-S", "a.cpp", "-o-", cwd=tmp_path)
                       .stdout for plugin in ([], [PLUGIN]))
    assert ".tia" in recorded
    assert plain.partition(".globl")[2] == recorded.partition(".globl")[2] != ""


FREESTANDING = """
--- main.c
void *memcpy(void *to, const void *from, __SIZE_TYPE__ size) { return from && size ? to : 0; }
struct Large { int words[100]; } from, to;
static void copy(void) { to = from; }
void _start(void) { copy(); }
void reset(void) {}
void spare(void) {}
"""


def test_a_program_without_the_c_library(project):
    project.write("link: app = main.c -nostdlib -static\nflags: -ffreestanding\n" + FREESTANDING).make()
    assert set(found(project)) == {"reset()", "spare()"}
    assert "the entry point of build/app" in project.tia("dead-code", "--why-live", "copy").stdout


def test_the_entry_point_is_a_root_where_the_link_is_unknown(project):
    project.write(FREESTANDING)
    run(CC, PLUGIN, "-ffreestanding", "-nostdlib", "-static", "-Wl,-e,reset", project.root / "main.c", "-o", "app",
        cwd=project.build)
    assert set(found(project, "-p", "build")) == {"spare()"}


def test_code_that_is_live_in_any_build_is_live(project):
    project.write("""
--- main.cpp
int take(int) { return 0; }
int take(long) { return 0; }
int take(char) { return 0; }
int main() { return take(WIDTH()); }
--- CMakeLists.txt
cmake_minimum_required(VERSION 3.22)
project(sample CXX)
add_executable(app main.cpp)
""")
    for width in "int", "long":
        run("cmake", "-B", width, "-GNinja", f"-DCMAKE_CXX_COMPILER={CXX}",
            f"-DCMAKE_CXX_FLAGS={PLUGIN} -DWIDTH={width}", cwd=project.root)
        run("cmake", "--build", width, cwd=project.root)
    assert set(found(project, "-p", "int")) == {"take(long)", "take(char)"}
    assert set(found(project, "-p", "long")) == {"take(int)", "take(char)"}
    assert set(found(project, "-p", "int", "-p", "long")) == {"take(char)"}


def test_named_programs_are_the_only_roots(project):
    text, = (case.values[0] for case in fixtures("dead-code") if case.id.endswith("/several-programs"))
    assert set(found(project.write(text).make(), "build/app")) == {"for_tool()", "for_nobody()"}
    assert "does not exist" in project.tia("dead-code", "build/none", status=1).stderr


def test_a_record_that_is_older_than_its_text_proves_nothing(project):
    project.compilers = CC, f"CCACHE_DIR={project.build}/cache ccache {CXX}"
    project.write("""link: app = main.cpp
--- main.cpp
#define CHECK(condition)
bool valid() { return true; }
int main() { CHECK({{true|valid()}}); }
""")
    assert found(project.make()) == {"valid()": "dead"}
    answer = project.edit().ask("dead-code")
    assert answer["findings"] == []
    assert "main.cpp differs from its record" in answer["notes"][0]


def test_a_stale_build_is_refused(project):
    project.write("link: app = main.cpp\n--- main.cpp\nint f() { return 0; }\nint main() { {{|f();}} }\n").make()
    done = project.write(project.text, after=True).tia("dead-code", status=1)
    assert done.stdout == "" and "stale" in done.stderr


def test_a_build_without_records_is_refused(project):
    project.write("link: app = main.cpp\nforeign: main.cpp\n--- main.cpp\nint main() {}\n").make()
    assert "-fplugin" in project.tia("dead-code", "-p", "build", status=1).stderr


def test_declarations_do_not_change_the_selection(project):
    project.start("""
--- test.cpp
{{|TIA_KEEP inline int added() { return 1; } }}
struct {{Before|After}} {};
TEST(A, B) {}
""")
    assert project.edit().selected() == set()


@pytest.mark.parametrize("compiler", [["gcc", "-xc", "-std=c99"], ["g++", "-xc++", "-std=c++11"]])
def test_the_marker_builds_under_gcc(compiler):
    source = "#include <tia/markers.h>\nTIA_KEEP int n;\nTIA_KEEP struct S { int n; };\nTIA_KEEP void f(void) {}\n"
    done = run(*compiler, "-Wall", "-Wextra", "-pedantic", f"-I{PREFIX}/include", "-fsyntax-only", "-", input=source)
    assert done.stderr == ""
