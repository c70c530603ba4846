"""A shared store that fails costs one note and a bounded wait, and no secret leaves the environment."""

import json
import os
import signal
import socketserver
import threading

import pytest

from harness import NinjaCheckout, names
from servers import LOGIN, PASSWORD, Scripted, free_port, nginx, redis

TESTS = """--- main.cpp
int main() {}
--- build/CTestTestfile.cmake
add_test(passes true)
add_test(fails sh -c [[env; echo $TIA_REMOTE $TIA_REMOTE_TOKEN; false]])
add_test(asks sh -c [[test -z "$TIA_REMOTE$TIA_REMOTE_TOKEN"]])
"""
EVERY = {"passes", "fails", "asks"}
SERVERS = pytest.mark.parametrize("serve", [nginx, redis])


@pytest.fixture
def sample(tmp_path, prelude):
    return NinjaCheckout(tmp_path / "project", prelude).write(TESTS).make()


def job(sample, env):
    """The tests that a fresh job runs, and its notes. The verdicts are right, and no secret shows."""
    sample.tia("cache", "clear")
    done = sample.tia("run", "--junit", "build/report.xml", "--format", "json", "-o", "build/.tia/answer.json", env=env,
                      status=1)
    assert done.stderr.count("FAILED") == 1 and "FAILED  fails" in done.stderr
    kept = [file.read_bytes() for file in sample.build.rglob("*") if file.is_file()]
    assert not any(b"s3cret" in text for text in [done.stderr.encode(), *kept])
    notes = [line for line in done.stderr.splitlines() if "shared store" in line]
    assert len(notes) <= 1
    return names(json.loads((sample.build / ".tia/answer.json").read_text())), "".join(notes)


def expect(sample, env, words, ran=EVERY):
    tests, note = job(sample, env)
    assert tests == ran and words in note and bool(words) == bool(note)


@pytest.mark.parametrize("scheme", ["http", "https", "redis", "rediss"])
def test_down(sample, scheme):
    expect(sample, {"TIA_REMOTE": f"{scheme}://{LOGIN}@127.0.0.1:{free_port()}"}, "cannot be read")


@SERVERS
def test_slow(sample, tmp_path, serve):
    with serve(tmp_path / "server") as (process, env):
        expect(sample, env, "")
        process.send_signal(signal.SIGSTOP)
        expect(sample, {**env, "TIA_REMOTE_TIMEOUT": "0.5"}, "took more than 0.50 s")
        process.send_signal(signal.SIGCONT)
        expect(sample, env, "", {"fails"})


@pytest.mark.parametrize("serve, limit, words", [(nginx, ["client_max_body_size 1;"], "413"),
                                                 (redis, ["--maxmemory", "1"], "OOM")])
def test_full(sample, tmp_path, serve, limit, words):
    with serve(tmp_path / "server", *limit) as (_, env):
        expect(sample, env, words)
        # The machine's own results are stored all the same.
        assert names(sample.ask("run", env=env, status=1)) == {"fails"}


def test_a_file_in_place_of_the_folder(sample):
    expect(sample, {"TIA_REMOTE": "file:main.cpp/store"}, "Not a directory")


@SERVERS
def test_wrong_password_or_certificate(sample, tmp_path, serve):
    with serve(tmp_path / "server") as (_, env):
        address = env["TIA_REMOTE"]
        expect(sample, env, "")
        expect(sample, {**env, "TIA_REMOTE": address.replace("%2Fpass", "")}, "check")
        expect(sample, {**env, "TIA_REMOTE": address.replace(LOGIN + "@", "")}, "cannot be read")
        expect(sample, {**env, "SSL_CERT_FILE": "", "CURL_CA_BUNDLE": ""}, "certificate")
        expect(sample, {**env, "TIA_REMOTE": address.replace("127.0.0.1", "localhost")}, "certificate")
        expect(sample, {**env, "TIA_REMOTE": f" {address}\n"}, "", {"fails"})


def swap(files):
    contents = [file.read_bytes() for file in files]
    for file, content in zip(files, contents[1:] + contents[:1]):
        file.write_bytes(content)


