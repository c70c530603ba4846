"""The outputs for shells and CI systems, and runs that are split among jobs."""

import json
import re
import shutil

from harness import TIA, NinjaCheckout, names, run
from samples import SMALL

HOSTILE = "a'b\"$(touch gone)`x`%PATH% ##vso[x]##[y]<i>|*"
REGISTERS = """--- lib.cpp
int value() { return {{1|2}}; }
--- test.cpp
int value();
struct Uses : testing::Test { void TestBody() override { value(); } };
void add(const std::string &name) {
  testing::RegisterTest("Uses", name.c_str(), nullptr, nullptr, "", 1, []() -> Uses * { return new Uses; });
}
TEST(T, Other) {}
int main(int n, char **words) { NAMES; testing::InitGoogleTest(&n, words); return RUN_ALL_TESTS(); }
"""


def printed(project, form, **options):
    return project.tia("affected", "--snapshot", "build/base.tia", "--format", form, **options).stdout


def fields(project, form):
    pattern = {"github-actions": r"(\w+)=(.*)", "gitlab": r"TIA_(\w+)=(.*)",
               "azure-devops": r"##vso\[task\.setvariable variable=(\w+);isOutput=true\](.*)"}[form]
    found = (re.fullmatch(pattern, line).groups() for line in printed(project, form).splitlines())
    return {name.lower(): value.replace("%AZP25", "%") for name, value in found}


def ran(project, command):
    return set(re.findall(r"\[ RUN      \] (.*)", run("sh", "-ec", command, cwd=project.root).stdout))


def test_names_stay_text(project):
    project.start(REGISTERS.replace("NAMES", f'add(R"name({HOSTILE})name")'))
    assert printed(project, "args") == printed(project, "ctest") == ""
    assert fields(project, "gitlab") == {
        "run_all": "false", "has_tests": "false", "selected": "0", "total": "2", "reason": "nothing changed",
        "programs": "", "command": "true", "command_is_exact": "true"}

    project.edit()
    for form in "args", "ctest":
        assert ran(project, printed(project, form)) == {f"Uses.{HOSTILE}"}
    for form in "github-actions", "gitlab", "azure-devops":
        found = fields(project, form)
        assert (found["run_all"], found["has_tests"], found["programs"]) == ("false", "true", "build/unit_test")
        assert not re.search(r"\$[({\w]|%\w|##", found["command"])
        assert ran(project, found["command"]) == {f"Uses.{HOSTILE}"}
    assert not (project.root / "gone").exists()

    summary = printed(project, "markdown")
    assert "1 of 2 tests selected" in summary and "| build/unit\\_test | 1 | 2 |" in summary
    assert "\\<i\\>\\|\\*" in summary and "##vso[" not in summary

    project.put("build/output", "earlier=1\n")
    shown = printed(project, "github-actions", env={"GITHUB_OUTPUT": "build/output"})
    assert (project.build / "output").read_text() == "earlier=1\n" + shown
    (project.build / "base.tia").unlink()
    found = fields(project, "github-actions")
    assert found["run_all"] == found["has_tests"] == "true" and "does not exist" in found["reason"]


def test_command_that_is_too_long_runs_more(project):
    project.start(REGISTERS.replace("NAMES", 'for (int i = 0; i < 500; ++i) add("Case" + std::to_string(i))')).edit()
    assert len(printed(project, "gitlab")) < 5000
    exact, shortened = fields(project, "github-actions"), fields(project, "gitlab")
    assert (exact["command_is_exact"], shortened["command_is_exact"]) == ("true", "false")
    assert ran(project, shortened["command"]) == ran(project, exact["command"]) | {"T.Other"}


def test_more_entries_than_one_expression_holds(project):
    project.write("--- main.cpp\nint main() {}\n").make()
    project.put("build/CTestTestfile.cmake", "".join(
        f'add_test("a.long+name (with).{n:080}" "{project.build}/unit_test")\n' for n in range(700)))
    lines = project.tia("affected", "--format", "ctest").stdout.splitlines()
    counts = [int(run("sh", "-c", f"{line} -N", cwd=project.root).stdout.split()[-1]) for line in lines]
    assert len(lines) > 1 and sum(counts) == 700


def test_plan_runs_elsewhere_without_sources(project, tmp_path, prelude):
    project.start(SMALL).edit().tia("affected", "--snapshot", "build/base.tia", "--format", "json", "-o", "plan.json")
    other = NinjaCheckout(tmp_path / "other", prelude)
    shutil.copy(project.build / "unit_test", other.build)
    plan = (project.root / "plan.json").read_text()
    other.put("plan.json", "\ufeff" + plan.replace("\n", "\r\n"))
    answer = other.ask("run", "-p", "build", "--plan", "plan.json", status=1)
    assert [(test["name"], test["result"]) for test in answer["tests"]] == [("Math.Doubles", "failed")]
    assert not (other.build / ".tia/runs").exists()

    for text, cause in [("", "not JSON"), ("[" * 100000, "nested"), ("{}", "not a selection"),
                        (plan.replace("Doubles", "Halves"), "no test Math.Halves"),
                        (plan.replace('"total": 2', '"total": 1'), "fewer tests")]:
        other.put("plan.json", text)
        assert cause in other.tia("run", "-p", "build", "--plan", "plan.json", status=1).stderr


