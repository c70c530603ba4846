#!/usr/bin/env python3
"""Measures a look-up in a shared store that is far away, on the generated project of scale.py.

The store is an HTTP server that waits one round trip for each connection and for each
request. `tia affected` finds the same passes once there and once in the local store.
"""

import argparse
import json
import os
import shutil
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from scale import Generated


class FarStore(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, latency: float):
        super().__init__(("127.0.0.1", 0), Visit)
        self.latency = latency
        self.entries: dict[str, bytes] = {}
        self.opened: list[float] = []
        self.answered: list[float] = []


class Visit(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    server: FarStore

    def setup(self) -> None:
        self.server.opened.append(time.monotonic())
        time.sleep(self.server.latency)
        super().setup()

    def answer(self, status: int, body: bytes) -> None:
        time.sleep(self.server.latency)
        self.wfile.write(b"HTTP/1.1 %d -\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body))
        self.server.answered.append(time.monotonic())

    def do_GET(self) -> None:
        self.answer(200 if self.path in self.server.entries else 404, self.server.entries.get(self.path, b""))

    def do_PUT(self) -> None:
        self.server.entries[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(201, b"")


def look_up(project: Generated, remote: str) -> float:
    os.environ["TIA_REMOTE"] = remote
    cost = project.tia("affected", "--format", "json", "-o", "build/.tia/answer.json")
    answer = json.loads((project.build / ".tia/answer.json").read_text())
    if answer.get("cached") != answer["total"]:
        raise SystemExit(f"not all tests are spared: {answer['reason']} {answer['notes']}")
    return cost.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=5000, help="a multiple of 500, with 10 tests for each")
    parser.add_argument("--latency", type=float, default=0.02, help="of a round trip, in seconds")
    parser.add_argument("--tools", type=Path, default=Path(__file__).parent.parent / "build/bin")
    parser.add_argument("--clang", default="clang++-19")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    store = FarStore(arguments.latency)
    threading.Thread(target=store.serve_forever, daemon=True).start()
    os.environ["TIA_REMOTE"] = address = f"http://127.0.0.1:{store.server_port}"
    with tempfile.TemporaryDirectory() as scratch:
        project = Generated(Path(scratch, "project"), arguments.units, arguments.tools.resolve(), arguments.clang)
        os.environ["TIA_CACHE_DIR"] = f"{scratch}/full"
        print(f"the first run: {project.tia('run', '-j2')}, {len(store.answered)} requests; "
              f"the store holds {sum(map(len, store.entries.values())) / 1e6:.1f} MB", flush=True)
        shutil.rmtree(project.build / ".tia/runs")
        for _ in range(arguments.repeats):
            os.environ["TIA_CACHE_DIR"] = f"{scratch}/full"
            near = look_up(project, "none")
            os.environ["TIA_CACHE_DIR"] = f"{scratch}/empty"
            store.opened, store.answered = [], []
            far = look_up(project, address)
            span = (max(store.answered) - min(store.opened)) / arguments.latency
            print(f"{len(store.answered)} requests in {span:.0f} round trips; the command takes {far:.2f} s against "
                  f"{near:.2f} s, {(far - near) / arguments.latency:+.0f} round trips", flush=True)


if __name__ == "__main__":
    main()
