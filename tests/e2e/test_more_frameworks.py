"""Check, CppUTest, Qt Test, Criterion, cmocka, Unity and a home-made runner, each under CTest.

Each case notes that it ran, so what tia says is compared with what happened.
"""

import re

import pytest
from harness import CC, CONDA, CXX, PLUGIN, PREFIX, TIA, Checkout, names, run

LIBRARY = """--- lib.h
#ifdef __cplusplus
extern "C" {
#endif
int parse(void), print(void), prepare(void), tidy(void), fatal(void), answer(void);
void ran(const char *name);
#ifdef __cplusplus
}
#endif
--- lib.c
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int parse(void) { return 1; }
int print(void) { return 1; }
int prepare(void) { return 1; }
int tidy(void) { return 1; }
int fatal(void) { return 1; }
int answer(void) { return 1; }
int unused(void) { return 1; }
void ran(const char *name) {
  int log = open("../../ran.log", O_WRONLY | O_CREAT | O_APPEND, 0600);
  dprintf(log, "%s\\n", name);
  close(log);
}
--- README.md
Words.
"""
UNITY = PREFIX / "unity"
QUIET = {"QTEST_DISABLE_STACK_DUMP": "1"}


class Sample(Checkout):
    """The program `unit`, made of the library and of all other sources."""

    def __init__(self, folder, text, options="", libraries="", steps=""):
        super().__init__(folder / "project")
        self.log, self.options, self.libraries, self.steps = folder / "ran.log", options, libraries, steps
        self.write(LIBRARY + text).entries("").make()

    def entries(self, *arguments):
        self.put("build/CTestTestfile.cmake", "".join(
            f'add_test(entry{number} "{self.build}/unit" {words})\n' for number, words in enumerate(arguments)))
        return self

    def make(self):
        sources = [name for name in self.files if name.endswith((".c", ".cpp"))]
        self.put("build/build.ninja", "".join([
            f"rule cc\n  command = $cc -w -fPIC {PLUGIN} -I. -I.. {self.options} -c $in -o $out\n",
            f"rule link\n  command = {CXX} $in -o $out {self.libraries}\n", self.steps,
            *(f"build {name}.o: cc ../{name}{' | test.moc' * ('.moc' in self.files[name])}\n"
              f"  cc = {CC if name.endswith('.c') else CXX + ' -std=c++17'}\n" for name in sources),
            f"build unit: link {' '.join(name + '.o' for name in sources)}\n"]))
        run("ninja", "-j1", cwd=self.build)
        return self

    def change(self, old, new, file="lib.c"):
        assert old in self.files[file]
        self.files[file] = self.files[file].replace(old, new)
        self.put(file, self.files[file])
        return self.make()

    def redefine(self, function, body):
        return self.change(re.search(rf"int {function}\(void\) {{.*}}", self.files["lib.c"])[0],
                           f"int {function}(void) {{ {body} }}")

    def traced(self, *words, **options):
        """The outcome of a command, and the cases that have run."""
        self.log.write_text("")
        return run(*words, cwd=self.root, **options), self.log.read_text().split()

    def verdicts(self, *words):
        """Runs tia, which must end as CTest does. `self.ran` then holds what tia has run."""
        truth = self.traced("ctest", "--test-dir", "build", status=None, env=QUIET)[0].returncode
        self.log.write_text("")
        answer = self.ask("run", *words, status=int(truth != 0), env=QUIET)
        self.ran = [name for name in self.log.read_text().split() if name != "skips"]
        return {test["name"]: test["result"] for test in answer["tests"]}

    def selected(self):
        return super().selected("--no-cache")

    def begin(self, framework):
        assert f"({framework})" in self.tia("status").stdout
        # Before any run, so that the snapshot shows what the graph alone selects.
        self.tia("snapshot", "-o", "build/base.tia")
        found = self.verdicts()
        self.skipping = found.keys() - without_skips(found)
        return found

    def breaks(self, function, failing, ran, body="return 0;"):
        """Exactly these cases are selected and fail, and they pass again after the repair."""
        self.redefine(function, body)
        assert self.selected() - self.skipping == set(failing)
        assert without_skips(self.verdicts()) == dict.fromkeys(failing, "failed")
        assert sorted(self.ran) == sorted(ran.split())
        assert "failed" not in self.redefine(function, "return 1;").verdicts().values()

    def ignores_dead_code_and_prose(self):
        self.redefine("unused", "return 2;").put("README.md", "Other words.\n")
        assert self.selected() <= self.skipping
        assert without_skips(self.verdicts()) == {} and self.ran == []

    def cases_that_reach(self, function):
        """In a program that runs whole, which is what the answer selects."""
        (entry,) = self.ask("tests", function)["tests"]
        assert entry["name"] == "entry0"
        assert re.findall("^    (.*)", self.tia("tests", function).stdout, re.M) == entry.get("cases", [])
        return entry.get("cases")

    def runs_whole(self):
        assert "runs whole" in self.tia("status").stdout
        assert self.verdicts() == {"entry0": "passed"}
        assert self.redefine("parse", "return 0;").verdicts() == {"entry0": "failed"}
        assert self.redefine("parse", "int one = 1; return one;").verdicts() == {"entry0": "passed"}
        assert self.redefine("unused", "return 2;").verdicts() == {}


