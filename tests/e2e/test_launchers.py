"""Programs behind launchers and wrapper scripts, with CTest's own verdict for comparison."""

import re
from pathlib import Path

import pytest

from harness import CXX, PLUGIN, Checkout, names, run

SOURCES = """
--- m.cpp
int twice(int n) { return {{2 * n|3 * n}}; }
int *leak() { return nullptr; }
--- test.cpp
#include <gtest/gtest.h>
#include <fstream>
int twice(int), *leak();
TEST(Math, Doubles) { EXPECT_EQ(twice(2), 4); }
TEST(Math, Leaks) { leak(); }
TEST(Math, Reads) { int n = 0; std::ifstream("../value.txt") >> n; EXPECT_EQ(n, 1); }
--- value.txt
1
"""


def agree(project, passes, *words):
    """Gives how many tests tia has run."""
    assert (run("ctest", "--test-dir", project.build, *words, status=None).returncode == 0) == passes
    said = project.tia("run", *words, status=0 if passes else 1)
    ran = re.search(r"Ran (\d+) test", said.stdout + said.stderr)
    return int(ran[1]) if ran else 0


def test_launchers_are_seen_through_unless_they_may_judge(cmake):
    seen_through = {
        "chain": "${CMAKE_COMMAND} -E env MODE=1 timeout -k 1 100 nice -n 1 env -u OTHER",
        "script": "bash ../run.sh",
        "last": "sh ../last.sh"}
    whole = {"counts": "sh ../counts.sh", "inverts": "sh ../inverts.sh", "reads": "sh ../reads.sh",
             "shards": "env GTEST_TOTAL_SHARDS=1 GTEST_SHARD_INDEX=0", "empty": "env -i"}
    entries = "".join(f"add_test(NAME {name} COMMAND {words} $<TARGET_FILE:unit>)\n"
                      for name, words in {**seen_through, **whole}.items())
    cmake.start(SOURCES + f"""--- CMakeLists.txt
gtest(unit m.cpp test.cpp)
{entries}--- run.sh
# Elsewhere it needs an emulator.
set -eu
case "$(uname -s)" in
MINGW*|CYGWIN*) exec wine "$@" ;;
*) export MODE=1; exec "$@" ;;
esac
--- last.sh
if [ -z "$MODE" ]; then MODE=1; fi
timeout 100 "$@"
--- counts.sh
"$@" | grep -q 'PASSED  . 3 tests'
--- inverts.sh
! "$@"
--- reads.sh
MODE=$(cat ../mode)
exec "$@"
""").edit()
    assert cmake.selected("-R", "|".join(seen_through)) == {"Math.Doubles"}
    assert cmake.selected("-R", "|".join(whole)) == set(whole)
    assert agree(cmake, False, "-R", "chain|script") == 3
    assert agree(cmake, True, "-R", "inverts") == 1

    cmake.write(cmake.text).make()
    assert agree(cmake, True, "-R", "script|counts") == 4
    assert agree(cmake, True, "-R", "script|counts") == 0
    cmake.put("run.sh", 'export MODE=2\nexec "$@"\n')
    assert agree(cmake, True, "-R", "script") == 3


def test_a_launcher_chooses_the_library(cmake):
    cmake.start(SOURCES + """--- other.cpp
int twice(int n) { return n + n; }
int *leak() { return nullptr; }
--- CMakeLists.txt
add_library(usual SHARED other.cpp)
add_library(preloaded SHARED m.cpp)
gtest(unit test.cpp)
target_link_libraries(unit PRIVATE usual)
add_test(NAME unit COMMAND env LD_PRELOAD=$<TARGET_FILE:preloaded> $<TARGET_FILE:unit>)
""").edit()
    assert "Math.Doubles" in cmake.selected()
    assert agree(cmake, False)


def test_valgrind_still_judges_the_selected_cases(cmake):
    cmake.write(SOURCES + """--- CMakeLists.txt
gtest(unit m.cpp test.cpp)
add_test(NAME unit COMMAND valgrind -q --leak-check=full --error-exitcode=1 $<TARGET_FILE:unit>)
""").make()
    cmake.tia("run")
    cmake.put("m.cpp", "int twice(int n) { return 2 * n; }\nint *leak() { return new int; }\n")
    assert agree(cmake.make(), False) == 1


@pytest.mark.skipif(not Path("/usr/aarch64-linux-gnu/lib/libstdc++.so.6").exists(), reason="needs a cross toolchain")
def test_a_cross_build_under_qemu_is_selected_by_case_and_watched(tmp_path):
    project = Checkout(tmp_path / "project").write("""
--- m.cpp
int twice(int n) { return {{2 * n|3 * n}}; }
int half(int n) { return n / 2; }
--- test.cpp
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "doctest.h"
int twice(int), half(int);
TEST_CASE("doubles") { CHECK(twice(2) == 4); }
TEST_CASE("halves") { CHECK(half(2) == 1); }
TEST_CASE("reads") { FILE *file = fopen("../value.txt", "r"); REQUIRE(file); CHECK(fgetc(file) == '1'); }
--- value.txt
1
--- CMakeLists.txt
cmake_minimum_required(VERSION 3.22)
project(sample CXX)
enable_testing()
add_library(code SHARED m.cpp)
add_executable(unit test.cpp)
target_link_libraries(unit code)
add_test(NAME unit COMMAND unit)
""")
    project.put("doctest.h", Path("/usr/include/doctest/doctest.h").read_text())
    run("cmake", "-S", project.root, "-B", project.build, "-GNinja", f"-DCMAKE_CXX_COMPILER={CXX}",
        "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_CXX_FLAGS={PLUGIN}",
        "-DCMAKE_CXX_COMPILER_TARGET=aarch64-linux-gnu",
        "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu")
    run("ninja", cwd=project.build)
    assert "AArch64" in run("readelf", "-h", project.build / "unit").stdout
    project.commit()
    assert agree(project, True) == 3

    # Only watching can tell that no case reads this one.
    project.put("other.txt", "2")
    assert agree(project, True) == 0
    (project.root / "other.txt").unlink()
    project.put("value.txt", "2")
    assert "reads" in names(project.ask("affected"))
    assert agree(project, False)
    project.put("value.txt", "1\n")
    agree(project, True)

    project.write(project.text, after=True)
    run("ninja", cwd=project.build)
    assert names(project.ask("affected", "--base", "HEAD")) == {"doubles"}
    assert agree(project, False) == 1
