"""Builds without the plugin."""

import json
import os

import pytest

from harness import CMakeCheckout, Checkout, names, run
from samples import ALL, BROKEN, SMALL

PLAIN = SMALL.replace("--- test.cpp\n", "--- test.cpp\n#include <gtest/gtest.h>\n")
TESTS = """--- other.cpp
int other() { return 1; }
--- test.cpp
int width(); int other();
TEST(T, Breaks) { EXPECT_EQ(width(), 1); }
TEST(T, Other) { EXPECT_EQ(other(), 1); }
"""


@pytest.fixture
def gcc(project):
    return project.with_gcc()


def notes(answer):
    return "\n".join([answer["reason"], *answer["notes"]])


def test_every_command_refreshes_stale_units(gcc):
    gcc.start(SMALL + "--- app.cpp\nint unused() { return 0; }\n").commit()
    assert gcc.tia("index").stdout == "Parsed 0 units; 3 up to date.\n"
    gcc.tia("run")
    assert gcc.edit().selected() == names(gcc.ask("affected", "--base", "HEAD")) == BROKEN
    assert gcc.ask("index")["parsed"] == 0
    assert "twice(int)" in gcc.tia("why", "Math.Doubles").stdout
    assert names(gcc.ask("run", status=1)) == BROKEN


def test_dead_code_is_found_beside_a_branch(gcc):
    gcc.write("""link: app = app.cpp
--- app.cpp
int forGcc() { return 0; }
int unused() { return 1; }
int main() {
#ifndef __clang__
  return forGcc();
#endif
}
""").make()
    assert [finding["name"] for finding in gcc.ask("dead-code")["findings"]] == ["unused()"]


def test_without_the_index_everything_runs(gcc):
    gcc.start(SMALL).edit()
    (gcc.build / ".tia/index.db").unlink()
    answer = gcc.affected()
    assert answer["run_all"] and "tia index" in answer["reason"]
    for file in gcc.build.glob(".tia/index.db*"):
        file.unlink()
    (gcc.build / ".tia/index.db").write_text("no database" * 100)
    assert "cannot be used" in gcc.tia("index", status=1).stderr


def test_an_edit_after_the_build_is_stale(gcc):
    gcc.start(SMALL).write(SMALL, after=True)
    gcc.tia("index")
    assert "stale" in gcc.tia("affected", status=1).stderr


def test_an_edit_that_the_build_overlooks_at_first(gcc):
    gcc.start(SMALL).write(SMALL, after=True)
    os.utime(gcc.root / "math.cpp", (1, 1))
    assert "touch the file" in gcc.make().tia("run").stderr
    (gcc.root / "math.cpp").touch()
    assert names(gcc.make().ask("affected")) >= BROKEN


def test_setting_a_files_mode_again_is_no_edit(gcc):
    """As `configure_file` does each time that CMake runs."""
    gcc.start(SMALL)
    (gcc.root / "math.cpp").chmod((gcc.root / "math.cpp").stat().st_mode)
    assert gcc.selected() == set() and "touch the file" not in notes(gcc.affected())
    gcc.write(SMALL, after=True)
    os.utime(gcc.root / "math.cpp", (1, 1))
    assert "touch the file" in notes(gcc.make().affected())


@pytest.mark.parametrize("source", [
    "#ifdef __clang__\nint width() { return 1; }\n#else\nint width() { return {{1|2}}; }\n#endif",
    "int width() {\n{{|#if __GNUC__ > 4\n  return 2;\n#endif\n}}  return 1;\n}",
    "int width() {\n{{#ifndef __clang__\n  return 1;\n#endif\n|}}  return 2;\n}",
    '#ifndef __clang__\n#include "gcc.h"\n#endif\n--- gcc.h\nint width() { return {{1|2}}; }',
    "#ifndef __clang__\nint helper();\n#define WIDTH helper()\n#else\n#define WIDTH 1\n#endif\n"
    "int width() { return WIDTH; }\n--- helper.cpp\nint helper() { return {{1|2}}; }",
    "#include <boost/config.hpp>\n#ifndef BOOST_CLANG_VERSION\nint width() { return {{1|2}}; }\n#endif",
    "int width() {\n#ifdef __FLT32X_DIG__\n  return {{1|2}};\n#endif\n  return 1;\n}",
    "#include <cstdlib>\n#if __HAVE_FLOAT128\nint width() { return {{1|2}}; }\n#endif",
    "template <int> int scale() {\n#ifndef __clang__\n  return {{1|2}};\n#endif\n  return 1;\n}\n"
    "template int scale<0>();\n--- user.cpp\ntemplate <int> int scale();\nint width() { return scale<0>(); }",
], ids=["branch", "first branch", "last branch", "header", "call", "library", "predefined macro", "system macro",
        "instantiation"])
def test_code_that_only_gcc_sees(gcc, source):
    gcc.start(f"--- width.cpp\n{source}\n{TESTS}").commit()
    assert gcc.selected() == set()
    assert gcc.edit().outcomes() == {"T.Breaks": False, "T.Other": True}
    assert gcc.selected() == {"T.Breaks"}
    answer = gcc.ask("affected", "--base", "HEAD")
    assert "T.Breaks" in names(answer) and "the compiler's identity" in notes(answer)


