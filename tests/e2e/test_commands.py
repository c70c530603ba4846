"""What each command prints, and how it says that it cannot answer."""

import json
import os
import shutil
import time

from harness import CXX, PLUGIN, TIA, CMakeCheckout, NinjaCheckout, names, run
from samples import ALL, BROKEN, SMALL, SMALL_CMAKE

BASE = "--snapshot", "build/base.tia"


def test_affected(project):
    project.start(SMALL).edit()
    assert project.tia("affected", *BASE).stdout == (
        "build/unit_test\n  Math.Doubles\n1 of 2 tests selected: 1 function changed.\n")
    answer = project.affected()
    assert answer["build"]["binaries"].keys() == {"<build>/unit_test"}
    assert answer == {
        "build": answer["build"],
        "schema": 1, "run_all": False, "has_tests": True, "reason": "1 function changed", "total": 2, "notes": [],
        "strategy": "symbol", "unsafe": False,
        "tests": [{"binary": "build/unit_test", "name": "Math.Doubles", "reason": "twice(int) changed",
                   "program": "<build>/unit_test"}]}
    assert project.tia("affected", *BASE, "--format=json", "-o", "build/out", "--exit-code").stdout == ""
    assert json.loads((project.build / "out").read_text()) == answer


def test_changes_and_why(project):
    project.start(SMALL + "--- README.md\n{{|Words}}\n").edit()
    assert project.tia("changes", *BASE).stdout.splitlines() == [
        "Symbols", "  changed  twice(int)  math.cpp:1",
        "Files", "  added    README.md  (inert: documentation)", "  changed  math.cpp  (compile input)"]
    assert project.tia("why", "Math.Doubles", *BASE).stdout.splitlines() == [
        "Math.Doubles in build/unit_test is selected: twice(int) changed.",
        "  -> Math_Doubles_Test::TestBody()  test.cpp:2", "  -> twice(int)  math.cpp:1"]
    assert "is skipped: it reaches nothing that changed" in project.tia("why", "*.Negates", *BASE).stdout
    assert "inert: a change selects only tests that run a script" in project.tia("why", "README.md", *BASE).stdout
    assert "no enabled test and no file is called Math.Typo" in project.tia("why", "Math.Typo", status=1).stderr


def test_status(project):
    project.write(SMALL).make()
    text = project.tia("status").stdout
    assert "build/unit_test: 2 tests (GoogleTest), 2 units" in text and "index.db: 2 records" in text
    assert "there is no baseline yet" in text
    project.tia("run")
    assert project.tia("status").stdout.endswith("No problems.\n")


def test_snapshot_from_another_folder(tmp_path, prelude):
    text = SMALL_CMAKE.replace("return -n;", "return __FILE__[0] ? -n : 0;") + """
target_compile_definitions(unit_test PRIVATE DATA="${CMAKE_SOURCE_DIR}/data")
target_compile_options(math PRIVATE -g)
"""
    here = CMakeCheckout(tmp_path / "here", prelude).start(text)
    there = CMakeCheckout(tmp_path / "far/away and there", prelude).write(text).make()
    shutil.move(here.build / "base.tia", there.build)
    shutil.rmtree(here.root)
    assert there.selected() == set()
    assert there.edit().selected() == BROKEN


def test_build_directory_is_found_or_asked_for(cmake, tmp_path):
    cmake.start(SMALL_CMAKE).edit()
    for folder, words in (cmake.build, []), (tmp_path, ["-p", cmake.build]):
        done = run(TIA, "affected", "--snapshot", cmake.build / "base.tia", *words, cwd=folder)
        assert "1 of 2 tests" in done.stdout
    cmake.put("other/build.ninja", "")
    assert "several build directories here (build, other)" in cmake.tia("affected", status=1).stderr
    assert "does not exist" in cmake.tia("affected", "-p", "none", status=1).stderr


