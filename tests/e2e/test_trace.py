"""`tia trace`, and selection with its map. test_catalogue.py checks that a map hides no failure."""

import json
import os
import shutil
import signal
import time

import pytest

from harness import CXX, PLUGIN, TRACING, Checkout, NinjaCheckout, names, run

MAP = ".tia-trace.json"
# The static graph selects both tests.
BRANCHES = """
--- math.cpp
int rare(int n) { return n * {{2|3}}; }
int scale(int n) { return n > 100 ? rare(n) : n; }
--- test.cpp
int scale(int);
TEST(T, Large) { EXPECT_EQ(scale(200), 400); }
TEST(T, Small) { EXPECT_EQ(scale(2), 2); }
"""


@pytest.fixture(autouse=True)
def map_alone(monkeypatch, tmp_path_factory):
    """As if another machine had traced: its results stay there, and only the map arrives."""
    plain, apart = Checkout.tia, {"env": {"TIA_CACHE_DIR": str(tmp_path_factory.mktemp("apart"))}}
    monkeypatch.setattr(Checkout, "tia", lambda self, *words, **options: plain(
        self, *words, **(apart if words[0] == "trace" else {}), **options))


def traced(project, text):
    project.with_probes().write(text).make().tia("trace")
    return project.start(text)


def entries(project):
    return next(iter(json.loads((project.root / MAP).read_text())["tests"].values()))


def test_trace_narrows_and_says_so(project):
    traced(project, BRANCHES).commit()
    assert project.ask("status")["traces"] == {"fresh": 2, "stale": 0, "missing": 0}
    answer = project.edit().affected()
    assert [(test["name"], test["traced"]) for test in answer["tests"]] == [("T.Large", True)]
    assert answer["skipped_by_trace"] == 1 and "timing or the environment" in answer["notes"][0]
    assert "T.Large  (traced)" in project.tia("affected", "--snapshot", "build/base.tia").stdout
    assert names(project.ask("affected", "--base", "HEAD")) == {"T.Large"}
    assert project.selected("--no-trace") == project.selected("--strategy", "file") == {"T.Large", "T.Small"}

    large, small = project.ask("why", "T.*", "--snapshot", "build/base.tia")["tests"]
    links = {link["name"]: link["link"] for link in large["chain"]}
    assert links["scale(int)"] == links["rare(int)"] == "traced" and "static" in links.values()
    assert "its trace shows" in small["reason"] and {link["link"] for link in small["chain"]} == {"static"}
    assert "1 of 2 tests fresh (50%), 1 stale" in project.tia("status").stdout


def test_only_stale_tests_run_and_the_diff_is_small(project):
    text = BRANCHES.replace("n * {{2|3}}", "{{n * 2|n + n}}")
    before = (traced(project, text).root / MAP).read_text()
    assert str(project.root) not in before and '"/' not in before
    assert project.ask("trace")["recorded"] == 0
    assert project.ask("trace", "--all")["recorded"] == 2 and (project.root / MAP).read_text() == before
    assert names(project.edit().ask("trace")) == {"T.Large"}
    changed = set((project.root / MAP).read_text().splitlines()) - set(before.splitlines())
    assert len(changed) == 1 and "digest" in changed.pop()
    assert project.selected() == {"T.Large"}


def test_map_serves_another_checkout_without_probes(project, tmp_path, prelude):
    other = NinjaCheckout(tmp_path / "elsewhere", prelude).start(BRANCHES)
    assert "has no probes" in other.tia("trace", status=1).stderr
    shutil.copy(traced(project, BRANCHES).root / MAP, other.root)
    assert other.selected() == set()
    assert other.edit().selected() == {"T.Large"}


def test_tests_that_are_recorded_together_keep_their_own_functions(project):
    """One walk serves 64. Every test may call each function, and enters one."""
    numbers, edited = range(70), {1, 40, 63, 64, 69}
    traced(project, "\n--- math.cpp\n"
           + "".join(f"int part{n}() {{ return {'{{1|2}}' if n in edited else 1}; }}\n" for n in numbers)
           + "int pick(int n) { return " + "".join(f"n == {n} ? part{n}() : " for n in numbers) + "0; }\n"
           + "--- test.cpp\nint pick(int);\n"
           + "".join(f"TEST(T, N{n:02}) {{ EXPECT_EQ(pick({n}), 1); }}\n" for n in numbers))
    assert project.ask("status")["traces"] == {"fresh": 70, "stale": 0, "missing": 0}
    assert project.edit().selected() == {f"T.N{n:02}" for n in edited}