def test_shards_are_balanced_by_duration(project):
    project.write("--- test.cpp\n" + "".join(f"TEST(T, N{n}) {{}}\n" for n in range(6))).make()
    plan = project.ask("affected")
    for test in plan["tests"]:
        test["seconds"] = 10 if test["name"] == "T.N3" else 1
    project.put("build/plan.json", json.dumps(plan))

    def shards(count, *words):
        return [names(project.ask("run", "--shard", f"{n + 1}/{count}", *words)) for n in range(count)]

    assert shards(2, "--plan", "build/plan.json") == [{"T.N3"}, names(plan) - {"T.N3"}]
    assert project.ask("run", "--shard", "1/2", "--plan", "build/plan.json")["seconds_saved"] == 0
    # What one machine remembers must not shift the split.
    project.tia("run")
    parts = shards(4, "--no-cache")
    assert sorted(map(len, parts)) == [1, 1, 2, 2] and set().union(*parts) == names(plan)
    project.tia("cache", "clear")
    assert names(project.ask("run", "--shard", "1/4")) == parts[0]
    assert shards(4) == [set(), *parts[1:]]
    for wrong in "0/2", "3/2", "2", "a/b":
        assert "I/N" in project.tia("run", "--shard", wrong, status=1).stderr


def test_last_failures_run_first(project):
    project.write("".join(f"link: {name}_test = {name}_test.cpp\n" for name in "ABCD") + "".join(
        f'--- {name}_test.cpp\nTEST(T, {name}) {{ std::ofstream("build/order", std::ios::app) << "{name}"; '
        f'EXPECT_NE(\'{name}\', \'C\'); }}\n'
        for name in "ABCD")).make().tia("run", status=1)
    project.tia("run", "--all", status=1)
    assert (project.build / "order").read_text() == "ABCD" + "CABD"


def test_plan_knows_its_build(project):
    project.write(SMALL).make().tia("run")
    project.put("build/CTestTestfile.cmake", "add_test(unit unit_test)\n")
    project.tia("run")
    project.tia("affected", "--format", "json", "-o", "build/plan.json")
    plan = "--plan", "build/plan.json"
    assert project.ask("run", *plan)["tests"] == []
    assert len(project.ask("run", *plan, "--", "--gtest_repeat=2")["tests"]) == 2
    project.put("build/CTestTestfile.cmake", "add_test(unit unit_test --gtest_shuffle)\n")
    assert "another build, which differs in a test's command" in project.tia("run", *plan, status=1).stderr
    project.put("build/CTestTestfile.cmake", "add_test(unit unit_test)\n")
    assert "differs in <build>/unit_test" in project.edit().tia("run", *plan, status=1).stderr


def test_json_past_a_limit_is_refused(project):
    project.write(SMALL).make()
    for text in "[" + "0," * 10000001 + "0]", "[" + "{}," * 250001 + "0]":
        project.put("build/plan.json", text)
        assert "over the limit" in project.tia("run", "--plan", "build/plan.json", status=1).stderr
    with open(project.build / "plan.json", "w") as file:
        file.truncate(513 << 20)
    assert "limit of 512 MiB" in project.tia("run", "--plan", "build/plan.json", status=1).stderr


def test_commands_work_in_any_shell_for_any_word(project):
    project.write("--- main.cpp\nint main() {}\n").make()
    word = b"two\nlines\t'\"`$(x)` %s \\ \xc3\xa4\n"
    (project.build / "CTestTestfile.cmake").write_bytes(
        b'add_test(odd sh -c [=[printf %s "$1" > got]=] sh [=[' + word + b"]=])\n")
    for shell in "dash", "bash":
        for form in "args", "github-actions":
            text = project.tia("affected", "--format", form).stdout
            command = text if form == "args" else re.search("^command=(.*)$", text, re.M)[1]
            run(shell, "-ec", command, cwd=project.root)
            assert (project.build / "got").read_bytes() == word and "$(" not in command
            (project.build / "got").unlink()


def test_gitlab_report_fits_as_a_whole(project):
    project.write("--- main.cpp\nint main() {}\n").make()
    for n in range(300):
        project.put(f"scripts/{n:030}.sh", "#!/bin/sh\n")
        (project.root / f"scripts/{n:030}.sh").chmod(0o755)
    project.put("build/CTestTestfile.cmake", "".join(
        f"add_test(t{n} {project.root}/scripts/{n:030}.sh)\n" for n in range(300)))
    assert len(printed(project, "gitlab").encode()) <= 5120
    found = fields(project, "gitlab")
    assert (found["programs"], found["programs_omitted"]) == ("", "true")
    assert "out of 300" in run("sh", "-ec", found["command"], cwd=project.root).stdout


def test_completions():
    script = f'source <({TIA} completion); COMP_WORDS=(tia run --sh); COMP_CWORD=2; _tia tia --sh; echo $COMPREPLY'
    assert run("bash", "-c", script).stdout == "--shard\n"