def without_skips(verdicts):
    """A case that skips has no pass to stand on, so it runs each time."""
    return {name: result for name, result in verdicts.items() if result != "skipped"}


def flags(package, kind):
    return run("pkg-config", kind, package).stdout.strip()


def outcomes(passed="", failed="", skipped=""):
    return {name: result for result, group in (("passed", passed), ("failed", failed), ("skipped", skipped))
            for name in group.split()}


CHECK = """--- test.c
#include "lib.h"
#include <check.h>
#include <stdlib.h>
START_TEST(parses) { ran("parses"); ck_assert(parse()); } END_TEST
START_TEST(loops) { ran("loops"); ck_assert_int_eq(parse() + _i, 1 + _i); } END_TEST
START_TEST(prints) { ran("prints"); ck_assert(print()); } END_TEST
START_TEST(plain) { ran("plain"); } END_TEST
START_TEST(dies) { ran("dies"); fatal(); } END_TEST
static void set_up(void) { ck_assert(prepare()); }
static void tear_down(void) { ck_assert(tidy()); }
static Suite *input(void) {
  Suite *suite = suite_create("in");
  TCase *one = tcase_create("core");
  tcase_add_test(one, parses);
  suite_add_tcase(suite, one);
  one = tcase_create("once");
  tcase_add_unchecked_fixture(one, set_up, NULL);
  tcase_add_test(one, plain);
  suite_add_tcase(suite, one);
  one = tcase_create("rare");
  tcase_add_test(one, plain);
  if (rand() < 0)
    suite_add_tcase(suite, one);
  return suite;
}
static Suite *output(void) {
  Suite *suite = suite_create("out");
  TCase *core = tcase_create("core"), *loop = tcase_create("loop"), *risk = tcase_create("risk");
  tcase_add_checked_fixture(core, NULL, tear_down);
  tcase_add_test(core, prints);
  tcase_add_loop_test(loop, loops, 0, 2);
  tcase_add_test(risk, dies);
  suite_add_tcase(suite, core); suite_add_tcase(suite, loop); suite_add_tcase(suite, risk);
  return suite;
}
static int failures(Suite *suite) {
  SRunner *runner = srunner_create(suite);
  /* log */
  srunner_run_all(runner, CK_NORMAL);
  return srunner_ntests_failed(runner);
}
int main(void) { return failures(input()) + failures(output()); }
"""


@pytest.mark.parametrize("log", ["", 'srunner_set_log(runner, "/dev/null");'], ids=["log", "xml"])
def test_check(tmp_path, log):
    project = Sample(tmp_path, CHECK.replace("/* log */", log), libraries=flags("check", "--libs"))
    assert project.begin("Check") == outcomes("in/core in/once out/core out/loop out/risk", skipped="in/rare")
    project.breaks("parse", ["in/core", "out/loop"], "parses loops loops")
    if log:
        return
    project.breaks("tidy", ["out/core"], "prints")
    project.breaks("prepare", ["in/once"], "")
    project.breaks("fatal", ["out/risk"], "dies", body="abort();")
    project.change("#include <stdlib.h>\n", "#include <stdlib.h>\n\n", "test.c").ignores_dead_code_and_prose()

    command = project.redefine("parse", "return 2 - 1 * !!rand();").tia("affected", "--format", "args").stdout
    assert sorted(project.traced("sh", "-ec", command)[1]) == ["loops", "loops", "parses"]

    project.commit()
    project.put("build/compile_commands.json", run("ninja", "-t", "compdb", "cc", cwd=project.build).stdout)
    project.redefine("print", "return 2;")
    assert names(project.ask("affected", "--base", "HEAD", "--no-cache")) == {"out/core"}

    project.put("build/CTestTestfile.cmake", f'add_test(entry0 "{TIA}" exec "{project.build}/unit")\n')
    project.verdicts()
    project.redefine("parse", "return 0;")
    assert sorted(project.traced("ctest", "--test-dir", "build", status=8)[1]) == ["loops", "loops", "parses"]