@pytest.mark.parametrize("local", ["int part() { return %s; }", "int value = %s;\n#define part() value"])
def test_units_that_swap_their_locals(project, local):
    traced(project, f"""
--- high.cpp
static {local % "{{1|2}}"}
int high() {{ return part(); }}
--- low.cpp
static {local % "{{2|1}}"}
int low() {{ return part(); }}
--- test.cpp
int high(), low();
TEST(T, Both) {{ EXPECT_EQ(high() * 10 + low(), 12); }}
TEST(T, Neither) {{}}
""").tia("run")
    assert project.edit().selected("--no-cache") == {"T.Both"}
    (project.root / MAP).unlink()
    assert names(project.ask("run", status=1)) == {"T.Both"}


def test_stale_entry_selects_more(project):
    traced(project, BRANCHES)
    answer = project.start(BRANCHES.replace("n > 100 ? rare(n) : n", "n > 1 ? rare(n) / 2 * (1 + n / 200) : n")
                           ).edit().affected()
    assert names(answer) == {"T.Large", "T.Small"} and "Run `tia trace`" in answer["notes"][0]


def test_entry_with_a_function_taken_out_is_stale(project):
    content = json.loads((traced(project, BRANCHES).root / MAP).read_text())
    tests = content["tests"]["<build>/unit_test"]
    tests["T.Large"]["entered"] = tests["T.Small"]["entered"]
    (project.root / MAP).write_text(json.dumps(content))
    assert project.edit().selected() == {"T.Large"}


def test_failing_crashing_and_skipped_tests_get_no_entry(project):
    project.with_probes().write("""
--- test.cpp
TEST(T, Fails) { EXPECT_EQ(1, {{1|2}}); }
TEST(T, Crashes) { {{|abort();}} }
TEST(T, Skips) { GTEST_SKIP(); }
TEST(T, Passes) {}
{{TEST(T, Vanishes) {}|}}
""").make().tia("trace")
    assert entries(project).keys() == {"T.Fails", "T.Crashes", "T.Passes", "T.Vanishes"}
    for _ in range(2):
        report = project.edit().ask("trace", status=1)
        assert {test["name"]: test["result"] for test in report["tests"] if test["name"] != "T.Passes"} == {
            "T.Fails": "failed", "T.Crashes": "failed", "T.Skips": "skipped"}
        assert entries(project).keys() == {"T.Passes"}


PROCESSES = """
link: libcore.so = core.cpp
link: plug.so = plug.cpp
link: tool = tool.cpp libcore.so
link: unit_test = test.cpp libcore.so
--- core.cpp
static int rare() { return {{0|1}}; }
int core(bool deep) { return deep ? rare() : 0; }
--- plug.cpp
static int rare() { return {{0|1}}; }
extern "C" int plug(bool deep) { return deep ? rare() : 0; }
--- tool.cpp
#include <unistd.h>
int core(bool);
int main(int count, char **) { _exit(core(count > 1)); }
--- test.cpp
// With the usual headers, and:
#include <sys/wait.h>
#include <thread>
int core(bool);
static int inThread(bool deep) { int n; std::thread([&] { n = core(deep); }).join(); return n; }
static int inFork(bool deep) { if (!fork()) _exit(core(deep)); int n; wait(&n); return n; }
static int inModule(bool deep) {
  void *module = dlopen("build/plug.so", RTLD_NOW);
  int n = reinterpret_cast<int (*)(bool)>(dlsym(module, "plug"))(deep);
  return dlclose(module) + n;
}
TEST(Deep, Thread) { EXPECT_EQ(inThread(true), 0); }
TEST(Deep, Fork) { EXPECT_EQ(inFork(true), 0); }
TEST(Deep, Module) { EXPECT_EQ(inModule(true), 0); }
TEST(Deep, Child) { EXPECT_EQ(system("env -i build/tool deep"), 0); }
TEST(Deep, Death) { GTEST_FLAG_SET(death_test_style, "threadsafe"); EXPECT_DEATH(core(true) || raise(SIGKILL), ""); }
TEST(Shallow, Thread) { EXPECT_EQ(inThread(false), 0); }
TEST(Shallow, Fork) { EXPECT_EQ(inFork(false), 0); }
TEST(Shallow, Module) { EXPECT_EQ(inModule(false), 0); }
TEST(Shallow, Child) { EXPECT_EQ(system("env -i build/tool"), 0); }
"""


@pytest.mark.parametrize("flags", ["-O0", "-O2 -flto -fuse-ld=lld -Wno-unused-command-line-argument",
                                   "-O1 -fsanitize=address"])
def test_threads_libraries_modules_and_children(tmp_path, prelude, flags):
    project = traced(NinjaCheckout(tmp_path, prelude, flags), PROCESSES)
    assert entries(project)["Deep.Child"]["programs"] == ["<build>/tool"]
    assert "files" not in entries(project)["Deep.Thread"]
    assert len(project.edit().selected("--no-trace")) == 9
    assert project.selected() == {f"Deep.{name}" for name in ("Thread", "Fork", "Module", "Child", "Death")}


