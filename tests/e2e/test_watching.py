"""A test depends on what it was seen to use, and being watched never changes its verdict."""

import os
import socket
import subprocess
import time

import pytest

from harness import TIA, names, run

NO_CODE = "--- main.cpp\nint main() {}\n"


def ran(project, *words, **options):
    return names(project.ask("run", *words, **options))


def entries(project, text):
    project.put("build/CTestTestfile.cmake", text + "\n")
    return project


def c_test(project, source):
    return entries(project.write(f"link: check = check.c\n--- check.c\n{source}\n").make(),
                   "add_test(check check)")


def test_only_what_was_used_selects(project):
    text = """link: unit_test = test.cpp
link: used = used.cpp
link: unused = unused.cpp
--- used.cpp
int main() { return 0; }
--- unused.cpp
int main() { return {{0|1}}; }
--- README.md
{{Old|New}}
--- used.csv
5
--- unused.csv
{{5|6}}
--- test.cpp
TEST(T, Reads) { int n = 0; std::ifstream(std::string("../used") + ".csv") >> n; EXPECT_GT(n, 0); }
TEST(T, Starts) { std::ofstream("scratch.txt") << getpid(); EXPECT_EQ(system("./used"), 0); }
TEST(T, Pure) {}
"""
    entries(project.write(text).make(), "".join(
        f"add_test({name} unit_test --gtest_filter=T.{name})\n" for name in ("Reads", "Starts", "Pure")))
    assert len(ran(project)) == 3
    assert ran(project.edit()) == set()
    project.put("used.csv", "6\n")
    assert "used.csv changed, and the test opened it" in project.tia("why", "T.Reads").stdout
    assert ran(project) == {"T.Reads"}
    project.write(text.replace("return 0", "return 1"), after=True).make()
    assert ran(project, status=1) == {"T.Starts"}