def test_check_with_a_computed_name_runs_whole(tmp_path):
    Sample(tmp_path, CHECK.replace('tcase_create("once")', 'tcase_create(rand() ? "once" : "twice")'),
           libraries=flags("check", "--libs")).runs_whole()


def test_runner_that_only_has_some_of_checks_names_is_one_test(tmp_path):
    project = Sample(tmp_path, """--- test.c
#include "lib.h"
static int (*before)(void), (*body)(void);
void *tcase_create(const char *name) { return 0; }
void tcase_add_checked_fixture(void *group, int (*set_up)(void), int (*tear_down)(void)) { before = set_up; }
void tcase_add_test(void *group, int (*test)(void)) { body = test; }
int main(void) {
  void *group = tcase_create("core");
  tcase_add_checked_fixture(group, prepare, 0);
  tcase_add_test(group, parse);
  return !(before() && body());
}
""")
    assert project.verdicts() == {"entry0": "passed"}
    assert project.redefine("unused", "return 2;").verdicts() == {}
    assert project.redefine("parse", "return 0;").verdicts() == {"entry0": "failed"}


CPPUTEST = """--- test.cpp
#include "lib.h"
#include <CppUTest/CommandLineTestRunner.h>
#include <CppUTest/TestHarness.h>
TEST_GROUP(In) {};
TEST(In, A) { ran("In.A"); CHECK(parse()); }
TEST(In, AB) { ran("In.AB"); CHECK(print()); }
TEST(In, Dies) { ran("In.Dies"); fatal(); }
IGNORE_TEST(In, Off) { FAIL("off"); }
TEST_GROUP(Inner) {
  void setup() override { CHECK(prepare()); }
  void teardown() override { CHECK(tidy()); }
};
TEST(Inner, A) { ran("Inner.A"); }
TEST(Inner, AB) { ran("Inner.AB"); CHECK(parse()); }
int main(int count, char **words) { return RUN_ALL_TESTS(count, words); }
"""


def test_cpputest(tmp_path):
    project = Sample(tmp_path, CPPUTEST, libraries=flags("cpputest", "--libs"))
    passing = "In.A In.AB Inner.A Inner.AB"
    assert project.begin("CppUTest") == outcomes(passing + " In.Dies", skipped="In.Off")
    project.breaks("parse", ["In.A", "Inner.AB"], "In.A Inner.AB")
    project.breaks("tidy", ["Inner.A", "Inner.AB"], "Inner.A Inner.AB")
    project.breaks("prepare", ["Inner.A", "Inner.AB"], "")
    project.ignores_dead_code_and_prose()
    # A crash hides no other result.
    assert project.redefine("fatal", "abort();").verdicts("--all") == outcomes(passing, "In.Dies", "In.Off")
    assert project.entries("-sg In -sn AB", "-g Inner").verdicts("--all") == outcomes("In.AB Inner.A Inner.AB")


def test_cpputest_with_fixed_arguments_runs_whole(tmp_path):
    text = CPPUTEST.replace("return RUN_ALL_TESTS(count, words);", 'const char *own[] = {"unit", "-v"}; '
                            "return RUN_ALL_TESTS(2, own);")
    Sample(tmp_path, text, libraries=flags("cpputest", "--libs")).runs_whole()