def each(damage):
    return lambda files: [damage(file) for file in files]


DAMAGES = {
    "cut": each(lambda file: os.truncate(file, 30)),
    "empty": each(lambda file: os.truncate(file, 0)),
    "flipped": each(lambda file: file.write_bytes(bytes(b ^ (n == 60) for n, b in enumerate(file.read_bytes())))),
    "huge": each(lambda file: os.truncate(file, 1 << 36)),
    "pipe": each(lambda file: (file.unlink(), os.mkfifo(file))),
    "link": each(lambda file: (file.unlink(), file.symlink_to("../project/main.cpp"))),
    "under another key": swap}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_entries_are_replaced(sample, tmp_path, damage):
    env = {"TIA_REMOTE": f"file://{tmp_path}/store"}
    expect(sample, env, "")
    DAMAGES[damage](sorted((tmp_path / "store").iterdir()))
    expect(sample, env, "damaged")
    expect(sample, env, "", {"fails"})
    assert (sample.root / "main.cpp").read_text() == "int main() {}\n"


@pytest.mark.parametrize("answer, words", [((200, {}, b"<html>Sign in</html>"), "damaged"),
                                           ((200, {}, bytes(17 << 20)), "damaged"),
                                           ((500, {}, PASSWORD.encode()), "status 500")], ids=["page", "huge", "error"])
def test_http_server_that_is_no_store(sample, answer, words):
    with Scripted(lambda request: request.command == "GET" and answer) as odd:
        expect(sample, {"TIA_REMOTE": odd.address, "TIA_REMOTE_TIMEOUT": "60"}, words)


def test_redis_does_not_get_to_repeat_the_password(sample):
    class Parrot(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(b"-ERR unknown command " + self.request.recv(999).replace(b"\r\n", b" ") + b"\r\n")
    with socketserver.TCPServer(("127.0.0.1", 0), Parrot) as parrot:
        threading.Thread(target=parrot.handle_request, daemon=True).start()
        expect(sample, {"TIA_REMOTE": f"redis://s3cret@127.0.0.1:{parrot.server_address[1]}"}, "AUTH with ERR")


@pytest.mark.parametrize("how", ["password", "token"])
def test_credentials_do_not_follow_a_redirect(sample, how):
    with Scripted() as front, Scripted() as other:
        env = {"TIA_REMOTE": front.address.replace("//", f"//{LOGIN}@") + "/?key=s3cret"}
        if how == "token":
            env = {"TIA_REMOTE": front.address, "TIA_REMOTE_TOKEN": "s3cret\n"}
        expect(sample, env, "")
        other.entries = {path.partition("?")[0]: body for path, body in front.entries.items()}
        front.before = lambda request: (302, {"Location": other.address + request.path.partition("?")[0]}, b"")
        expect(sample, env, "", {"fails"})
    assert all(login for _, _, login in front.requests)
    assert other.requests and not any(login or "s3cret" in path for _, path, login in other.requests)


def test_a_store_in_the_settings_gets_no_credentials(sample):
    with Scripted() as named:
        sample.put(".tia.yaml", f"remote: {named.address}\n")
        expect(sample, {"TIA_REMOTE_TOKEN": "s3cret", "TIA_REMOTE": ""}, "")
        expect(sample, {}, "", {"fails"})
    assert named.entries and not any(login for _, _, login in named.requests)
    sample.put(".tia.yaml", f"remote: https://{LOGIN}@127.0.0.1/\n")
    assert "must hold no credentials" in sample.tia("run", status=1).stderr


@pytest.mark.parametrize("address", ["s3cret", "ftp://s3cret@127.0.0.1", "http://a:s3cret/x@127.0.0.1", "redis://",
                                     "http://127.0.0.1|bearer-token=s3cret", "file://s3cret/x", "file:"])
def test_a_bad_address_is_refused_without_being_quoted(sample, address):
    said = sample.tia("run", env={"TIA_REMOTE": address}, status=1).stderr
    assert said.startswith("tia: error: TIA_REMOTE ") and "s3cret" not in said
