"""What has passed is not run again, and nothing else is taken for a pass."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from harness import TIA, NinjaCheckout, names
from samples import ALL, BROKEN, SMALL

HARMLESS = SMALL.replace("n * {{2|3}}", "{{n * 2|n + n}}")


def ran(project, *words, **options):
    return names(project.ask("run", *words, **options))


def store(project):
    return project.build / ".tia/results.db"


def test_undoing_an_edit_runs_nothing(project):
    project.write(HARMLESS).make()
    assert ran(project) == ALL
    assert ran(project.edit()) == BROKEN
    project.write(HARMLESS).make()
    assert project.ask("affected")["cached"] == 1
    explained = project.ask("why", "Math.Doubles")["tests"][0]
    assert not explained["selected"] and "already passed" in explained["reason"]
    assert abs(time.mktime(time.strptime(explained["passed_at"], "%Y-%m-%dT%H:%M:%SZ")) - time.timezone - time.time()) \
        < 7200
    assert "skipped 2 (1 unaffected, 1 already passed), saving " in project.tia("run").stdout
    assert ran(project) == set()
    assert ran(project, "--all") == ran(project, "--no-cache") == ALL


@pytest.mark.parametrize("baseline", [("--base", "HEAD"), ("--snapshot", "build/base.tia")])
def test_a_retry_repeats_only_failures(project, baseline):
    text = SMALL.replace("return -n", "return {{-n|0 - n + 0 * twice(n)}}")
    project.start(text).commit()
    project.edit()
    assert ran(project, *baseline, status=1) == ALL
    assert ran(project, *baseline, status=1) == BROKEN
    assert ran(project, *baseline, "--no-cache", status=1) == ALL


def test_a_snapshot_carries_what_its_tests_used(tmp_path, prelude):
    text = """--- used.csv
1
--- unused.csv
{{1|2}}
--- test.cpp
TEST(T, Reads) { int n = 0; std::ifstream(std::string("../used") + ".csv") >> n; EXPECT_EQ(n, 1); }
--- build/CTestTestfile.cmake
add_test(unit unit_test)
"""
    first, fresh = (NinjaCheckout(tmp_path / name, prelude).write(text).make() for name in ("first", "fresh"))
    first.tia("snapshot", "-o", tmp_path / "unwatched.tia")
    first.tia("run")
    first.tia("snapshot", "-o", tmp_path / "main.tia")
    fresh.edit()
    assert names(fresh.ask("affected", "--snapshot", tmp_path / "unwatched.tia")) == {"T.Reads"}
    assert names(fresh.ask("affected", "--snapshot", tmp_path / "main.tia")) == set()
    fresh.put("used.csv", "2\n")
    assert ran(fresh, "--snapshot", tmp_path / "main.tia", status=1) == {"T.Reads"}


def moody(project):
    """Its test goes by its niceness, which is no input: it stands for chance."""
    return project.write("""--- test.cpp
TEST(T, Moody) {
  int mood = nice(0) - BASE;
  if (mood == 2) GTEST_SKIP();
  if (mood == 3) { if (rmdir("once") == 0) FAIL(); } else EXPECT_EQ(mood, 0);
}
""".replace("BASE", f"({os.nice(0)})")).make()


def mood(level):
    return {"preexec_fn": lambda: os.nice(level)}


@pytest.mark.parametrize("words", [(), ("--no-save",)])
def test_a_later_failure_withdraws_a_pass(project, words):
    moody(project).tia("run")
    project.tia("snapshot", "-o", "build/base.tia")
    project.tia("run", "--all", *words, status=1, **mood(1))
    if not words:
        assert project.selected() == {"T.Moody"}
    assert ran(project) == {"T.Moody"}
    assert ran(project) == set()


def test_a_skip_and_a_flaky_pass_are_no_passes(project):
    assert ran(moody(project), **mood(2)) == ran(project, **mood(2)) == {"T.Moody"}
    (project.root / "once").mkdir()
    (project.build / "once").mkdir()
    assert project.ask("run", "--retries", "1", **mood(3))["flaky"] == 1
    assert ran(project) == {"T.Moody"}


def test_probes_need_no_map(project):
    text = """--- lib.cpp
