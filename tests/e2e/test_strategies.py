"""--strategy, and selecting before the build."""

import pytest

from harness import CMakeCheckout, names, run

SHOP = """--- math.h
int twice(int); int negate(int);
--- math.cpp
#include "math.h"
int twice(int n) { return n * 2; }
int negate(int n) { return -n; }
--- round.cpp
int roundUp(int n) { return n + n % 2; }
--- text.cpp
int length() { return 1; }
--- math_test.cpp
#include "math.h"
TEST(Math, Doubles) { EXPECT_EQ(twice(2), 4); }
TEST(Math, Alone) {}
--- cart_test.cpp
int twice(int); int negate(int); int roundUp(int);
TEST(Cart, Doubles) { EXPECT_EQ(twice(1), 2); }
TEST(Cart, Negates) { EXPECT_EQ(negate(1), -1); }
TEST(Cart, Rounds) { EXPECT_EQ(roundUp(1), 2); }
--- TextTest.cpp
int length();
TEST(Text, Length) { EXPECT_EQ(length(), 1); }
--- README.md
A shop.
--- CMakeLists.txt
add_library(math math.cpp round.cpp)
gtest(math_tests math_test.cpp cart_test.cpp)
target_link_libraries(math_tests PRIVATE math)
add_test(NAME math COMMAND math_tests)
gtest(text_tests TextTest.cpp text.cpp)
set_target_properties(text_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin EXCLUDE_FROM_ALL ON)
add_custom_target(tests ALL DEPENDS text_tests)
gtest_discover_tests(text_tests)
"""
MATH = {"Math.Doubles", "Math.Alone"}
CART = {"Cart.Doubles", "Cart.Negates", "Cart.Rounds"}
DOUBLES = {"Math.Doubles", "Cart.Doubles"}


def edit(project, name, old, new):
    project.put(name, (project.root / name).read_text().replace(old, new))
    return project


def test_each_strategy_on_one_edit(cmake):
    cmake.start(SHOP).commit()
    edit(cmake, "math.cpp", "n * 2", "n * 3").make()
    for strategy, expected in {"symbol": DOUBLES, "file": DOUBLES | {"Cart.Negates"}, "project": MATH | CART,
                               "convention": MATH, "hybrid": MATH | DOUBLES}.items():
        for baseline in ["--snapshot", "build/base.tia"], ["--base", "HEAD"]:
            answer = cmake.ask("affected", "--strategy", strategy, *baseline)
            assert names(answer) == expected, (strategy, baseline)
            assert answer["unsafe"] == ("unsafe" in answer["reason"]) == (strategy == "convention")

    cmake.git("checkout", "math.cpp")
    edit(cmake, "round.cpp", "n % 2", "n % 3").make()
    answer = cmake.affected("--strategy", "convention")
    assert names(answer) == MATH | CART and "No test file is named after it" in answer["notes"][1]
    assert cmake.selected("--strategy", "hybrid") == {"Cart.Rounds"}


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_project_needs_no_records(tmp_path, prelude, generator):
    project = CMakeCheckout(tmp_path, prelude, "-G", generator, "-DCMAKE_CXX_FLAGS=-std=c++20 -O0 -fPIC")
    project.write(SHOP).make().commit()
    project.tia("snapshot", "--strategy", "project", "-o", "build/base.tia")

    def selected(strategy):
        answer = project.selected("--strategy", strategy)
        assert answer == names(project.ask("affected", "--strategy", strategy, "--base", "HEAD"))
        return answer

    edit(project, "README.md", "shop", "store")
    assert selected("project") == set()
    edit(project, "math.h", "int twice", "// Twice.\nint twice").make()
    assert selected("project") == selected("convention") == MATH | CART
    edit(project, "CMakeLists.txt", "add_library", "# The library.\nadd_library").make()
    assert selected("project") == MATH | CART | {"Text.Length"}

    project.tia("snapshot", "--strategy", "project", "-o", "build/base.tia")
    run("cmake", "-DCMAKE_CXX_FLAGS=-std=c++20 -O0 -fPIC -DOTHER", project.build)
    assert project.make().selected("--strategy", "project") == MATH | CART | {"Text.Length"}