def test_initialiser_that_only_gcc_sees(gcc):
    gcc.start("""--- width.cpp
int Width = 1;
int width() { return Width; }
--- setup.cpp
#include <iostream>
#ifndef __clang__
#define FAST
#endif
extern int Width;
#ifdef FAST
static int Done = Width = {{1|2}};
#endif
""" + TESTS).commit()
    assert not gcc.edit().outcomes()["T.Breaks"]
    assert "T.Breaks" in gcc.selected() & names(gcc.ask("affected", "--base", "HEAD"))


def test_branches_about_warnings_cost_nothing(gcc):
    gcc.start(SMALL.replace("--- math.cpp\n", """--- math.cpp
#if defined(__GNUC__) && !defined(__clang__) // A false alarm.
#pragma GCC diagnostic ignored "-Wshadow"
#endif
#ifdef __GNUC__
#define COLD __attribute__((cold))
#endif
"""))
    answer = gcc.edit().affected()
    assert (names(answer), answer["notes"]) == (BROKEN, [])


def test_options_that_clang_drops_count(gcc):
    gcc.start("flags: {{|-fno-tree-loop-distribute-patterns}}\n" + PLAIN.replace("{{2|3}}", "2"))
    answer = gcc.edit().affected()
    assert names(answer) == ALL and "-fno-tree-loop-distribute-patterns was added" in notes(answer)


def test_what_clang_cannot_parse_is_foreign(gcc):
    gcc.start('--- width.c\nint width(void) { int nested(void) { return {{1|2}}; } return nested(); }\n'
              + TESTS.replace("int width();", 'extern "C" int width();')).commit()
    assert gcc.ask("index")["foreign"] == 1
    answer = gcc.edit().affected()
    assert names(answer) == {"T.Breaks"} and "width.c counts as foreign code" in notes(answer)
    assert "T.Breaks" in names(gcc.ask("affected", "--base", "HEAD"))


def test_order_of_archive_members(gcc):
    gcc.start("""link: libparts.a = a.cpp b.cpp c.cpp
link: unit_test = test.cpp pull.cpp libparts.a
--- a.cpp
extern int Last; int b();
static int Done = Last = 1;
int a() { return b(); }
--- b.cpp
extern int Last;
static int Done = Last = 2;
int b() { return 0; }
--- c.cpp
int a();
int c() { return a(); }
--- pull.cpp
int b(); int c();
int pull() { return c(){{| + b()}}; }
--- test.cpp
int Last;
TEST(T, Breaks) { EXPECT_EQ(Last, 2); }
""")
    assert gcc.outcomes() == {"T.Breaks": True}
    assert gcc.edit().outcomes() == {"T.Breaks": False}
    assert gcc.selected() == {"T.Breaks"}


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_with_launcher_pch_and_generated_source(tmp_path, prelude, generator):
    project = CMakeCheckout(tmp_path / "a project", prelude, "-G", generator, "-DCMAKE_CXX_COMPILER=g++",
                            "-DCMAKE_CXX_FLAGS=", "-DCMAKE_CXX_COMPILER_LAUNCHER=env")
    project.write("""--- common.h
inline int factor() { return 2; }
--- math.cpp
int NAME(int n) { return n * FACTOR; }
--- made.in
int made() { return 1; }
--- test.cpp
#include <gtest/gtest.h>
int twice(int); int negate(int); int made();
TEST(Math, Doubles) { EXPECT_EQ(twice(2), 4); }
TEST(Math, Negates) { EXPECT_EQ(negate(2), -2 * made()); }
--- CMakeLists.txt
add_library(twice math.cpp)
target_compile_definitions(twice PRIVATE NAME=twice "FACTOR=factor()")
target_precompile_headers(twice PRIVATE common.h)
add_library(negate SHARED math.cpp)
target_compile_definitions(negate PRIVATE NAME=negate FACTOR=-1)
add_custom_command(OUTPUT made.cpp COMMAND cp ${CMAKE_SOURCE_DIR}/made.in made.cpp DEPENDS made.in VERBATIM)
add_executable(unit_test test.cpp made.cpp)
target_link_libraries(unit_test twice negate gtest_main gtest)
add_test(NAME unit COMMAND unit_test)
""".replace("return 2", "return {{2|3}}")).configure()
    report = project.ask("index")
    assert (report["foreign"], report["missing"]) == (0, 1)
    assert project.make().ask("index")["parsed"] == 1
    project.start(project.text).commit()
    assert "stale" in project.write(project.text, after=True).tia("affected", status=1).stderr
    assert project.edit().selected() == names(project.ask("affected", "--base", "HEAD")) == BROKEN
    assert project.selected("--strategy", "project") == ALL