int rare(int n) { return {{n|n / 2 * 2}}; }
int scale(int n) { return n > 9 ? rare(n) : n; }
--- test.cpp
int scale(int);
TEST(Scale, Small) { EXPECT_EQ(scale(1), 1); }
TEST(Scale, Large) { EXPECT_EQ(scale(10), 10); }
"""
    entries = "".join(f"add_test({name} unit_test --gtest_filter=Scale.{name})\n" for name in ("Small", "Large"))
    project.with_probes().write(text).make().put("build/CTestTestfile.cmake", entries)
    project.tia("run")
    assert names(project.edit().ask("affected", "--no-trace")) == {"Scale.Small", "Scale.Large"}
    assert ran(project) == {"Scale.Large"}

    project.write(text).make().put("build/CTestTestfile.cmake", "add_test(unit unit_test)\n")
    project.tia("cache", "clear")
    project.tia("trace")
    (project.root / ".tia-trace.json").unlink()
    assert names(project.edit().ask("affected", "--no-trace")) == {"Scale.Small", "Scale.Large"}
    assert ran(project) == {"Scale.Large"}


def test_stats_clear_and_a_shared_folder(project, tmp_path):
    env = {"TIA_CACHE_DIR": str(tmp_path / "kept")}

    def stats():
        return project.tia("cache", "stats", env=env).stdout

    project.write(SMALL).make()
    assert "0 results" in stats() and not (tmp_path / "kept").exists()
    project.tia("run", env=env)
    shutil.rmtree(project.build)
    project.build.mkdir()
    assert ran(project.make(), env=env) == set()
    assert "2 results" in stats() and "ran 2 times, and were spared 2 times" in stats()
    project.tia("cache", "clear", env=env)
    assert ran(project, env=env) == ALL
    assert "TIA_CACHE_SIZE" in project.tia("run", env={"TIA_CACHE_SIZE": "lots"}, status=1).stderr


def test_the_least_recently_used_go_first(project):
    project.write("--- main.cpp\nint main() {}\n").make()
    project.put("build/CTestTestfile.cmake", 'add_test(reads sh -c "cat ../data/* ../version")\n')
    for number in range(300):
        project.put(f"data/{number}-{os.urandom(20).hex()}", "")

    def at(version):
        project.put("version", f"{version}\n")
        return ran(project, env={"TIA_CACHE_SIZE": "200K"})

    assert at(0)
    for version in range(1, 16):
        assert at(version) and not at(0)
    assert store(project).stat().st_size <= 200 << 10
    assert not at(15) and at(1)


def damage_pages(file):
    data = file.read_bytes()
    file.write_bytes(data[:4096] + os.urandom(len(data) - 4096))


def damage_rows(file):
    with sqlite3.connect(file) as database:
        database.execute("UPDATE inputs SET data = x'0000'")


def make_newer(file):
    sqlite3.connect(file).execute("PRAGMA user_version = 99")


@pytest.mark.parametrize("harm", [os.unlink, damage_pages, damage_rows, make_newer,
                                  lambda file: file.write_text("not a database" * 100),
                                  lambda file: os.truncate(file, 5000)])
def test_a_damaged_store_costs_only_time(project, harm):
    project.write(SMALL).make().tia("run")
    harm(store(project))
    assert ran(project) == ALL
    assert ran(project.edit(), status=1) >= BROKEN
    if harm is not make_newer:
        assert ran(project.write(SMALL).make()) == set()


def test_a_full_disk_keeps_the_verdict(project):
    project.write(SMALL).make().tia("run")
    project.edit()
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (12000, 12000))}
    project.tia("run", status=1, **full)
    assert ran(project, status=1) >= BROKEN


def test_two_at_once_and_a_kill(project):
    project.write(SMALL).make()
    quiet = {"cwd": project.root, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    began = time.monotonic()
    assert [each.wait() for each in [subprocess.Popen([TIA, "run"], **quiet) for _ in range(2)]] == [0, 0]
    span = time.monotonic() - began
    assert ran(project) == set()
    project.edit()
    for step in range(1, 9):
        process = subprocess.Popen([TIA, "run"], **quiet)
        time.sleep(span * step / 10)
        process.send_signal(signal.SIGKILL)
        process.wait()
        assert names(project.ask("affected")) == BROKEN


def test_changed_code_is_the_reason_before_a_guess(project):
    project.write("""--- unread.csv
{{1|2}}
--- lib.cpp
static int inner() { return {{1|2}}; }
static int middle() { return inner(); }
int outer() { return middle(); }
--- test.cpp
int outer();
TEST(T, Both) { access("other", F_OK); outer(); }
""").make().tia("run")
    assert [test["reason"] for test in project.edit().ask("affected")["tests"]] == ["inner() changed"]