QT = """--- test.cpp
#include "lib.h"
#include <QtTest/qtest.h>
class Sample : public QObject {
  Q_OBJECT
private slots:
  void cleanupTestCase() { QVERIFY(tidy()); }
  void rows_data() { QTest::addColumn<int>("n"); QTest::newRow("a") << 1; QTest::newRow("b") << prepare(); }
  void rows() { ran("rows"); QFETCH(int, n); QCOMPARE(parse(), n); }
  void dies() { ran("dies"); fatal(); }
  void parses() { ran("parses"); QCOMPARE(QString::number(parse()), "1"); }
  void prints() { ran("prints"); QVERIFY(print()); }
  void skips() { ran("skips"); QSKIP("not here"); }
  void callback() { Value = answer(); }
  void callsBack() { QMetaObject::invokeMethod(this, "callback"); QCOMPARE(Value, 1); }
private:
  int Value = 0;
};
QTEST_GUILESS_MAIN(Sample)
#include "test.moc"
"""


def test_qt_test(tmp_path):
    moc = run("pkg-config", "--variable=libexecdir", "Qt6Core").stdout.strip() + "/moc"
    project = Sample(tmp_path, QT, flags("Qt6Test", "--cflags"), flags("Qt6Test", "--libs"),
                     f"rule moc\n  command = {moc} $in -o $out\nbuild test.moc: moc ../test.cpp\n")
    assert project.begin("Qt Test") == outcomes("rows dies parses prints callback callsBack", skipped="skips")
    project.breaks("parse", ["rows", "parses"], "rows rows parses")
    assert project.redefine("parse", "return 2;").verdicts() and project.ran == ["rows", "rows", "parses"]
    project.redefine("parse", "return 1;").verdicts()
    project.breaks("prepare", ["rows"], "rows rows")
    project.ignores_dead_code_and_prose()
    assert project.redefine("fatal", "abort();").verdicts("--all") == outcomes(
        "rows parses prints callback callsBack", "dies", "skips")
    assert "callsBack" in project.redefine("answer", "return 2;").selected()
    project.redefine("answer", "return 1;")

    # The tear-down of the class concerns every case.
    assert len(project.redefine("fatal", "return 1;").redefine("tidy", "return 0;").selected()) == 7
    assert "passed" not in project.verdicts().values()

    project.redefine("tidy", "return 1;").entries("prints -o own.xml,junitxml", "rows:b")
    assert project.verdicts("--all") == outcomes("prints entry1")
    assert 'name="prints"' in (project.build / "own.xml").read_text()


CRITERION = """--- test.c
#include "lib.h"
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
static void set_up(void) { cr_assert(prepare()); }
static void tear_down(void) { tidy(); }
Test(in, parses) { ran("parses"); cr_assert(parse()); }
Test(in, parses_more, .init = set_up, .fini = tear_down) { ran("more"); cr_assert(print()); }
Test(in, off, .disabled = true) { cr_assert(0); }
Test(out, dies) { ran("dies"); fatal(); }
ParameterizedTestParameters(out, rows) { static int rows[] = {1, 1}; return cr_make_param_array(int, rows, 2); }
ParameterizedTest(int *n, out, rows) { ran("rows"); cr_assert(parse() == *n); }
"""


def test_criterion(tmp_path):
    project = Sample(tmp_path, CRITERION, libraries="-lcriterion")
    assert project.begin("Criterion") == outcomes("in/parses in/parses_more out/dies out/rows", skipped="in/off")
    project.breaks("parse", ["in/parses", "out/rows"], "parses rows rows")
    project.breaks("fatal", ["out/dies"], "dies", body="abort();")
    project.breaks("prepare", ["in/parses_more"], "")
    project.ignores_dead_code_and_prose()
    assert "out/dies" not in project.change("static void set_up", "\nstatic void set_up", "test.c").selected()

    # Only the exit status shows a crash in a tear-down, so another failure must not make it a pass.
    project.redefine("tidy", "abort();").redefine("parse", "return 0;").verdicts()
    assert project.redefine("parse", "return 1;").verdicts()["in/parses_more"] == "failed"


