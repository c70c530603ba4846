"""After a fault, tia answers correctly, runs more with the reason, or fails with a message."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

import pytest

from harness import CXX, PLUGIN, TIA, CMakeCheckout, NinjaCheckout, names, run
from samples import ALL, BROKEN, SMALL, SMALL_CMAKE


def assert_runs_all(answer, cause):
    assert answer["run_all"] and answer["tests"] and cause in answer["reason"]


@contextmanager
def spoiled(index, how):
    if how == "deleted":
        shutil.rmtree(index.parent)
    elif how == "corrupt":
        index.write_bytes(b"not a database" * 1000)
    elif how == "damaged inside":
        content = index.read_bytes()
        index.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))
    elif how == "a folder":
        index.unlink()
        index.mkdir()
    elif how == "read-only":
        # Root may write any file. SQLite itself honours this byte, the version needed for writing.
        with closing(sqlite3.connect(index)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        content = index.read_bytes()
        index.write_bytes(content[:18] + b"\x03" + content[19:])
        index.chmod(0o444)
    else:
        with closing(sqlite3.connect(index, isolation_level=None)) as database:
            database.execute("BEGIN EXCLUSIVE" if how == "locked" else "PRAGMA user_version=99")
            yield
        return
    yield


@pytest.mark.parametrize("how", ["deleted", "corrupt", "damaged inside", "a folder", "read-only", "locked", "newer"])
def test_index_is_only_a_cache(project, how):
    project.start(SMALL)
    with spoiled(project.build / ".tia/index.db", how):
        project.put("build/probe.c", "int a;")
        assert run(CXX, PLUGIN, "-xc", "-c", "probe.c", cwd=project.build).stderr == ""
        answer = project.edit().affected()
    assert names(answer) == BROKEN
    assert any("index.db cannot be used" in note for note in answer["notes"]) == (how != "deleted")


def test_foreign_code_gains_a_header(project):
    project.start("foreign: old.c\n" + SMALL + "--- old.c\nint old;\n--- size.inc\nint size = 1;\n")
    for text, is_compiled in [("int old;", False), ('#include "size.inc"', True)]:
        project.put("old.c", text + "\n")
        project.make()
        # Only what has stood for two seconds is remembered.
        time.sleep(2.1)
        for _ in "asked", "remembered":
            assert ("compile input" in project.ask("why", "size.inc")["file"]["classes"]) == is_compiled


def test_a_file_that_start_up_writes_is_no_change(project):
    project.start(SMALL + """std::ofstream log_file("app.log");
TEST(Math, Reads) { std::ifstream("anything"); }
""")
    (project.root / "app.log").unlink()
    assert project.selected() == set()


def test_an_edited_source_starts_no_program(project):
    project.start(SMALL + 'std::ofstream started("build/started");\n').write(project.text, after=True)
    (project.build / "started").unlink()
    assert "the build is stale" in project.tia("affected", status=1).stderr
    assert not (project.build / "started").exists()


def test_a_test_empties_another_program(project):
    project.write("link: a_test = a_test.cpp\nlink: b_test = math.cpp test.cpp\n" + SMALL + """--- a_test.cpp