# The script passes after the first command, and fails after the second. $OUT lies outside the project.
KINDS = {
    "a file that was missing": ("! test -e $OUT/lock", "", "touch $OUT/lock"),
    "a file outside": ("grep -q 1 $OUT/a", "echo 1 >$OUT/a", "echo 2 >$OUT/a"),
    "the same size and time": ("grep -q 1 $OUT/a", "echo 1 >$OUT/a; touch -d 2020-01-01 $OUT/a",
                               "echo 2 >$OUT/a; touch -d 2020-01-01 $OUT/a"),
    "a listing": ('test "$(ls $OUT)" = a', "touch $OUT/a", "touch $OUT/b"),
    "a link": ("grep -q 1 $OUT/l/f", "cd $OUT; mkdir a b; echo 1 >a/f; echo 2 >b/f; ln -s a l", "ln -sfn b $OUT/l"),
    "a mode": ("test -x $OUT/a", "touch $OUT/a; chmod +x $OUT/a", "chmod -x $OUT/a"),
    "a size": ("test -s $OUT/a", "echo 1 >$OUT/a", ": >$OUT/a"),
    "a tool": ("$OUT/tool", "cp /bin/true $OUT/tool", "cp /bin/false $OUT/tool"),
    "an interpreter": ("$OUT/s", 'cd $OUT; cp /bin/true i; echo "#!$OUT/i" >s; chmod +x s', "cp /bin/false $OUT/i"),
    "a tool that comes first": ("PATH=$OUT:$PATH; sort /dev/null", "", "cp /bin/false $OUT/sort"),
    "a Python module": ("PYTHONPATH=$OUT /usr/bin/python3 -c 'import m'", "echo pass >$OUT/m.py",
                        "echo 'assert 0' >$OUT/m.py"),
    "the folder of an output": ("echo 1 >$OUT/d/log", "mkdir $OUT/d", "rm -r $OUT/d"),
    "a file that it moves": ("mv $OUT/a $OUT/b; mv $OUT/b $OUT/a; grep -q 1 $OUT/a", "echo 1 >$OUT/a",
                             "echo 2 >$OUT/a"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_an_input_selects_under_every_baseline(project, tmp_path, kind):
    script, before, after = (text.replace("$OUT", str(tmp_path / "out")) for text in KINDS[kind])
    (tmp_path / "out").mkdir()
    run("sh", "-ec", before)
    entries(project.write(NO_CODE + f"--- check.sh\nset -e\n{script}\n").make(), "add_test(check sh ../check.sh)")
    project.commit()
    assert ran(project) == {"check"}
    project.tia("snapshot", "-o", tmp_path / "base.tia")
    if kind != "a file that it moves":
        assert ran(project) == set()
    run("sh", "-ec", after)
    for baseline in (), ("--base", "HEAD"), ("--snapshot", tmp_path / "base.tia"):
        assert names(project.ask("affected", *baseline)) == {"check"}
    project.tia("run", status=1)


# The program passes before the edit to `data/`, and fails after it.
AMONG_THE_SOURCES = {
    "a listed file becomes a folder": (
        "data/a{{|/b}}\n1", 'DIR *d = opendir("../data"); int n = 0; for (struct dirent *e; (e = readdir(d));) '
        "n += e->d_type == DT_REG; return n != 2;"),
    "a file takes the place of a lock": (
        "data/a\n{{|1}}", 'return open("../data/a", O_WRONLY | O_CREAT | O_EXCL, 0600) < 0 || unlink("../data/a");'),
    "a file takes the place of a scratch folder": (
        "data/a\n{{|1}}", 'return mkdir("../data/a", 0700) || rmdir("../data/a");'),
    "a file that is opened to append grows": ("data/a\n{{1|12}}", 'return ftell(fopen("../data/a", "a")) != 2;')}


@pytest.mark.parametrize("kind", AMONG_THE_SOURCES)
def test_a_file_counts_although_it_is_not_read(project, kind):
    data, body = AMONG_THE_SOURCES[kind]
    headers = "".join(f"#include <{name}.h>\n" for name in ("dirent", "fcntl", "stdio", "sys/stat", "unistd"))
    c_test(project, f"{headers}int main(void) {{ {body} }}\n--- data/other\n1\n--- {data}")
    assert ran(project) == {"check"}
    assert ran(project) == set()
    assert ran(project.edit(), status=1) == {"check"}


def test_a_variable_counts_if_two_literals_make_its_name(project):
    c_test(project, """#include <stdio.h>
#include <stdlib.h>
char *setting(char *group, char *key) { char name[20]; sprintf(name, "%s_%s", group, key); return getenv(name); }
int main(void) { return setting("APP", "MODE") != 0; }""")
    assert ran(project) == {"check"}
    assert ran(project, env={"APP_LEVEL": "1"}) == set()
    assert ran(project, env={"APP_MODE": "1"}, status=1) == {"check"}


def test_what_a_fixture_used_counts_for_its_users(project, tmp_path):
    (tmp_path / "seed").write_text("1\n")
    entries(project.write(NO_CODE).make(), f"""add_test(prepare cp {tmp_path}/seed prepared)
add_test(uses grep -q 1 prepared)
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP seed)
set_tests_properties(uses PROPERTIES FIXTURES_REQUIRED seed)""")
    assert ran(project) == {"prepare", "uses"}
    assert ran(project) == set()
    (tmp_path / "seed").write_text("2\n")
    assert ran(project, status=1) == {"prepare", "uses"}


@pytest.mark.parametrize("asks", ['getenv("APP_MODE")', 'getenv((std::string("APP_") + "MODE").c_str())',
                                  '!system("test -n \\"$APP_MODE\\"")'])
def test_a_variable_counts_for_its_readers_and_stays_secret(project, asks):
    project.write(f"--- test.cpp\nTEST(T, Asks) {{ EXPECT_FALSE({asks}); }}\nTEST(T, Pure) {{}}\n").make()
    assert len(ran(project, env={"JOB_NUMBER": "1"})) == 2
    assert ran(project, env={"JOB_NUMBER": "2"}) == set()
    secret = {"APP_MODE": "a-secret-value"}
    said = project.tia("why", "T.Asks", env=secret).stdout
    assert "the environment variable APP_MODE changed" in said and "secret" not in said
    assert ran(project, env=secret, status=1) == {"T.Asks"}
    assert not any(b"a-secret" in file.read_bytes() for file in (project.build / ".tia").rglob("*") if file.is_file())
    assert ran(project) == set()


def test_what_a_test_leaves_behind_is_no_input(project, tmp_path):
    entries(project.write(NO_CODE).make(), f"""add_test(leaves sh -ec [[cd {tmp_path}; : <>LOCK; rm LOCK; : <>LOCK
echo $$ >log; cat log]])""")
    for _ in range(2):
        project.tia("run", "--all")
        assert ran(project) == set()


def test_an_edit_during_the_run_proves_nothing(project, tmp_path):
    project.write(NO_CODE + "--- data\n1\n").make()
    entries(project, f"""add_test(check sh -c [[grep -q 1 ../data || exit; touch {tmp_path}/began
until test -e {tmp_path}/go; do sleep 0.05; done]])""")
    process = subprocess.Popen([TIA, "run"], cwd=project.root)
    while not (tmp_path / "began").exists():
        assert process.poll() is None
        time.sleep(0.02)
    project.put("data", "2\n")
    (tmp_path / "go").touch()
    assert process.wait() == 0
    assert ran(project, status=1) == {"check"}


def test_a_server_outside_leaves_the_test_to_the_static_rules(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        entries(project.write(NO_CODE + "--- data\n1\n").make(),
                f'add_test(talks bash -c "exec 3<>/dev/tcp/127.0.0.1/{port}")')
        assert "The static rules decide about 1 test" in project.tia("run").stderr
        assert ran(project) == set()
        project.put("data", "2\n")
        assert ran(project) == {"talks"}


SENSITIVE = {
    "signals": """#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
static void tick(int signal) {}
int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){ {0, 200}, {0, 200} }, 0);
  for (int i = 0; i < 20000; ++i)
    if (stat("../check.c", &(struct stat){0})) return 1;
}""",
    "a debugger": """#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
  int status, child = fork();
  if (!child) { ptrace(PTRACE_TRACEME, 0, 0, 0); execl("/bin/true", "true", (char *)0); }
  waitpid(child, &status, 0);
  if (!WIFSTOPPED(status)) return 1;
  ptrace(PTRACE_CONT, child, 0, 0);
  waitpid(child, &status, 0);
  return status != 0;
}""",
    "a listener of its own": """#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(void) {
  struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                 &(struct sock_fprog){1, &allow}) < 0;
}""",
    "descriptors and children": """#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
int main(void) {
  for (int number = 20; number < 1024; ++number) if (fcntl(number, F_GETFD) >= 0) return 1;
  return wait(0) != -1 || errno != ECHILD || getenv("LD_PRELOAD");
}""",
}


@pytest.mark.parametrize("kind", SENSITIVE)
def test_watching_changes_no_verdict(project, kind):
    c_test(project, SENSITIVE[kind])
    run("ctest", cwd=project.build)
    assert project.ask("run")["flaky"] == 0


@pytest.mark.parametrize("flags", ["-static", "-fsanitize=address"])
def test_static_and_sanitized_programs_are_watched(project, tmp_path, flags):
    project.flags = f"-O0 {flags}"
    c_test(project, f'#include <unistd.h>\nint main(void) {{ return access("{tmp_path}/lock", F_OK) == 0; }}')
    assert "cannot watch" not in project.tia("run").stderr
    (tmp_path / "lock").touch()
    assert ran(project, status=1) == {"check"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("front", [(), ("setpriv", "--bounding-set=-sys_admin")])
def test_set_user_id_helpers_keep_their_rights(project, front):
    c_test(project, "#include <unistd.h>\nint main(void) { return geteuid() != 1; }")
    os.chown(project.build / "check", 1, 1)
    (project.build / "check").chmod(0o4755)
    is_red = run(*front, "ctest", cwd=project.build, status=None).returncode != 0
    run(*front, TIA, "run", cwd=project.root, status=int(is_red))