CMOCKA = """--- test.c
#include "lib.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <cmocka.h>
static void parses(void **state) { ran("parses"); assert_true(parse()); }
static void parses_too(void **state) { ran("too"); assert_true(parse()); }
static void prints(void **state) { ran("prints"); assert_true(print()); }
static void dies(void **state) { ran("dies"); fatal(); }
static void skips(void **state) { ran("skips"); skip(); }
static int set_up(void **state) { return !prepare(); }
static int for_all(void **state) { return !tidy(); }
static const struct CMUnitTest others[] = {cmocka_unit_test(dies), cmocka_unit_test(parses_too)};
int main(void) {
  /* filter */
  const struct CMUnitTest tests[] = {cmocka_unit_test(parses), cmocka_unit_test_setup(prints, set_up),
                                     cmocka_unit_test_setup(skips, for_all)};
  return cmocka_run_group_tests(tests, for_all, NULL) + cmocka_run_group_tests(others, NULL, NULL);
}
"""


@pytest.mark.parametrize("version", [1, 2])
def test_cmocka(tmp_path, version):
    if version == 1:
        project = Sample(tmp_path, CMOCKA.replace(
            "/* filter */", 'cmocka_set_test_filter(getenv("CMOCKA_TEST_FILTER"));'), libraries="-lcmocka")
    elif (CONDA / "lib/libcmocka.so").exists():
        project = Sample(tmp_path, CMOCKA, f"-isystem {CONDA}/include",
                         f"-L{CONDA}/lib -Wl,-rpath,{CONDA}/lib -lcmocka")
    else:
        pytest.skip("needs cmocka 2 from conda-forge")
    assert project.begin("cmocka") == outcomes("parses parses_too prints dies", skipped="skips")
    project.breaks("parse", ["parses", "parses_too"], "parses too")
    project.breaks("prepare", ["prints"], "")
    project.breaks("fatal", ["dies"], "dies", body="return *(volatile int *)0;")
    # One function is the set-up of a case and of its group.
    assert len(project.redefine("tidy", "return 0;").selected()) == 5


def test_cmocka_without_a_filter_runs_whole(tmp_path):
    project = Sample(tmp_path, CMOCKA, libraries="-lcmocka")
    assert project.cases_that_reach("parse") == ["parses", "parses_too"]
    assert project.cases_that_reach("prepare") == ["prints"]
    assert len(project.cases_that_reach("tidy")) == 5
    line = re.search("start main with `(.*)`", project.tia("status").stdout)[1]
    project.runs_whole()
    project.change("/* filter */", line, "test.c").begin("cmocka")
    project.breaks("print", ["prints"], "prints")


UNITY_TESTS = """--- framework.c
#include <unity.c>
--- test.c
#include "lib.h"
#include "unity.h"
void setUp(void) {}
void tearDown(void) { TEST_ASSERT(tidy()); }
void test_parses(void) { ran("parses"); TEST_ASSERT(parse()); }
void test_prints(void) { ran("prints"); TEST_ASSERT(print()); }
void test_both(void) { ran("both"); TEST_ASSERT(parse() && print()); }
void test_dies(void) { ran("dies"); fatal(); }
void test_skips(void) { ran("skips"); TEST_IGNORE(); }
"""
UNITY_MAIN = """int main(int argc, char **argv) {
  if (UnityParseOptions(argc, argv))
    return 1;
  UNITY_BEGIN();
  RUN_TEST(test_parses); RUN_TEST(test_prints); RUN_TEST(test_both); RUN_TEST(test_dies); RUN_TEST(test_skips);
  return UNITY_END();
}
"""
UNITY_FILTER = """#undef RUN_TEST
#define RUN_TEST(f) do { Unity.CurrentTestName = #f; if (UnityTestMatches()) UnityDefaultTestRun(f, #f, __LINE__); } \\
  while (0)
"""


UNITY_PLAIN_MAIN = UNITY_MAIN.replace("UnityParseOptions(argc, argv)", "argc > 1")
UNITY_HEADER = f"-I{PREFIX}/include -include tia/unity.h"


def with_unity(folder, text, options=""):
    assert UNITY.exists(), "run scripts/fetch-unity build/unity"
    return Sample(folder, text, f"-I{UNITY}/src {options}")