def targets(project, *words):
    return project.tia("affected", "--format", "targets", *words).stdout.split()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_only_what_the_tests_need_is_built(tmp_path, prelude, generator):
    project = CMakeCheckout(tmp_path, prelude, "-G", generator).write(SHOP)
    project.configure()
    project.commit()
    assert targets(project) == ["all", "math_tests", "text_tests"]
    assert targets(edit(project, "README.md", "shop", "store"), "--base", "HEAD") == []
    assert project.ask("run", "--build", "--base", "HEAD")["tests"] == []
    assert targets(edit(project, "math.h", "int twice", "// Twice.\nint twice"), "--base", "HEAD") == ["math_tests"]
    project.git("checkout", "math.h")
    assert not list(project.build.rglob("*.cpp.o"))

    edit(project, "text.cpp", "1", "2")
    assert names(project.ask("run", "--build", "--base", "HEAD", status=1)) == {"Text.Length"}
    assert {file.name for file in project.build.rglob("*.cpp.o")} == {"text.cpp.o", "TextTest.cpp.o"}
    project.git("checkout", "text.cpp")
    assert targets(project, "--base", "HEAD") == ["text_tests"], "it failed last time"
    edit(project, "cart_test.cpp", "roundUp(1)", "roundUp(2)")
    assert names(project.ask("run", "--build", "--base", "HEAD")) == {"Cart.Rounds", "Text.Length"}

    assert targets(project.make(), "--base", "HEAD") == []
    assert targets(project, "--base", "HEAD", "--no-cache") == ["math_tests"]
    edit(project, "cart_test.cpp", "roundUp(2)", "roundUp(")
    assert "the build exited" in project.tia("run", "--build", "--base", "HEAD", status=1).stderr


def test_what_tests_use_at_run_time_is_built_too(cmake):
    cmake.write("""--- tool.cpp
#include "limit.h"
int main() { return LIMIT; }
--- limit.in
#define LIMIT {{0|1}}
--- tool_test.cpp
TEST(Tool, Runs) { EXPECT_EQ(system("./tool"), 0); }
--- other_test.cpp
TEST(Other, Passes) {}
--- CMakeLists.txt
add_custom_command(OUTPUT limit.h COMMAND cp ${CMAKE_SOURCE_DIR}/limit.in limit.h DEPENDS limit.in)
add_executable(tool tool.cpp limit.h)
target_include_directories(tool PRIVATE ${CMAKE_BINARY_DIR})
foreach(name tool_test other_test)
  gtest(${name} ${name}.cpp)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
""").configure()
    cmake.commit()
    cmake.write(cmake.text, after=True)
    assert targets(cmake, "--base", "HEAD") == ["tool", "tool_test"]
    assert names(cmake.ask("run", "--build", "--base", "HEAD", status=1)) == {"Tool.Runs"}
    cmake.put("input.csv", "1")
    assert "all" in targets(cmake, "--base", "HEAD")


INDIRECT = """--- tool.cpp
int main() { return 0; }
--- cli.cpp
extern "C" int system(const char *);
int main() { return system(TOOL) != 0; }
--- preload.cpp
extern "C" int rand() { return 0; }
--- loads.cpp
extern "C" int rand();
int main() { return rand() != 0; }
--- generated.cpp
#include "made.h"
--- test/cases/one.c
int one;
--- CMakeLists.txt
foreach(name tool cli loads)
  add_executable(${name} ${name}.cpp)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_compile_definitions(cli PRIVATE TOOL="$<TARGET_FILE:tool>")
add_library(preload MODULE preload.cpp)
set_tests_properties(loads PROPERTIES ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:preload>)
add_custom_command(OUTPUT made.h COMMAND touch made.h)
add_library(generated SHARED generated.cpp made.h)
target_include_directories(generated PRIVATE ${CMAKE_BINARY_DIR})
"""


def test_uses_that_only_a_command_shows(cmake):
    cmake.write(INDIRECT).configure()
    cmake.commit()
    assert "all" in targets(edit(cmake, "test/cases/one.c", "one", "two"), "--base", "HEAD")
    for file, failing in ("tool.cpp", {"tool", "cli"}), ("preload.cpp", {"loads"}):
        cmake.git("checkout", ".")
        tests = edit(cmake, file, "return 0", "return 1").ask("run", "--build", "--base", "HEAD", status=1)["tests"]
        assert {test["name"] for test in tests if test["result"] == "failed"} == failing
        cmake.git("checkout", ".")
        assert names(cmake.ask("run", "--build", "--base", "HEAD")) >= failing


def test_script_that_always_runs(cmake):
    cmake.write("--- CMakeLists.txt\nadd_test(NAME lint COMMAND false)\n--- .tia.yaml\nalways_run: [lint]\n")
    cmake.configure()
    cmake.commit()
    assert names(cmake.ask("run", "--build", "--base", "HEAD", status=1)) == {"lint"}


def test_building_less_still_sees_a_changed_input(cmake):
    cmake.write("""--- test.cpp
TEST(T, Asks) { EXPECT_FALSE(getenv("APP_STRICT")); }
--- CMakeLists.txt
gtest(unit_test test.cpp)
add_test(NAME unit COMMAND unit_test)
""").make().commit()
    cmake.tia("run")
    assert names(cmake.ask("run", "--build", "--base", "HEAD", env={"APP_STRICT": "1"}, status=1)) == {"T.Asks"}
