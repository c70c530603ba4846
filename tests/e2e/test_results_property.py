"""Over random edits, reverts and branch switches, `tia run` agrees with CTest and repeats no pass."""

import random
import re

import pytest

from harness import run

# Each setting is a number, and 0 breaks whatever uses it.
FILES = {
    "first": ("first.c", "int first(void) { return %d; }\n"),
    "second": ("second.c", "int second(void) { return %d; }\n"),
    "table": ("data/table.txt", "%d\n"),
    "notes": ("NOTES.md", "%d\n"),
    "spare": ("data/spare.txt", "%d\n"),
    "script": ("check.sh", 'test %d != 0 && test "$APP_LEVEL" != 0 && ! grep -q 0 ../NOTES.md\n'),
}
FIXED = """link: code = code.c first.c second.c
link: reads = reads.c first.c second.c
link: asks = asks.c
link: helper = helper.c second.c
--- code.c
int first(void);
int main(void) { return !first(); }
--- reads.c
#include <stdio.h>
int first(void);
int main(void) { return !first() || fgetc(fopen("../data/table.txt", "r")) == '0'; }
--- asks.c
#include <stdlib.h>
int main(void) { return !atoi(getenv("APP_LEVEL")); }
--- helper.c
int second(void);
int main(void) { return !second(); }
--- build/CTestTestfile.cmake
add_test(code code)
add_test(reads reads)
add_test(asks asks)
add_test(script sh ../check.sh)
add_test(starts sh -c ./helper)
"""
USES = {"code": ["first"], "reads": ["first", "table"], "asks": ["APP_LEVEL"],
        "script": ["script", "APP_LEVEL", "notes"], "starts": ["second"]}


def files_of(state):
    return FIXED + "".join(f"--- {name}\n{text % state[key]}" for key, (name, text) in FILES.items())


@pytest.mark.parametrize("seed", range(3))
def test_histories(project, seed):
    chance = random.Random(seed)
    state = dict.fromkeys([*FILES, "APP_LEVEL", "UNREAD_NUMBER"], 1)
    project.write(files_of(state)).commit()
    commits, history, passed = {project.commit(): state}, [state], set()
    for _ in range(14):
        step = chance.choice(["edit", "edit", "edit", "revert", "switch"])
        if step == "switch":
            commits[project.commit()] = state
            commit = chance.choice(list(commits))
            project.git("checkout", "-q", "--detach", commit)
            state = commits[commit]
        else:
            state = chance.choice(history) if step == "revert" else {
                **state, **{key: chance.randrange(4) for key in chance.sample(list(state), 2)}}
        history.append(state)
        env = {key: str(state[key]) for key in ("APP_LEVEL", "UNREAD_NUMBER")}
        project.write(files_of(state)).make()

        output = run("ctest", cwd=project.build, env=env, status=None).stdout
        failing = set(re.findall(r"\d+ - (\w+) \(Failed\)", output))
        answer = project.ask("run", env=env, status=int(bool(failing)))
        results = {test["name"]: test["result"] for test in answer["tests"]}
        assert {name for name, result in results.items() if result != "passed"} == failing
        inputs = {name: (name, *(state[key] for key in keys)) for name, keys in USES.items()}
        assert set(results) == {name for name in USES if inputs[name] not in passed}
        passed |= {inputs[name] for name in USES if name not in failing}