@pytest.mark.parametrize("runner", ["generated", "own macro", "header", "header in C++"])
def test_unity(tmp_path, runner):
    text, options = UNITY_TESTS + UNITY_FILTER + UNITY_MAIN, "-DUNITY_USE_COMMAND_LINE_ARGS"
    if runner == "generated":
        (tmp_path / "test.c").write_text(UNITY_TESTS.partition("--- test.c\n")[2])
        run("ruby", UNITY / "auto/generate_test_runner.rb", "--cmdline_args=1", "test.c", "runner.c", cwd=tmp_path)
        text = f"{UNITY_TESTS}--- runner.c\n{(tmp_path / 'runner.c').read_text()}"
    elif runner.startswith("header"):
        text, options = UNITY_TESTS + UNITY_PLAIN_MAIN, UNITY_HEADER
    project = with_unity(tmp_path, text.replace("--- test.c", "--- test.cpp") if "C++" in runner else text, options)
    assert project.begin("Unity") == outcomes("test_parses test_prints test_both test_dies", skipped="test_skips")
    if runner == "header":
        project.change("void setUp", "\nvoid setUp", "test.c").ignores_dead_code_and_prose()
    project.breaks("parse", ["test_parses", "test_both"], "parses both")
    project.breaks("fatal", ["test_dies"], "dies", body="abort();")
    assert len(project.redefine("tidy", "return 0;").selected()) == 5


def test_unity_without_a_filter_runs_whole(tmp_path):
    project = with_unity(tmp_path, UNITY_TESTS + UNITY_PLAIN_MAIN)
    assert project.cases_that_reach("parse") == ["test_both", "test_parses"]
    project.put("plan.json", project.tia("tests", "parse", "--format", "json").stdout)
    assert names(project.ask("run", "--plan", "plan.json", "--no-save")) == {"entry0"}
    (project.root / "plan.json").unlink()
    advice = re.search("compile it with `(.*?)`", project.tia("status").stdout)[1]
    project.runs_whole()

    # The advice changes nothing about a plain run, also for a strict compiler.
    plain = project.traced(project.build / "unit")[0].stdout
    project.options += f" -I{PREFIX}/include {advice}"
    assert project.make().traced(project.build / "unit")[0].stdout == plain
    assert "runs whole" not in project.tia("status").stdout
    project.put("strict.c", '#include "unity.h"\nstatic void f(void) {}\nint main(void) { RUN_TEST(f); return 0; }\n')
    for compiler in CC, "gcc":
        run(compiler, *f"-std=c89 -pedantic -Wall -Wextra -Werror -fsyntax-only -isystem {UNITY}/src".split(),
            *UNITY_HEADER.split(), project.root / "strict.c")


@pytest.mark.parametrize("compiler", [CC, "gcc"])
def test_unity_header_keeps_the_runner_of_later_versions(compiler):
    """Debian has none of them, so these lines stand for their guard."""
    text = run(compiler, "-E", "-P", "-xc", *UNITY_HEADER.split(), "-", input="""#ifdef RUN_TEST
#define UNITY_SKIP_DEFAULT_RUNNER
#endif
void UnityPrintMask(void);
void UnityPrintMask(void) {}
#ifndef UNITY_SKIP_DEFAULT_RUNNER
int has_runner;
#endif
""").stdout
    assert "has_runner" in text


def test_unity_case_runs_the_cases_within_it(tmp_path):
    project = with_unity(tmp_path, UNITY_TESTS + """void test_parses_not(void) { ran("not"); }
void test_group(void) { RUN_TEST(test_prints); }
int main(void) {
  UNITY_BEGIN(); RUN_TEST(test_parses); RUN_TEST(test_group); RUN_TEST(test_parses_not, 7);
  return UNITY_END();
}
""", UNITY_HEADER)
    project.begin("Unity")
    project.redefine("parse", "return 0;").verdicts()
    assert "parses" in project.ran and "not" not in project.ran
    project.redefine("parse", "return 1;").verdicts()
    assert project.redefine("print", "return 0;").verdicts()["test_prints"] == "failed"


def test_unity_with_a_computed_case_runs_whole(tmp_path):
    project = with_unity(tmp_path, UNITY_TESTS + """void (*others[])(void) = {test_parses};
int main(void) { UNITY_BEGIN(); RUN_TEST(test_prints); RUN_TEST(others[0]); return UNITY_END(); }
""", UNITY_HEADER)
    assert project.cases_that_reach("parse") is None
    project.runs_whole()


