"""What has passed on one machine is not run on another, unless the two differ in what the test can see."""

import json
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import TIA, NinjaCheckout, names, run
from samples import ALL, BROKEN, SMALL
from servers import Scripted, nginx, redis

HARMLESS = SMALL.replace("n * {{2|3}}", "{{n * 2|n + n}}")


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("TIA_REMOTE", f"file://{tmp_path}/store")
    return tmp_path / "store"


def afresh(project, *words, command="run", **options):
    """As a new CI job would: with nothing but the shared store."""
    project.tia("cache", "clear")
    return project.ask(command, *words, **options)


def ran(project, *words, **options):
    return names(afresh(project, *words, **options))


@pytest.mark.parametrize("kind", ["folder", "nginx", "redis", "redis without TLS"])
def test_checkouts_share_their_passes(kind, tmp_path, prelude, store):
    first, second = (NinjaCheckout(tmp_path / name, prelude).write(HARMLESS).make() for name in ("first", "second"))

    def check(env):
        answer = first.ask("run", env=env)
        assert (names(answer), answer["notes"], answer["run_all"]) == (ALL, [], False)
        answer = second.ask("run", env=env)
        assert (names(answer), answer["cached"], answer["notes"]) == (set(), 2, [])
        assert "passes for 2 of 2 tests" in second.tia("status", env=env).stdout
        assert ran(second.edit(), env=env) == BROKEN
        assert ran(first, env=env) == ran(first.edit(), env=env) == set()
        assert ran(first, "--no-cache", env=env) == ALL
    if kind == "folder":
        return check({})
    with nginx(tmp_path / "server") if kind == "nginx" else redis(tmp_path / "server", tls=kind == "redis") as (_, env):
        check(env)
    assert not store.exists()


def test_a_retry_runs_what_failed_and_a_merge_nothing(project, store):
    project.write(SMALL).make().commit()
    pull_request = {"GITHUB_BASE_REF": "main"}
    assert ran(project.edit(), status=1, env=pull_request) == ALL
    assert ran(project, status=1, env=pull_request) == BROKEN
    assert ran(project.write(SMALL).make(), env=pull_request) == BROKEN
    assert ran(project) == set()


def test_workflows_share_their_passes(project, store):
    project.write(SMALL + "--- .github/workflows/a.yml\non: push\n--- .github/workflows/b.yml\non: schedule\n")
    project.make().commit()

    def job(name):
        return {"GITHUB_ACTIONS": "true", "GITHUB_WORKFLOW_REF": f"team/code/.github/workflows/{name}.yml@refs/heads/x"}
    assert ran(project, env=job("a")) == ALL
    assert ran(project, env=job("b")) == ran(project) == set()


def test_earlier_passes_and_those_of_a_plan_are_shared(project, store):
    project.write(HARMLESS).make().tia("run", env={"TIA_REMOTE": "none"})
    assert not store.exists() and names(project.ask("run")) == set()
    assert ran(project) == set()
    # The machine has kept a copy.
    assert names(project.ask("run", env={"TIA_REMOTE": "none"})) == set()
    project.edit().tia("affected", "--format", "json", "-o", "build/plan.json")
    assert ran(project, "--plan", "build/plan.json", "--no-save") == BROKEN
    assert ran(project, "--plan", "build/plan.json") == BROKEN
    assert ran(project) == set()


def test_a_resting_branch_outlasts_many_others(project, store):
    project.write("--- test.cpp\n" + "".join(f"TEST(T, C{n}) {{}}\n" for n in range(300)))
    project.make().tia("run")
    for number in range(10):
        project.put(".tia.yaml", f"# {number}\n")
        assert len(ran(project)) == 300
    (project.root / ".tia.yaml").unlink()
    assert ran(project) == set()


# It fails at another priority, which no result can see.
UNSEEN = f"--- test.cpp\nTEST(T, Unseen) {{ EXPECT_EQ(nice(0), {os.nice(0)}); }}\nTEST(T, Fine) {{}}\n"
UNKIND = {"preexec_fn": lambda: os.nice(1)}


