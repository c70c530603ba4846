"""Generated projects evolve without a miss, and bench/evolve.py would notice one."""

import json
import subprocess
import sys

import pytest

from harness import PREFIX, REPOSITORY, run

sys.path.insert(0, str(REPOSITORY / "bench"))
from evolver.case import BUILDS, RESULTS, SNAPSHOT, WAYS, Case  # noqa: E402
from evolver.generate import generate  # noqa: E402
from evolver.judge import MISS, NO_ANSWER, WRONG_VERDICT, judge  # noqa: E402
from evolver.runner import Outcome  # noqa: E402
from evolver.shape import all_shapes  # noqa: E402
from evolver.tally import read_rows  # noqa: E402

CODE = "".join(f"=== code {n}\n--- unit.c\nunsigned f@(void) {{ return {{{{statement}}}}; }}\n" for n in range(3))
READER = """=== reader
--- data/n@.txt
{{data changed}}
--- unit.c
unsigned f@(void) { return of_file(SOURCE "/data/n@.txt"); }
"""
# It fails once in each of CTest's runs that follows an edit to the file, which tia is told to ignore.
FLAKY = """=== flaky
--- data/n@.txt
{{data changed}}
--- tests/t@.sh
echo "t@ got 1"
cmp -s ../data/n@.txt seen@.txt
same=$?
cp ../data/n@.txt seen@.txt
test $same = 0 -a $WANT = 1
--- cmake
add_test(NAME t@ COMMAND sh ${S}/tests/t@.sh)
"""


def evolve(*words, status=0):
    return run(sys.executable, REPOSITORY / "bench/evolve.py", "--prefix", PREFIX, *words, status=status).stdout


def history(folder, steps, *words, status=0):
    """The output, and the steps as the log has them."""
    output = evolve("run", "--seeds", 0, 1, "--steps", steps, "--log", folder / "log", "--keep", folder,
                    *words, status=status)
    return output, json.loads((folder / "log").read_text().splitlines()[-1])["steps"]


def planted(folder, shapes, ignored):
    (folder / "shapes.txt").write_text(shapes)
    return "--shapes", folder / "shapes.txt", "--settings", f"ignore: {ignored}"


def test_no_miss(tmp_path):
    output = evolve("run", "--seeds", 0, 4, "--parts", 8, "--steps", 5, "--log", tmp_path / "log", "--keep", tmp_path)
    assert "4 projects and 20 edits" in output and "miss: 0, wrong verdict: 0, no answer: 0, flaky: 0" in output
    # An edit proves something only if it fails a test, and does not select all.
    proven = {(row["build"], way) for row in read_rows([tmp_path / "log"]) for step in row["steps"]
              for way, use in step["uses"].items() if use["broken"] and use["selected"] < step["tests"]}
    assert {build for build, _ in proven} == set(BUILDS) and {way for _, way in proven} == set(WAYS)


def test_planted_miss_is_caught_and_shrunk(tmp_path):
    output, steps = history(tmp_path, 20, *planted(tmp_path, CODE + READER, '["data/**"]'), status=1)
    assert len(steps) > 1 and {(found["what"], found["way"]) for found in steps[-1]["findings"]} == {
        (MISS, RESULTS), (MISS, SNAPSHOT)}

    file = tmp_path / "seed-0/case.json"
    case = Case.load(file)
    assert [part.shape.name for part in case.parts] == ["reader"]
    assert [[change.kind for change in step.changes] for step in case.steps] == [["data changed"]]
    assert f"replay {file}" in output and (tmp_path / "seed-0/project/CMakeLists.txt").exists()
    assert f"miss with results: {case.parts[0].test} fails" in evolve("replay", file, status=1)
    assert "miss: 2," in evolve("sum", tmp_path / "log", status=1)

    file.write_text(file.read_text().replace("data/**", "other/**"))
    assert evolve("replay", file) == ""


def test_flaky_test_is_no_miss(tmp_path):
    output, steps = history(tmp_path, 1, *planted(tmp_path, FLAKY, '["data/**", "<build>/seen*"]'))
    assert {found["what"] for found in steps[0]["findings"]} == {"flaky"} and "miss: 0," in output


@pytest.mark.parametrize("status, results, expected", [
    (1, {"Parts.t1": "failed"}, []),
    (1, {"suite": "failed"}, []),
    (0, {"t2": "passed"}, [MISS]),
    (1, {"t1": "passed"}, [WRONG_VERDICT]),
    (1, {"t1": "failed", "t2": "failed"}, [WRONG_VERDICT]),
    (0, {"t1": "failed"}, [WRONG_VERDICT]),
    (1, None, [NO_ANSWER])])
def test_judge(status, results, expected):
    truth = {"t1": Outcome("suite", "failed", "1"), "t2": Outcome("suite", "passed", "2")}
    answer = results and json.dumps({"reason": "", "tests": [
        {"name": name, "result": result} for name, result in results.items()]})
    done = subprocess.CompletedProcess([], status, answer or "", "")
    assert [finding.what for finding in judge(RESULTS, done, truth, {"t1"}).findings] == expected


def test_a_seed_gives_one_case_that_can_be_saved(tmp_path):
    case = generate(7, 18, 30, all_shapes())
    case.save(tmp_path / "case.json")
    assert Case.load(tmp_path / "case.json") == case == generate(7, 18, 30, all_shapes())
    assert generate(8, 18, 30, all_shapes()) != case
    assert generate(7, 18, 10, all_shapes()).steps == case.steps[:10]