def test_code_without_probes_counts_as_entered(project):
    text = BRANCHES + "--- other.cpp\nint other() { return 1; }\n"
    project.with_probes().write(text)
    step = project.compile_step
    project.compile_step = lambda source: step(source).replace(TRACING, PLUGIN if source == "math.cpp" else TRACING)
    assert traced(project, text).edit().selected() == {"T.Large", "T.Small"}


def test_what_no_probe_sees_comes_from_the_records(project):
    traced(project, """
--- a.cpp
extern const int Table[] = {1, {{2|3}} };
struct Base { virtual int id() { return 1; } };
struct Derived : Base { {{|int id() override { return 2; } }} };
static int pick(long) { return 1; }
{{|static int pick(int) { return 2; } }}
static int table(int i) { return Table[i]; }
static int override() { Derived d; Base *b = &d; return b->id(); }
static int overload() { return pick(1); }
int choose(int n) { return n == 0 ? table(1) : n == 1 ? override() : n == 2 ? overload() : 0; }
--- test.cpp
int choose(int);
TEST(T, Constant) { EXPECT_EQ(choose(0), 2); }
TEST(T, Override) { EXPECT_EQ(choose(1), 1); }
TEST(T, Overload) { EXPECT_EQ(choose(2), 1); }
TEST(T, None) { EXPECT_EQ(choose(3), 0); }
""")
    assert project.edit().selected() == {"T.Constant", "T.Override", "T.Overload"}


FILES = """
--- data/a.txt
a
--- data/b.txt
b
--- guide/index.md
words
--- test.cpp
// With the usual headers, and:
#include <filesystem>
#include <sys/syscall.h>
TEST(T, ReadsA) { EXPECT_TRUE(std::ifstream("data/a.txt")); }
TEST(T, ReadsBByLink) { EXPECT_GE(syscall(SYS_openat, -100, "shortcut/../data/b.txt", 0), 0); }
TEST(T, LooksForC) { access("data/c.txt", F_OK); }
TEST(T, Lists) { for (auto &entry : std::filesystem::directory_iterator("data")) entry.path(); }
TEST(T, ReadsProse) { EXPECT_TRUE(std::ifstream(std::string("gui") + "de/ind" + "ex.m" + "d")); }
TEST(T, Writes) { char name[] = "build/scratchXXXXXX"; close(mkstemp(name)); unlink(name); }
"""


def test_a_data_file_selects_its_readers(project):
    (project.root / "shortcut").symlink_to("data")
    traced(project, FILES)
    assert "files" not in entries(project)["T.Writes"]
    for path, expected in [("data/a.txt", {"T.ReadsA"}), ("data/b.txt", {"T.ReadsBByLink"}),
                           ("data/c.txt", {"T.LooksForC", "T.Lists"}), ("data/d/e.txt", {"T.Lists"}),
                           ("guide/index.md", {"T.ReadsProse"}), ("unread.bin", set())]:
        project.put(path, "new")
        assert project.selected() == expected, path
        project.tia("trace")
        project.tia("snapshot", "-o", "build/base.tia")
    assert [test["name"] for test in project.ask("why", "data/a.txt")["file"]["traced_readers"]] == ["T.ReadsA"]
    project.write(FILES + "TEST(T, Untraced) { std::ifstream(getenv(\"HOME\")); }\n").make()
    project.tia("snapshot", "-o", "build/base.tia")
    project.put("unread.bin", "newer")
    assert project.selected() == {"T.Untraced"}


def test_a_folder_with_a_name_that_the_loader_tries_too(project):
    traced(project, """
link: libcore.so = core.cpp
link: unit_test = test.cpp libcore.so
--- core.cpp
int core() { return 0; }
--- test.cpp
int core();
TEST(T, InData) { EXPECT_NE(access("data/tls", F_OK), 0); }
TEST(T, InRunPath) { EXPECT_NE(access("build/tls", F_OK), 0); }
TEST(T, Plain) { EXPECT_EQ(core(), 0); }
""")
    assert {name: entry.get("files") for name, entry in entries(project).items()} == {
        "T.InData": ["data/tls"], "T.InRunPath": ["<build>/tls"], "T.Plain": None}
    project.put("data/tls/key.pem", "key")
    assert project.selected() == {"T.InData"}