@pytest.mark.parametrize("words", [[], ["--no-save"]])
def test_audit_withdraws_a_wrong_pass_for_good(project, store, tmp_path, words):
    project.write(UNSEEN).make()
    laptop = {"TIA_CACHE_DIR": str(tmp_path / "laptop")}
    assert ran(project, env=laptop) == {"T.Unseen", "T.Fine"}
    passes = {file: file.read_bytes() for file in store.iterdir()}
    assert ran(project, **UNKIND) == set()
    assert [test["name"] for test in afresh(project, *words, command="audit", status=1, **UNKIND)["missed"]] == [
        "T.Unseen"]

    # A slow writer puts back what it had read before.
    for file, content in passes.items():
        file.write_bytes(content)
    assert "withdrawn" in afresh(project, command="affected")["tests"][0]["reason"]
    assert ran(project, status=1, **UNKIND) == {"T.Unseen"}
    assert names(project.ask("affected", env=laptop)) == {"T.Unseen"}
    assert ran(project) == {"T.Unseen"}
    assert ran(project) == set()


def test_a_local_failure_outranks_a_store_that_it_cannot_write(project, store):
    project.write(UNSEEN).make().tia("run")
    reader = {"TIA_REMOTE_READ_ONLY": "1"}
    afresh(project, "--all", "--no-save", status=1, env=reader, **UNKIND)
    assert names(project.ask("run", status=1, env=reader, **UNKIND)) == {"T.Unseen"}


def test_a_lost_withdrawal_voids_all_passes(project, store):
    project.write(UNSEEN).make().tia("run")
    afresh(project, "--all", status=1, **UNKIND)
    next(store.glob("*-withdrawn-*")).write_text("?")
    assert ran(project) == {"T.Unseen", "T.Fine"}
    assert ran(project) == set()


def test_machines_that_differ_do_not_share(project, store, tmp_path):
    tool = tmp_path / "tool"
    project.write(f"""--- test.cpp
TEST(T, StartsTool) {{ EXPECT_EQ(system("{tool}"), 0); }}
TEST(T, AsksVariable) {{ EXPECT_FALSE(getenv("APP_STRICT")); }}
TEST(T, Pure) {{}}
--- build/CTestTestfile.cmake
foreach(name StartsTool AsksVariable Pure)
  add_test(${{name}} unit_test --gtest_filter=T.${{name}})
endforeach()
""").make()
    shutil.copy("/bin/true", tool)
    assert len(ran(project, env={"GITHUB_RUN_ID": "1"})) == 3
    assert ran(project, env={"GITHUB_RUN_ID": "2"}) == set()
    assert "T.AsksVariable" in ran(project, env={"APP_STRICT": "1"}, status=1)
    shutil.copy("/bin/false", tool)
    assert ran(project, status=1) == {"T.StartsTool"}
    shutil.copy("/bin/true", tool)

    # Another C library at the same path needs a mount of its own.
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("needs user namespaces")
    library = os.path.realpath(run("clang-19", "-print-file-name=libc.so.6").stdout.strip())
    with open(shutil.copy(library, tmp_path / "libc"), "ab") as other:
        other.write(b"patched")
    assert len(selected_with(project, tmp_path / "libc", library)) == 3


def test_files_beside_the_checkout_differ_with_its_place(tmp_path, prelude, store):
    text = """--- main.cpp
int main() {}
--- build/CTestTestfile.cmake
add_test(climbs grep -q good ../../data/value)
add_test(searches sh -c [[test ! -e "${PWD%/*/*}/.strict"]])
add_test(resolves realpath -e ../main.cpp)
"""
    first, second = (NinjaCheckout(tmp_path / name / "code", prelude).write(text).make() for name in "ab")
    first.put("../data/value", "good")
    second.put("../data/value", "bad")
    second.put("../.strict", "")
    assert len(ran(first)) == 3 and ran(first) == set()
    assert ran(second, status=1) == {"climbs", "searches"}
    shutil.rmtree(tmp_path / "a")
    assert ran(second, status=1) == {"climbs", "searches"}