def test_compile_commands_of_every_form(tmp_path):
    project = Checkout(tmp_path).write("--- src/a.c\nint a(void) { return N; }\n--- build/options\n-DN=1\n")
    assert "compile_commands.json" in project.tia("index", "-p", "build", status=1).stderr
    project.put("build/compile_commands.json", "\ufeff" + json.dumps([
        {"directory": ".", "file": "../src/a.c", "command": "ccache gcc @options -c ../src/a.c -o one.o"},
        {"directory": str(tmp_path), "file": "src/a.c", "output": "build/two.o",
         "arguments": ["cc", "-DN=2", "-fno-such-option", "-c", "src/a.c", "-obuild/two.o"]}]))
    assert project.tia("index", "-p", "build").stdout == "Parsed 2 units.\n"
    project.put("build/options", "-DN=3")
    assert project.tia("index", "-p", "build").stdout == "Parsed 1 unit; 1 up to date.\n"
    assert not list(tmp_path.rglob("*.o"))


def do_main_job(project, build):
    run(*build, cwd=project.root)
    project.commit()
    project.tia("index")
    assert names(project.ask("run")) == ALL
    project.write(project.text, after=True)
    assert "stale" in project.tia("affected", status=1).stderr
    run(*build, cwd=project.root)
    assert names(project.ask("affected", "--base", "HEAD")) == BROKEN
    assert names(project.ask("run", status=1)) == BROKEN


def test_meson(tmp_path):
    project = Checkout(tmp_path).write(PLAIN.replace("twice(2)", 'twice(atoi(getenv("TWO")))') + """--- meson.build
project('sample', 'cpp')
math = static_library('math', 'math.cpp')
test('unit', executable('unit_test', 'test.cpp', link_with: math, dependencies: dependency('gtest', main: true)),
     env: ['TWO=2'])
""")
    run("meson", "setup", "build", cwd=tmp_path, env={"CXX": "g++"})
    project.commit()
    assert "is not built" in project.tia("affected", status=1).stderr
    assert project.tia("affected", "--base", "HEAD", "--format", "targets").stdout == ""
    do_main_job(project, ["ninja", "-C", "build"])


def test_stand_ins_of_unbuilt_objects_outlive_a_run(tmp_path, prelude):
    project = CMakeCheckout(tmp_path, prelude, "-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_CXX_FLAGS=")
    project.write(PLAIN + """--- spare.cpp
int spare() { return 0; }
--- CMakeLists.txt
add_executable(unit_test test.cpp math.cpp)
target_link_libraries(unit_test gtest_main gtest)
add_library(spare EXCLUDE_FROM_ALL spare.cpp)
add_test(NAME unit COMMAND unit_test)
""").make()
    assert project.ask("index")["parsed"] == 3 and names(project.ask("affected")) == ALL
    assert project.ask("index")["parsed"] == 0


def test_meson_test_that_speaks_tap(tmp_path):
    project = Checkout(tmp_path).write("""--- tap.c
int puts(const char *);
int main(void) { puts("1..1\\nnot ok 1"); }
--- meson.build
project('sample', 'c')
test('tap', executable('tap', 'tap.c'), protocol: 'tap')
""")
    run("meson", "setup", "build", cwd=tmp_path)
    assert [test["result"] for test in project.ask("run", "--build", status=1)["tests"]] == ["failed"]
    line = project.tia("affected", "--format", "args").stdout
    assert "1/1 tap" in run("sh", "-c", line, cwd=tmp_path, status=1).stdout


MAKEFILE = """--- .gitignore
*.o
*.d
*_test
/compile_commands.json
--- Makefile
unit_test: math.o test.o
\tg++ -o $@ $^ LINK
"""


@pytest.mark.parametrize("text", [
    PLAIN + MAKEFILE.replace("LINK", "-lgtest_main -lgtest -Wl,--dependency-file=$@.link.d"),
    SMALL.partition("--- test.cpp")[0] + """--- test.cpp
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
int twice(int); int negate(int);
TEST_CASE("Math.Doubles") { CHECK(twice(2) == 4); }
TEST_CASE("Math.Negates") { CHECK(negate(2) == -2); }
""" + MAKEFILE.replace("LINK", "")], ids=["dependency file", "no word about the link"])
def test_make_with_bear(tmp_path, text):
    project = Checkout(tmp_path).write(text)
    os.rmdir(project.build)
    # Bear talks to itself over loopback, which must not go through a proxy.
    do_main_job(project, ["env", "no_proxy=localhost,127.0.0.1", "bear", "--append", "--", "make"])


def test_objects_of_one_name_without_a_word_about_the_link(tmp_path):
    project = Checkout(tmp_path).write("--- a/main.c\nint main(void) {}\n--- b/main.c\nint main(void) {}\n")
    commands = [["gcc", "-c", f"{name}/main.c", "-o", f"{name}/main.o"] for name in "ab"]
    for name, words in zip("ab", commands):
        run(*words, cwd=tmp_path)
        run("gcc", f"{name}/main.o", "-o", f"build/{name}", cwd=tmp_path)
    project.put("compile_commands.json", json.dumps(
        [{"directory": ".", "file": words[2], "arguments": words} for words in commands]))
    project.tia("index", "-p", ".")
    assert len(project.ask("run", "-p", ".", "build/a", "build/b")["tests"]) == 2
    assert project.ask("affected", "-p", ".", "build/a", "build/b")["tests"] == []