def test_no_baseline_runs_all(project):
    project.write(SMALL).make()
    for words, cause in ([], "there is no baseline yet"), (BASE, "build/base.tia cannot be used: it does not exist"):
        answer = project.ask("affected", "--exit-code", *words, status=2)
        assert answer["run_all"] and names(answer) == ALL and cause in answer["reason"]


def test_build_without_the_plugin(project):
    project.start(SMALL).plugin = ""
    answer = project.make().affected()
    assert answer["run_all"] and names(answer) == ALL
    assert "has no records. Compile it with Clang and -fplugin=libtia.so" in answer["reason"]
    assert "has no records" in project.tia("snapshot", "-o", "build/new.tia", status=1).stderr


def test_unbuilt_program(cmake):
    cmake.write(SMALL_CMAKE).configure()
    assert "is not built" in cmake.tia("affected", status=1).stderr
    assert "does not exist. Build it first" in cmake.tia("affected", "build/unit_test", status=1).stderr


def test_stale_build(tmp_path, prelude):
    for generator in "Ninja", "Unix Makefiles":
        project = CMakeCheckout(tmp_path / generator, prelude, "-G", generator).start(SMALL_CMAKE)
        (project.root / "math.cpp").touch()
        assert project.selected() == set()
        project.write(SMALL_CMAKE, after=True)
        stale = "the build is stale: math.cpp has changed since build/unit_test was built. Build again."
        assert stale in project.tia("affected", *BASE, status=1).stderr
        run("cmake", "--build", project.build, "--target", "math")
        assert "the build is stale" in project.tia("run", status=1).stderr
        assert project.make().selected() == BROKEN
        project.put("CMakeLists.txt", project.files["CMakeLists.txt"] + "add_compile_options(-O2)\n")
        assert "CMakeLists.txt has changed since the last build" in project.tia("affected", status=1).stderr


def test_remembered_files_are_read_again_when_they_change(project):
    project.start(SMALL)
    # Nothing is remembered about a file that is less than two seconds old.
    time.sleep(2.1)
    assert project.selected() == set()
    source = project.root / "math.cpp"
    before = source.stat()
    project.write(SMALL, after=True)
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "math.cpp has changed" in project.tia("affected", *BASE, status=1).stderr
    source.touch()
    assert project.make().selected() == BROKEN


def test_link_option_in_a_file_that_the_manifest_includes(project):
    manifest = project.write(SMALL).make().build / "build.ninja"
    manifest.write_text("include options.ninja\n" + manifest.read_text().replace("$words", "$words $extra"))
    project.put("build/options.ninja", "extra = -Wl,-z,lazy\n")
    run("ninja", cwd=project.build)
    project.tia("snapshot", "-o", "build/base.tia")
    project.put("build/options.ninja", "extra = -Wl,-z,now\n")
    run("ninja", cwd=project.build)
    assert project.selected() == ALL


def test_remembered_rules_do_not_stand_in_for_ninja(project, tmp_path):
    project.start(SMALL)
    assert "(Ninja)" in project.tia("status").stdout
    assert "(Ninja)" not in project.tia("status", env={"PATH": str(tmp_path / "none")}).stdout


def test_stale_foreign_source(project):
    project.start("foreign: math.cpp" + SMALL).write(project.text, after=True)
    assert "math.cpp is newer than" in project.tia("affected", *BASE, status=1).stderr


def test_build_of_unknown_kind(tmp_path, prelude):
    """Without a link command, a dependency file from the linker stands in; without that, the program runs whole."""
    project = NinjaCheckout(tmp_path, prelude)

    def build(after, *link_flags):
        project.write(SMALL, after)
        run(CXX, "-c", "math.cpp", "-o", "build/math.o", cwd=tmp_path)
        run(CXX, PLUGIN, "-std=c++20", "-include", prelude(CXX, "-O0 -fPIC"), "-fPIC", "-c", "test.cpp",
            "-o", "build/test.o", cwd=tmp_path)
        run(CXX, "build/math.o", "build/test.o", "-lgtest_main", "-lgtest", "-o", "build/unit_test", *link_flags,
            cwd=tmp_path)

    (project.build / ".tia").mkdir()
    for flags, note in ([], "--dependency-file"), (["-Wl,--dependency-file=build/unit_test.link.d"], "has no record"):
        build(False, *flags)
        project.tia("snapshot", "-o", "build/base.tia")
        assert project.selected() == set()
        build(True, *flags)
        answer = project.affected()
        assert names(answer) == ALL and answer["run_all"] == (not flags)
        assert note in " ".join([answer["reason"], *answer["notes"]])