def selected_with(project, file, place):
    project.tia("cache", "clear")
    script = 'mount --bind "$0" "$1" && exec "$2" affected --format json'
    return names(json.loads(run("unshare", "-rm", "sh", "-c", script, file, place, TIA, cwd=project.root).stdout))


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="asks as x86-64 does")
def test_only_tests_that_ask_depend_on_the_processor(project, store, tmp_path):
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("needs user namespaces")
    project.write("""--- test.cpp
TEST(T, Builtin) { (void)!__builtin_cpu_supports("avx2"); }
#include <cpuid.h>
TEST(T, Instruction) { unsigned a, b, c, d; __get_cpuid(1, &a, &b, &c, &d); }
TEST(T, File) { std::ifstream("/proc/cpuinfo").get(); }
TEST(T, Pure) {}
--- build/CTestTestfile.cmake
foreach(name Builtin Instruction File Pure)
  add_test(${name} unit_test --gtest_filter=T.${name})
endforeach()
""").make().tia("run")
    text = open("/proc/cpuinfo").read()
    (tmp_path / "faster").write_text(text.replace("MHz\t\t: ", "MHz\t\t: 1"))
    (tmp_path / "older").write_text(text.replace(" sse2", ""))
    assert selected_with(project, tmp_path / "faster", "/proc/cpuinfo") == set()
    assert selected_with(project, tmp_path / "older", "/proc/cpuinfo") == {"T.Builtin", "T.Instruction", "T.File"}


def test_what_talks_to_a_server_is_not_shared(project, store):
    with Scripted() as outside:
        project.write("--- main.cpp\nint main() {}\n--- build/CTestTestfile.cmake\n"
                      f"add_test(talks bash -c [[: </dev/tcp/127.0.0.1/{outside.server_port}]])\n").make()
        assert "talks to a server" in afresh(project)["notes"][0]
        assert ran(project) == {"talks"}