TEST(Updater, Overwrites) { EXPECT_EQ(truncate("build/b_test", 0), 0); }
""").make()
    done = project.tia("run", "--all", status=1)
    assert "a program was rebuilt while its tests ran" in done.stderr and "1 passed" in done.stdout


def disk_holds(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_full_disk(project):
    project.start(SMALL).tia("run")
    saved = (project.build / "base.tia").read_bytes()
    project.edit()
    assert "cannot write build/base.tia" in project.tia(
        "snapshot", "-o", "build/base.tia", status=1, **disk_holds(20000)).stderr
    assert (project.build / "base.tia").read_bytes() == saved
    assert "the baseline stays as it was" in project.tia("run", status=1, **disk_holds(20000)).stderr
    assert names(project.ask("affected")) == BROKEN
    assert not list(project.build.rglob("*.tia-part"))
    assert "No space left" in project.tia("affected", "-o", "/dev/full", status=1).stderr
    done = project.tia("affected", "--format=json", status=None, **disk_holds(0))
    assert done.returncode == 1 and "error" in done.stderr or json.loads(done.stdout)["has_tests"]


def test_full_disk_under_the_index_fails_no_compile(tmp_path):
    (tmp_path / "a.cpp").write_text("int a;")
    (tmp_path / "index.db").symlink_to("/dev/full")
    assert run(CXX, PLUGIN, "-c", "a.cpp", cwd=tmp_path, env={"TIA_DB": "index.db"}).stderr == ""


def test_bad_snapshots(project):
    file = project.start(SMALL).build / "base.tia"
    good = file.read_bytes()
    for content, cause in [(b"", "it is empty"), (good[:10], "it is truncated"), (good[:-1], "it is truncated"),
                           (b"<html>404</html>", "not in tia's format"), (good[:4] + b"\x63" + good[5:], "format 99"),
                           (good[:-40] + bytes(40), "it is damaged"), (good[:16] + b"\xff" * 4 + good[20:], "limit")]:
        file.write_bytes(content)
        assert_runs_all(project.affected(), cause)
    for other in "build", "/dev/zero":
        assert_runs_all(project.ask("affected", "--snapshot", other), "not a regular file")


def test_damaged_last_run(project):
    project.write(SMALL).make().tia("run")
    next((project.build / ".tia/runs").iterdir()).write_bytes(b"TIAS")
    assert project.ask("affected")["cached"] == 2
    (project.build / ".tia/results.db").unlink()
    assert_runs_all(project.ask("run"), "the last run cannot be used")
    assert names(project.ask("affected")) == set()


def test_stripped_program(project):
    program = project.start(SMALL).edit().build / "unit_test"
    run("strip", program)
    assert project.selected() == BROKEN
    run("strip", "-R", ".tia", program)
    assert project.selected() == BROKEN
    for unit in project.build.glob("*.o"):
        unit.unlink()
    (project.build / "build.ninja").unlink()
    assert_runs_all(project.affected("build/unit_test"), "has no records")


def test_damaged_record_and_program(project):
    program = project.start(SMALL).edit().build / "unit_test"
    content = program.read_bytes()
    at = content.index(b"TIAR") + 40
    program.write_bytes(content[:at] + bytes(20) + content[at + 20:])
    assert_runs_all(project.affected("build/unit_test"), "cannot be used: it is damaged")
    program.write_bytes(content[:1000])
    assert_runs_all(project.affected("build/unit_test"), "build/unit_test")


@pytest.mark.parametrize("name", ["unit_test", "base.tia"])
def test_damage_to_a_record_that_was_checked_before(project, name):
    file = project.start(SMALL).edit().build / name
    content = file.read_bytes()
    at = content.index(b"TIAN") + 30
    for bytes_now in content, content[:at] + bytes(20) + content[at + 20:]:
        file.write_bytes(bytes_now)
        # Only what has stood for two seconds is remembered.
        time.sleep(2.1)
        for _ in "checked", "remembered":
            answer = project.affected("build/unit_test")
            if bytes_now == content:
                assert names(answer) == BROKEN
            else:
                assert_runs_all(answer, "cannot be used: it is damaged")


def test_damaged_copy_of_a_record_concerns_its_own_program(project):
    links = "".join(f"link: {name}_test = math.cpp test.cpp\n" for name in "ab")
    program = project.start(links + SMALL).edit().build / "a_test"
    content = program.read_bytes()
    at = content.index(b"TIAR") + 40
    program.write_bytes(content[:at] + bytes(20) + content[at + 20:])
    tests = project.affected("build/a_test", "build/b_test")["tests"]
    assert {test["name"] for test in tests if test["binary"] == "build/b_test"} == BROKEN
    assert all("a_test cannot be used" in test["reason"] for test in tests if test["binary"] == "build/a_test")


def test_killed_compilers(project):
    project.start(SMALL).write(SMALL, after=True)
    for delay in range(0, 60, 4):
        compiler = subprocess.Popen([CXX, PLUGIN, "-c", "../math.cpp", "-o", "spare.o"], cwd=project.build)
        time.sleep(delay / 1000)
        compiler.kill()
        compiler.wait()
    assert "stale" in project.tia("affected", status=1).stderr
    answer = project.make().affected()
    assert names(answer) == BROKEN and answer["notes"] == []


WAITS = SMALL + """TEST(Math, Waits) {
  twice(1);
  if (getenv("WAIT")) { std::ofstream("build/waiting") << getpid(); sleep(60); }
}
"""


def is_running(pid):
    try:
        return ") Z" not in open(f"/proc/{pid}/stat").read()
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_killed_run(project, how):
    project.write(WAITS).make().tia("run")
    mark = project.edit().build / "waiting"
    process = subprocess.Popen([TIA, "run"], cwd=project.root, env={**os.environ, "WAIT": "1"},
                               stderr=subprocess.DEVNULL)
    wait_until(lambda: mark.exists() and mark.read_text())
    process.send_signal(how)
    assert process.wait() != 0
    wait_until(lambda: not is_running(mark.read_text()))
    assert names(project.ask("affected")) == {"Math.Doubles", "Math.Waits"}


def test_commands_at_once(project):
    project.start(SMALL).tia("run")
    shutil.rmtree(project.edit().build / ".tia/runs")
    commands = [["run"], ["affected"], ["snapshot", "-o", "build/same.tia"]] * 3
    processes = [subprocess.Popen([TIA, *words], cwd=project.root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                 for words in commands]
    assert [process.wait() for process in processes] == [1, 0, 0] * 3
    assert names(project.ask("affected")) == BROKEN
    assert names(project.ask("affected", "--snapshot", "build/same.tia")) == BROKEN


def listing_does(code):
    return SMALL + f"""int main(int n, char **v) {{
  testing::InitGoogleTest(&n, v);
  if (testing::GTEST_FLAG(list_tests) && getenv("ODD")) {{ {code} }}
  return RUN_ALL_TESTS();
}}
"""


@pytest.mark.parametrize("code, cause", [("sleep(60);", "timed out"), ("abort();", "was killed"),
                                         ("return 0;", "status 0"), ('for (;;) puts("y");', "timed out")])
def test_listing_that_fails(project, code, cause):
    odd = {"ODD": "1", "TIA_LIST_TIMEOUT": "0.5"}
    answer = project.start(listing_does(code)).edit().affected(env=odd)
    assert_runs_all(answer, cause)
    assert names(answer) == {None}
    assert "FAILED  build/unit_test" in project.tia("run", env=odd, status=1).stdout


@pytest.mark.parametrize("code", ['puts("Noise.\\n  Fake\\n\\xff{");', "(void)RUN_ALL_TESTS(); return 3;"])
def test_listing_with_noise_or_a_bad_status(project, code):
    answer = project.start(listing_does(code)).edit().affected(env={"ODD": "1"})
    assert names(answer) == BROKEN and answer["total"] == 2


@pytest.mark.parametrize("folder", ["with space", "größe 名前", "it's", "a[1]*?", "-dash"])
def test_odd_paths(tmp_path, prelude, folder):
    project = NinjaCheckout(tmp_path / folder, prelude)
    project.start(SMALL + 'TEST(T, Reads) { std::ifstream("x"); }\n--- %s/"a".csv\n{{1|2}}\n' % folder).commit()
    assert project.selected() == set()
    assert project.edit().selected() == BROKEN | {"T.Reads"}
    assert "FAILED  Math.Doubles" in project.tia("run", status=1).stdout


def test_symlinked_checkout(tmp_path, prelude):
    plain = CMakeCheckout(tmp_path / "plain", prelude).start(SMALL_CMAKE)
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    linked = CMakeCheckout(tmp_path / "link", prelude).write(SMALL_CMAKE).make()
    shutil.copy(plain.build / "base.tia", linked.build)
    assert linked.selected() == set()
    assert "stale" in linked.write(SMALL_CMAKE, after=True).tia("affected", status=1).stderr
    assert linked.make().selected() == BROKEN


def test_missing_library(project):
    project.start("link: libmath.so = math.cpp\nlink: unit_test = test.cpp libmath.so" + SMALL)
    (project.build / "libmath.so").unlink()
    assert "libmath.so" in project.tia("affected", status=1).stderr


def test_closed_output(project):
    project.start(SMALL)
    with open("/dev/full", "w") as full:
        assert subprocess.run([TIA, "affected"], cwd=project.root, stdout=full, stderr=full).returncode == 1
    assert names(project.ask("affected")) == ALL
