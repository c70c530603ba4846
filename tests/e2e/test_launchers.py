"""Programs behind launchers and wrapper scripts, with the runner's own verdict for comparison."""

import re
import shutil
from pathlib import Path

import pytest

from harness import CC, CONDA, CXX, PLUGIN, Checkout, names, run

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


def agree(project, passes, *words, meson="meson"):
    """Gives how many tests tia has run."""
    runner = (meson, "test", "-C") if (project.build / "meson-info").exists() else ("ctest", "--test-dir")
    assert (run(*runner, project.build, *words, status=None).returncode == 0) == passes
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


@pytest.mark.skipif(not (CONDA / "bin/cmake").exists(), reason="needs CMake 3.29 from conda-forge")
def test_test_launcher(tmp_path):
    project = Checkout(tmp_path / "project").write(SOURCES + """--- CMakeLists.txt
cmake_minimum_required(VERSION 3.29)
project(sample CXX)
enable_testing()
add_executable(unit m.cpp test.cpp)
target_link_libraries(unit gtest_main gtest)
set_property(TARGET unit PROPERTY TEST_LAUNCHER sh ${CMAKE_SOURCE_DIR}/run.sh timeout 100)
add_test(NAME unit COMMAND unit)
--- run.sh
exec "$@"
""")
    run(CONDA / "bin/cmake", "-S", project.root, "-B", project.build, "-GNinja", f"-DCMAKE_CXX_COMPILER={CXX}",
        f"-DCMAKE_CXX_FLAGS={PLUGIN}")
    run("ninja", cwd=project.build)
    assert agree(project, True) == 3
    project.put("run.sh", 'exit 1\n')
    assert agree(project, False) == 1
    project.put("run.sh", project.files["run.sh"])
    run("ninja", cwd=project.write(project.text, after=True).build)
    assert names(project.ask("affected")) == {"Math.Doubles"}
    assert agree(project, False) == 1


@pytest.mark.parametrize("meson", ["meson", CONDA / "bin/meson"], ids=["debian", "conda"])
def test_wrapper_of_mesons_default_setup(tmp_path, meson):
    if not shutil.which(meson):
        pytest.skip("needs Meson from conda-forge")
    project = Checkout(tmp_path / "project").write("""
--- m.c
int twice(int n) { return {{2 * n|3 * n}}; }
--- test.c
#include <criterion/criterion.h>
int twice(int);
Test(math, doubles) { cr_assert(twice(2) == 4); }
Test(math, is_wrapped) { cr_assert(getenv("WRAPPED")); }
--- run.sh
export WRAPPED=1
exec "$@"
--- meson.build
project('sample', 'c')
test('unit', executable('unit', 'm.c', 'test.c', link_args: '-lcriterion'))
add_test_setup('usual', is_default: true, exe_wrapper: ['timeout', '100', 'sh', meson.current_source_dir() / 'run.sh'])
""")
    run(meson, "setup", "build", cwd=project.root, env={"CC": CC, "CFLAGS": PLUGIN})
    run("ninja", cwd=project.build)
    assert agree(project, True, meson=meson) == 2
    assert agree(project, True, meson=meson) == 0

    # This one judges, so the entry is a script, which depends on it.
    project.put("run.sh", 'WRAPPED=1 "$@" || exit 1\n')
    assert agree(project, True, meson=meson) == 1
    project.put("run.sh", '"$@" || exit 1\n')
    assert agree(project, False, meson=meson) == 1

    project.put("run.sh", project.files["run.sh"])
    run("ninja", cwd=project.write(project.text, after=True).build)
    assert names(project.ask("affected")) == {"math/doubles"}
    assert agree(project, False, meson=meson) == 1


@pytest.mark.skipif(not Path("/usr/aarch64-linux-gnu/lib/libstdc++.so.6").exists(), reason="needs a cross toolchain")
@pytest.mark.parametrize("system", ["cmake", "meson"])
def test_a_cross_build_under_qemu_is_selected_by_case_and_watched(tmp_path, system):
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
--- meson.build
project('sample', 'cpp')
test('unit', executable('unit', 'test.cpp', link_with: shared_library('code', 'm.cpp')))
""")
    project.put("doctest.h", Path("/usr/include/doctest/doctest.h").read_text())
    if system == "cmake":
        run("cmake", "-S", project.root, "-B", project.build, "-GNinja", f"-DCMAKE_CXX_COMPILER={CXX}",
            "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_CXX_FLAGS={PLUGIN}",
            "-DCMAKE_CXX_COMPILER_TARGET=aarch64-linux-gnu",
            "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu")
    else:
        project.put("cross.ini", f"""[binaries]
cpp = ['{CXX}', '--target=aarch64-linux-gnu']
exe_wrapper = ['qemu-aarch64', '-L', '/usr/aarch64-linux-gnu']
[built-in options]
cpp_args = ['{PLUGIN}']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
""")
        run("meson", "setup", "build", "--cross-file", "cross.ini", cwd=project.root)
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