@pytest.mark.parametrize("env, writes", [
    ({"TIA_REMOTE_READ_ONLY": "1"}, False),
    ({"GITHUB_EVENT_NAME": "pull_request", "head": "stranger/code"}, False),
    ({"GITHUB_EVENT_NAME": "pull_request_target", "head": "stranger/code"}, False),
    ({"GITHUB_EVENT_NAME": "pull_request"}, False),
    ({"GITHUB_EVENT_NAME": "pull_request", "head": "team/code"}, True),
    ({"GITHUB_EVENT_NAME": "push"}, True),
    ({"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "7", "CI_MERGE_REQUEST_PROJECT_ID": "3"}, False),
    ({"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "3", "CI_MERGE_REQUEST_PROJECT_ID": "3"}, True),
    ({"SYSTEM_PULLREQUEST_ISFORK": "True"}, False),
    ({"SYSTEM_PULLREQUEST_ISFORK": "True", "TIA_REMOTE_READ_ONLY": "0"}, True)], ids=str)
def test_forks_only_read(project, store, tmp_path, env, writes):
    project.write("--- main.cpp\nint main() {}\n--- build/CTestTestfile.cmake\nadd_test(passes true)\n").make()
    if "head" in env:
        (tmp_path / "event").write_text(json.dumps({"pull_request": {
            "head": {"repo": {"full_name": env["head"]}}, "base": {"repo": {"full_name": "team/code"}}}}))
    env = {**env, "GITHUB_EVENT_PATH": str(tmp_path / "event")}
    assert ran(project, env=env) == {"passes"} and store.exists() == writes
    project.tia("run")
    assert ran(project, env=env) == set()


def test_requests_grow_with_programs_and_go_out_together(project):
    together = threading.Barrier(6, timeout=8)
    project.write("link: a_test = test.cpp\nlink: b_test = test.cpp\n--- test.cpp\n"
                  "struct P : testing::TestWithParam<int> {}; TEST_P(P, Case) {}\n"
                  "INSTANTIATE_TEST_SUITE_P(Many, P, testing::Range(0, 1000));\n").make()
    with Scripted() as far:
        assert len(afresh(project, env={"TIA_REMOTE": far.address})["tests"]) == 2000
        assert len(far.requests) == 2 * (3 + 2 + 2 + 2)
        far.requests.clear()
        far.before = lambda request: together.wait() < 0
        assert afresh(project, env={"TIA_REMOTE": far.address})["cached"] == 2000
        assert [method for method, _, _ in far.requests] == ["GET"] * 6


@pytest.mark.parametrize("kind", ["folder", "nginx", "redis"])
def test_32_writers_get_no_wrong_verdict(kind, project, store, tmp_path):
    """All write to the same entries. An odd number fails, and no input of an even one is another's."""
    project.write("--- main.cpp\nint main() {}\n--- build/CTestTestfile.cmake\n"
                  "add_test(even sh -c [[exit $((APP_NUMBER % 2))]])\n").make().tia("status")

    def verdicts(turn, env):
        def job(number):
            done = project.tia("run", "--format", "json", "--shard", "1/1", status=number % 2, env={
                **env, "APP_NUMBER": str(number), "TIA_CACHE_DIR": f"{tmp_path}/{turn}-{number}",
                "TIA_REMOTE_TIMEOUT": "120"})
            return json.loads(done.stdout)
        with ThreadPoolExecutor(32) as pool:
            answers = list(pool.map(job, range(32)))
        assert not any(answer["notes"] for answer in answers)
        return sum(answer["cached"] for answer in answers)

    def check(env):
        assert verdicts("first", env) == 0 and 1 <= verdicts("second", env) <= 16
    if kind == "folder":
        return check({})
    with (nginx if kind == "nginx" else redis)(tmp_path / "server") as (_, env):
        check(env)


def test_withdrawals_at_once_all_hold(project, store, tmp_path):
    count = 6
    project.write("--- main.cpp\nint main() {}\n--- build/CTestTestfile.cmake\n" + "".join(
        f"add_test(t{n} sh -c [[test $(nice) = {os.nice(0)}]] {n})\n" for n in range(count))).make().tia("run")
    passes = {file: file.read_bytes() for file in store.iterdir()}
    audits = [subprocess.Popen([TIA, "audit", "--no-save", "-R", f"t{n}"], cwd=project.root, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL, **UNKIND) for n in range(count)]
    assert [audit.wait() for audit in audits] == [1] * count
    for file, content in passes.items():
        file.write_bytes(content)
    assert len(ran(project, command="affected")) == count


SLOW_AND_QUICK = "--- value.cpp\nint value() { return {{1|2}}; }\n--- test.cpp\nint value();\n" + "".join(
    f"TEST(T, {name}) {{ value(); usleep({200000 * ('Slow' in name)}); }}\n" for name in ("ASlow", "B", "CSlow", "D"))


def test_shards_agree_while_results_arrive_and_are_balanced(project, store):
    project.write(SLOW_AND_QUICK).make().commit()
    project.tia("run")
    project.edit().commit()
    first, second = (ran(project, "--shard", f"{n}/2") for n in (1, 2))
    assert len(first | second) == 4 and not first & second
    assert len(first & {"T.ASlow", "T.CSlow"}) == 1
    assert ran(project) == set()


def test_a_shard_that_cannot_learn_the_split_takes_all(project, store):
    project.write(SLOW_AND_QUICK).make()
    with Scripted(lambda request: request.command == "PUT" and (507, {}, b"")) as full:
        answer = afresh(project, "--shard", "2/2", env={"TIA_REMOTE": full.address})
    assert len(answer["tests"]) == 4 and "takes them all" in answer["notes"][0]


@pytest.mark.parametrize("env", [{"TIA_REMOTE_READ_ONLY": "1"}, {"GITHUB_ACTIONS": "true"}], ids=["reader", "copy"])
def test_shards_that_cannot_hear_each_other_ignore_the_stores_durations(project, store, env):
    project.write(SLOW_AND_QUICK).make()
    first = ran(project, "--all", "--shard", "1/2", env=env)
    project.tia("run", "--all")
    second = ran(project, "--all", "--shard", "2/2", env=env)
    assert len(first) == len(second) == 2 and not first & second
