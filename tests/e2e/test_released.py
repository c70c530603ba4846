"""What each release wrote still opens, and means what it meant. The READMEs in tests/data say how it was made."""

import os
import platform
import shutil
import sqlite3
from contextlib import closing

import pytest

from harness import CC, CXX, PLUGIN, REPOSITORY, Checkout, names, run

DATA = REPOSITORY / "tests/data/0.1"


class Sample(Checkout):
    def __init__(self, root, *options, compilers=(CC, CXX), flags=PLUGIN):
        super().__init__(root)
        self.write((DATA / "sample.txt").read_text())
        run("cmake", "-S", root, "-B", self.build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", *options,
            env={"CC": compilers[0], "CXX": compilers[1], "CFLAGS": flags, "CXXFLAGS": flags, "LDFLAGS": ""})
        self.make()

    def make(self):
        run("ninja", cwd=self.build)
        return self

    def take(self, name, place):
        (self.root / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(DATA / name, self.root / place)


@pytest.fixture(autouse=True)
def same_compiler():
    if platform.machine() != "x86_64" or run(CC, "-dumpversion").stdout.strip() != "19.1.7":
        pytest.skip("needs Clang 19.1.7 on x86-64: for another compiler, a baseline rightly selects everything")


@pytest.fixture
def sample(tmp_path):
    return Sample(tmp_path / "sample")


def test_snapshot(sample):
    sample.take("snapshot.tia", "build/base.tia")
    assert sample.selected() == set()
    assert sample.edit().selected() == {"rounds", "taxes"}


def test_snapshot_with_test_cases(tmp_path):
    if run("sha256sum", "--check", DATA / "googletest.sha256", status=None).returncode:
        pytest.skip("needs the system libraries in tests/data/0.1/googletest.sha256")
    sample = Sample(tmp_path / "sample", "-DWITH_GOOGLETEST=ON")
    sample.take("googletest.tia", "build/base.tia")
    assert sample.selected() == set()
    assert sample.edit().selected() == {"rounds", "taxes", "Price.Taxes"}


def test_last_run_keeps_its_failure(sample):
    sample.take("last-run.tia", "build/.tia/runs/0000000000000001.tia")
    assert names(sample.ask("affected")) == {"fails"}
    assert names(sample.edit().ask("affected")) == {"fails", "rounds", "taxes"}


def test_trace_map_skips_a_test(sample):
    sample.take("snapshot.tia", "build/base.tia")
    sample.take("map.tia-trace.json", ".tia-trace.json")
    assert sample.selected() == set()
    assert sample.edit().selected() == {"taxes"}
    assert sample.selected("--no-trace") == {"rounds", "taxes"}


def test_plan_runs_its_tests(sample):
    sample.take("plan.json", "build/plan.json")
    done = sample.edit().ask("run", "--plan", "build/plan.json", status=1)
    assert {test["name"]: test["result"] for test in done["tests"]} == {
        "fails": "failed", "rounds": "passed", "taxes": "failed"}


def test_known_findings_are_not_new(sample):
    sample.tia("dead-code", "--fail-on-new", status=1)
    sample.take("known-findings.txt", "known.txt")
    sample.tia("dead-code", "--known", "known.txt", "--fail-on-new")
    sample.put("price.c", sample.files["price.c"] + "int spare(void) { return 0; }\n")
    report = sample.make().tia("dead-code", "--known", "known.txt", "--fail-on-new", status=1).stdout
    assert "spare" in report and "unused" not in report


def test_index_is_migrated(sample):
    def rows(query):
        with closing(sqlite3.connect(sample.build / ".tia/index.db")) as index:
            return index.execute(query).fetchall()
    shutil.rmtree(sample.build / ".tia")
    sample.take("index.db", "build/.tia/index.db")
    memos = rows("SELECT * FROM memos")
    sample.edit()
    # A compile adds what it needs, and leaves the slow part to tia.
    assert rows("SELECT object FROM units") == [(str(sample.build / "CMakeFiles/price.dir/price.c.o"),)]
    assert rows("PRAGMA user_version") == [(2,)] and len(rows("SELECT * FROM records")) == 9
    assert len(memos) == 11 and rows("SELECT * FROM memos") == memos
    sample.take("snapshot.tia", "build/base.tia")
    answer = sample.affected()
    assert names(answer) == {"rounds", "taxes"} and not any("index" in note for note in answer["notes"])
    assert len(rows("SELECT * FROM units")) == 9 and not rows("SELECT * FROM sqlite_master WHERE name = 'records'")


def test_index_remembers_that_it_stands_in_for_gcc(tmp_path):
    sample = Sample(tmp_path / "sample", compilers=("gcc", "g++"), flags="-fno-stack-protector")
    sample.tia("snapshot", "-o", "build/base.tia", status=1)
    shutil.rmtree(sample.build / ".tia")
    sample.take("index.db", "build/.tia/index.db")
    sample.tia("snapshot", "-o", "build/base.tia")
    assert sample.edit().selected() == {"rounds", "taxes"}


@pytest.fixture
def plain_environment(monkeypatch):
    """As it was when the results were stored."""
    for name in os.environ.keys() - {"PATH"}:
        monkeypatch.delenv(name)


def test_snapshot_of_format_3(sample, plain_environment):
    sample.take("../dd433fa/snapshot.tia", "build/base.tia")
    assert sample.selected() == {"fails"}
    assert sample.edit().selected() == {"fails", "rounds", "taxes"}


def test_results(sample, plain_environment, tmp_path):
    sample.take("../dd433fa/results.db", "build/.tia/results.db")
    shared = {"TIA_REMOTE": f"file://{tmp_path}/store"}
    assert names(sample.ask("run", status=1, env=shared)) == names(sample.ask("run", status=1)) == {"fails"}
    # They do not say whether their tests ask about the processor.
    assert not (tmp_path / "store").exists()
    sample.take("../dd433fa/last-run.tia", "build/.tia/runs/ffffffffffffff00.tia")
    assert names(sample.edit().ask("affected")) == {"fails", "rounds", "taxes"}


def test_results_that_can_be_shared(sample, plain_environment, tmp_path):
    sample.take("../ddc7e9b/results.db", "build/.tia/results.db")
    shared = {"TIA_REMOTE": f"file://{tmp_path}/store"}
    assert names(sample.ask("run", status=1, env=shared)) == {"fails"}
    assert names(Sample(tmp_path / "other").ask("affected", env=shared)) == {"fails"}


def test_shared_store(sample, plain_environment, tmp_path):
    shutil.copytree(DATA / "../ddc7e9b/store", tmp_path / "store")
    shared = {"TIA_REMOTE": f"file://{tmp_path}/store"}
    assert names(sample.ask("affected", env=shared)) == {"fails"}
    assert names(sample.edit().ask("affected", env=shared)) == {"fails", "rounds", "taxes"}