def test_a_new_file_in_the_way_of_a_scratch_folder(project):
    traced(project, """link: locks = locks.c
--- locks.c
#include <sys/stat.h>
#include <unistd.h>
int main(void) { return mkdir("../scratch", 0700) || mkdir("own", 0700) || rmdir("own") || rmdir("../scratch"); }
--- build/CTestTestfile.cmake
add_test(locks locks)
""")
    assert entries(project)["locks"]["files"] == ["scratch"]
    project.put("other", "text")
    assert project.selected() == set()
    project.put("scratch", "text")
    assert project.selected() == {"locks"}


def test_scripts_fixtures_and_copied_data(cmake):
    traced(cmake, """
--- data.txt
{{1|2}}
--- other.txt
1
--- test.cpp
TEST(T, ReadsCopy) { int n = 0; std::ifstream("copy.txt") >> n; EXPECT_EQ(n, 1); }
TEST(T, Plain) {}
--- CMakeLists.txt
gtest(unit_test test.cpp)
add_custom_target(copy ALL COMMAND cp ${CMAKE_SOURCE_DIR}/data.txt copy.txt)
add_test(NAME unit COMMAND unit_test)
add_test(NAME reads COMMAND sh -c "cat ../dat?.txt")
add_test(NAME idle COMMAND sh -c "cat ../oth'er'.txt")
set_tests_properties(idle PROPERTIES FIXTURES_SETUP ready)
set_tests_properties(reads PROPERTIES FIXTURES_REQUIRED ready)
""").commit()
    assert "<scripts>" in json.loads((cmake.root / MAP).read_text())["tests"]
    assert cmake.edit().selected() == {"T.ReadsCopy", "reads"}
    assert names(cmake.ask("affected", "--base", "HEAD")) >= {"T.ReadsCopy", "reads"}


def test_process_that_outlives_its_test_keeps_working(project):
    project.with_probes().write("""
--- test.cpp
TEST(T, Server) { system("sh -c 'echo $$ >build/pid; until [ -e build/go ]; do sleep 0.05; done; >build/done' &"); }
""").make()
    try:
        report = project.ask("trace")
        assert (report["tests"][0]["result"], report["tests"][0]["cause"]) == (
            "untraceable", "it leaves a process running")
        project.put("build/go", "")
        for _ in range(400):
            if not (project.build / "done").exists():
                time.sleep(0.05)
        assert (project.build / "done").exists()
    except AssertionError:
        os.kill(int((project.build / "pid").read_text()), signal.SIGKILL)
        raise


def test_map_that_cannot_be_used(project):
    good = (traced(project, BRANCHES).edit().root / MAP).read_text()
    project.put(MAP, good.replace(' "tests"', '<<<<<<< HEAD\n "tests"'))
    for command in "affected", "trace":
        assert "merge conflict. Take either side" in project.tia(command, status=1).stderr
    assert "merge conflict" in project.tia("status", status=1).stdout and "<<<" in (project.root / MAP).read_text()
    assert len(project.selected("--no-trace")) == 2

    for old, new, note in [('"schema": 1', '"schema": 2', "Upgrade tia"),
                           ('"hash_version": 2', '"hash_version": 3', "another hash version"),
                           ('"hash_version": 2', '"hash_version": 1', "another hash version")]:
        project.put(MAP, good.replace(old, new))
        answer = project.affected()
        assert len(answer["tests"]) == 2 and note in answer["notes"][0]
    project.put(MAP, good.replace('"schema": 1', '"schema": 2'))
    assert "Upgrade tia" in project.tia("trace", status=1).stderr
    assert "does not exist" in project.affected("--map", "none.json")["notes"][0]
    project.put(MAP, "\ufeff" + good.replace("\n", "\r\n"))
    assert project.selected() == {"T.Large"}


def test_probes_need_no_runtime_and_upset_no_tool(tmp_path):
    (tmp_path / "a.cpp").write_text("""#include <pthread.h>
__attribute__((const)) int square(int n) { return n * n; }
__attribute__((naked)) void bare() { asm("ret"); }
void *work(void *) { return square(2) == 4 ? nullptr : (void *)1; }
int main() { pthread_t t; pthread_create(&t, 0, work, 0); work(0); bare(); return pthread_join(t, 0); }
""")
    for flags in "-static", "-O2 -fsanitize=thread", "-O2 -ffunction-sections -Wl,--gc-sections", "--coverage -g":
        assert run(CXX, "-Werror", *TRACING.split(), *flags.split(), "a.cpp", cwd=tmp_path).stderr == ""
        run("setarch", "-R", tmp_path / "a.out", cwd=tmp_path)
    run(CXX, *TRACING.split(), "--target=aarch64-linux-gnu", "-xc", "-c", "-", cwd=tmp_path, input="void f() {}")
    assert "means nothing" in run(CXX, PLUGIN, "-fplugin-arg-tia-trcae", "-c", "a.cpp", cwd=tmp_path).stderr