def test_bad_settings_stop_every_command(project):
    project.start(SMALL).put(".tia.yaml", "ignore: []\nalways: [a]\n")
    for command in "affected", "run", "status", "changes":
        assert "error: .tia.yaml:2: unknown key `always`" in project.tia(command, status=1).stderr


def test_bad_arguments(project):
    project.start(SMALL)
    for words in "affected --format xml", "afected", "snapshot", "run -j0", "run -- --gtest_filter=*":
        done = project.tia(*words.split(), status=1)
        assert done.stdout == "" and done.stderr.startswith("tia: error: ")


def test_running_workflow_is_global(project):
    project.start(SMALL.replace("{{2|3}}", "2") + "--- .github/workflows/ci.yml\n{{1|2}}\n").edit()
    job = {"GITHUB_ACTIONS": "true", "GITHUB_WORKFLOW_REF": "a/b/.github/workflows/ci.yml@refs/heads/main"}
    assert project.selected() == set()
    assert project.selected(env=job) == ALL
    assert project.selected(env={**job, "GITHUB_WORKFLOW_REF": "a/b/.github/workflows/docs.yml@main"}) == set()


def test_factorial_in_googletests_own_samples(tmp_path):
    """Debian's googletest package holds the samples."""
    source = tmp_path / "samples"
    shutil.copytree("/usr/src/googletest/googletest/samples", source)
    (source / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.22)
project(samples CXX)
enable_testing()
add_executable(samples sample1.cc sample2.cc sample1_unittest.cc sample2_unittest.cc sample5_unittest.cc
                       sample6_unittest.cc sample7_unittest.cc)
target_link_libraries(samples gtest_main gtest)
add_test(NAME samples COMMAND samples)
""")
    run("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_CXX_COMPILER={CXX}", f"-DCMAKE_CXX_FLAGS={PLUGIN}", cwd=source)
    run("ninja", "-Cbuild", cwd=source)
    run(TIA, "run", cwd=source)
    code = source / "sample1.cc"
    code.write_text(code.read_text().replace("result *= i;", "result += i;"))
    run("ninja", "-Cbuild", cwd=source)
    answer = json.loads(run(TIA, "affected", "--format=json", cwd=source).stdout)
    assert answer["total"] > 25 and names(answer) == {
        "FactorialTest.Negative", "FactorialTest.Zero", "FactorialTest.Positive", "IntegerFunctionTest.Factorial"}


def test_hubs_rank_by_test_time(project):
    project.start("""
--- core.cpp
int shared() { return 1; }
int slow() { return 2; }
--- test.cpp
int shared(); int slow();
TEST(T, A) { shared(); }
TEST(T, B) { shared(); std::ifstream("x"); }
TEST(T, C) { slow(); usleep(200000); }
""")
    by_count = project.ask("status", "--hubs")
    assert not by_count["timed"] and (by_count["functions"][0]["name"], by_count["functions"][0]["tests"]) == (
        "shared()", 2)
    assert [hub["tests"] for hub in by_count["files"] if hub["file"] in ("core.cpp", None)] == [3, 1]
    assert {hub["name"] for hub in by_count["functions"]} == {"shared()", "slow()"}
    project.tia("run")
    by_time = project.ask("status", "--hubs")
    assert by_time["timed"] and by_time["functions"][0]["tests"] == 1 and by_time["functions"][0]["share"] > 0.5
    assert "any data file" in project.tia("status", "--hubs").stdout
    assert all(hub["advice"] for hub in by_time["functions"] + by_time["files"])