HOME_MADE = """--- .tia.yaml
runners:
  - programs: ["<build>/unit"]
    list: ["--list"]
    run: ["--run", "{name}"]
    function: "test_{name}"
    skip_status: 7
--- test.c
#include "lib.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int test_parses(void) { ran("parses"); puts("Some output."); return !parse(); }
static int test_in_twice(void) { ran("twice"); return test_parses() * 2; }
static int test_prints(void) { ran("prints"); return !print(); }
static int test_dies(void) { ran("dies"); return !fatal(); }
static int test_skips(void) { ran("skips"); return 7; }
static int test_environment(void) { return !prepare(); }
static int misnamed(void) { ran("odd"); return 0; }
static int test_meta(void);
static struct { const char *name; int (*body)(void); } cases[] = {
  {"parses", test_parses}, {"in/twice", test_in_twice}, {"prints", test_prints}, {"dies", test_dies},
  {"skips", test_skips}, /* more */ {0}};
static int test_meta(void) { ran("meta"); return cases[2].body(); }
int main(int count, char **words) {
  int failures = 0;
  for (int i = 0; cases[i].name; ++i)
    if (count == 2)
      printf("%s   (a remark)\\n", cases[i].name);
    else if (count == 1)
      failures += test_environment() || cases[i].body() % 7;
    else if (!strcmp(words[2], cases[i].name))
      return test_environment() ? 1 : cases[i].body();
  return count > 2 ? 255 : failures;
}
"""


def test_home_made_runner(tmp_path):
    project = Sample(tmp_path, HOME_MADE)
    assert project.begin("own runner, test_{name}") == outcomes("parses in/twice prints dies", skipped="skips")
    project.breaks("parse", ["parses", "in/twice"], "parses twice parses")
    project.breaks("fatal", ["dies"], "dies", body="abort();")
    project.ignores_dead_code_and_prose()
    # A function that only looks like a case stays in start-up.
    assert len(project.redefine("prepare", "return 0;").selected()) == 5

    # A failure leaves the passes beside it standing, and shows only its own output.
    project.redefine("prepare", "return 1;").redefine("print", "return 0;")
    assert project.verdicts("--all") == outcomes("parses in/twice dies", "prints", "skips")
    assert "Some output" not in project.tia("run", "--all", status=1).stdout
    assert names(project.ask("affected")) == {"prints", "skips"}

    assert project.entries("--run parses", "--run unknown").verdicts("--all") == outcomes("parses", "entry1")


def test_home_made_case_that_tia_cannot_follow_depends_on_all(tmp_path):
    project = Sample(tmp_path, HOME_MADE.replace("/* more */", '{"meta", test_meta}, {"odd", misnamed},'))
    project.begin("own runner, test_{name}")
    assert project.redefine("print", "return 0;").selected() == {"prints", "meta", "odd"}
    assert project.verdicts() == outcomes("odd", "prints meta", "skips")


@pytest.mark.parametrize("link, failing", [("", []), ("-rdynamic", ["prints"])])
def test_shared_form_of_a_library_calls_only_what_its_host_exports(tmp_path, link, failing):
    """The module is a second copy of the library. Its `check` calls the `unused` of the host, if it sees that."""
    text = HOME_MADE.replace("!print()", '((int (*)(void))dlsym(dlopen("./libcopy.so", RTLD_NOW), "check"))()')
    project = Sample(tmp_path, text.replace("#include <stdio.h>", "#include <dlfcn.h>\n#include <stdio.h>") + """\
--- copy.in
int unused(void) { return 1; }
int check(void) { return !unused(); }
""", libraries=link, steps=f"""build copy.o: cc ../copy.in
  cc = {CC} -x c
rule share
  command = {CC} -shared $in -o $out
build libcopy.so: share copy.o
""")
    project.begin("own runner, test_{name}")
    project.breaks("unused", failing, "prints" * len(failing))


@pytest.mark.parametrize("old, new, message", [
    ('    list: ["--list"]\n', "", "needs `programs`, `list`, `run` and `function`"),
    ('"{name}"]', '"all"]', "must hold {name}"),
    ("status: 7", "status: never", "a number from 1 to 255")])
def test_bad_runner_settings(tmp_path, old, new, message):
    project = Sample(tmp_path, HOME_MADE.replace(old, new))
    assert message in project.tia("affected", status=1).stderr
