"""CTest as projects use it."""

import xml.etree.ElementTree as ElementTree

from harness import CMakeCheckout, names, run
from samples import ALL, BROKEN, SMALL, SMALL_CMAKE

MIXED = SMALL + """--- plain.cpp
int twice(int); int negate(int);
int main() { return CHECK; }
--- check.sh
test "$MODE" = "a b" && test "${PWD##*/}" = work && test -f ../build/ready
--- work/keep.md
The script runs here.
--- CMakeLists.txt
add_library(math math.cpp)
link_libraries(math)
gtest(unit_test test.cpp)
gtest_discover_tests(unit_test PROPERTIES LABELS unit)
foreach(function twice negate)
  add_executable(${function} plain.cpp)
  target_compile_definitions(${function} PRIVATE "CHECK=${function}(2) > 4")
  add_test(NAME plain.${function} COMMAND ${function})
endforeach()
add_test(NAME script COMMAND sh ${CMAKE_SOURCE_DIR}/check.sh WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/work)
add_test(NAME prepare COMMAND touch ready)
add_test(NAME tidy COMMAND rm ready)
add_test(NAME refuses COMMAND false)
add_test(NAME off COMMAND false)
set_tests_properties(script PROPERTIES ENVIRONMENT "MODE=a b" FIXTURES_REQUIRED ready)
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP ready)
set_tests_properties(tidy PROPERTIES FIXTURES_CLEANUP ready)
set_tests_properties(refuses PROPERTIES WILL_FAIL ON)
set_tests_properties(off PROPERTIES DISABLED ON)
--- .tia.yaml
depends:
  - tests: [prepare, tidy, refuses]
    files: [work/keep.md]
"""


def results(answer):
    return {test["name"]: test["result"] for test in answer["tests"]}


def test_programs_scripts_fixtures_and_labels(cmake):
    scripts = {"script", "prepare", "tidy", "refuses"}
    everything = ALL | scripts | {"plain.twice", "plain.negate"}
    cmake.write(MIXED).make()
    for form in "args", "ctest":
        run("sh", "-ec", cmake.tia("affected", "--format", form).stdout, cwd=cmake.root)
    assert results(cmake.ask("run", "-j2")) == dict.fromkeys(everything, "passed")
    assert names(cmake.ask("affected")) == set()

    assert names(cmake.edit().ask("affected")) == BROKEN | {"plain.twice"}
    cmake.put("check.sh", cmake.files["check.sh"] + "# Edited.\n")
    assert names(cmake.ask("affected")) == BROKEN | {"plain.twice", "script"}
    assert names(cmake.ask("affected", "-L", "unit")) == BROKEN
    assert names(cmake.ask("affected", "-LE", "unit")) == {"plain.twice", "script"}
    assert "no test with these labels" in cmake.tia("affected", "-L", "none", status=1).stderr
    listed = run("sh", "-c", cmake.tia("affected", "--format", "ctest").stdout.strip() + " -N", cwd=cmake.root).stdout
    assert "Math.Doubles" in listed and "plain.twice" in listed and "egate" not in listed

    answer = cmake.ask("run", "--junit", "build/results.xml", status=1)
    assert results(answer) == {"Math.Doubles": "failed", "plain.twice": "failed", "script": "passed",
                               "prepare": "passed", "tidy": "passed"}
    assert not (cmake.build / "ready").exists()
    cases = {case.get("name"): case for case in ElementTree.parse(cmake.build / "results.xml").iter("testcase")}
    assert cases.keys() == names(answer) and cases["script"].find("failure") is None
    assert "test.cpp:2: Failure" in cases["Math.Doubles"].find("failure").text


def test_broken_fixture_and_timeout(cmake):
    cmake.write("""--- CMakeLists.txt
add_test(NAME prepare COMMAND false)
add_test(NAME needs COMMAND true)
add_test(NAME slow COMMAND sleep 100)
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP db)
set_tests_properties(needs PROPERTIES FIXTURES_REQUIRED db)
set_tests_properties(slow PROPERTIES TIMEOUT 0.1)
""").make()
    assert results(cmake.ask("run", status=1)) == {"prepare": "failed", "needs": "not run", "slow": "failed"}


def test_entries_that_share_a_resource_never_overlap(cmake):
    cmake.write("""--- alone.sh
mkdir "$1" && sleep 0.1 && rmdir "$1"
--- CMakeLists.txt
foreach(n 1 2 3)
  add_test(NAME locked${n} COMMAND sh ${CMAKE_SOURCE_DIR}/alone.sh lock)
  set_tests_properties(locked${n} PROPERTIES RESOURCE_LOCK lock)
endforeach()
add_test(NAME serial COMMAND sh ${CMAKE_SOURCE_DIR}/alone.sh lock)
set_tests_properties(serial PROPERTIES RUN_SERIAL ON)
""").make()
    assert list(results(cmake.ask("run", "-j4")).values()) == ["passed"] * 4


def test_several_configurations(tmp_path, prelude):
    project = CMakeCheckout(tmp_path, prelude, "-G", "Ninja Multi-Config", "-DCMAKE_CONFIGURATION_TYPES=One;Two")
    project.write(SMALL_CMAKE).configure()
    run("cmake", "--build", project.build, "--config", "Two")
    project.commit()
    assert "-C" in project.tia("affected", status=1).stderr
    project.tia("run", "-C", "Two")
    project.write(SMALL_CMAKE, after=True)
    assert "stale" in project.tia("affected", "-C", "Two", status=1).stderr
    run("cmake", "--build", project.build, "--config", "Two")
    assert names(project.ask("affected", "-C", "Two")) == BROKEN
    assert names(project.ask("affected", "-C", "Two", "--base", "HEAD")) == BROKEN
