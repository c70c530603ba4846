"""Real servers on this machine's loopback, and scripted ones for what a real one will not do."""

import getpass
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import run

PASSWORD = "s3cret/pass"
# As it stands in an address.
LOGIN = "team:s3cret%2Fpass"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server(words, port, env=None):
    process = subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()


def certificate(folder):
    """For 127.0.0.1, signed by itself."""
    folder.mkdir(exist_ok=True)
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2",
        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem",
        cwd=folder)
    return folder / "cert.pem"


@contextmanager
def nginx(folder, more=""):
    """With TLS and a password, as the manual sets it up. Gives the environment for tia."""
    port, trusted = free_port(), certificate(folder)
    (folder / "data").mkdir()
    (folder / "writers").write_text(f"team:{{PLAIN}}{PASSWORD}\n")
    temporary = "".join(f"{name}_temp_path {name}_temp;" for name in "client_body proxy fastcgi uwsgi scgi".split())
    (folder / "nginx.conf").write_text(f"""daemon off; master_process off; pid nginx.pid; user {getpass.getuser()};
events {{}}
http {{
  access_log access.log; {temporary}
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location /tia/ {{
      alias {folder}/data/; dav_methods PUT; auth_basic tia; auth_basic_user_file writers;
      {more or "client_max_body_size 16m;"}
    }}
  }}
}}
""")
    with server(["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"], port) as process:
        yield process, {"TIA_REMOTE": f"https://{LOGIN}@127.0.0.1:{port}/tia/", "SSL_CERT_FILE": str(trusted)}


@contextmanager
def redis(folder, *more, tls=True):
    port, trusted = free_port(), certificate(folder)
    ports = ["--port", "0", "--tls-port", str(port), "--tls-cert-file", trusted, "--tls-key-file", folder / "key.pem",
             "--tls-auth-clients", "no"] if tls else ["--port", str(port)]
    with server(["redis-server", "--bind", "127.0.0.1", *ports, "--save", "", "--dir", folder, "--requirepass",
                 PASSWORD, "--user", "team", "on", f">{PASSWORD}", "~*", "+@all", *more], port) as process:
        yield process, {"TIA_REMOTE": f"redis{'s' * tls}://{LOGIN}@127.0.0.1:{port}/2", "SSL_CERT_FILE": str(trusted)}


class Scripted(ThreadingHTTPServer):
    """An HTTP store in memory. `before` sees each request first, and may give (status, headers, body) for it."""

    request_queue_size = 128

    def __init__(self, before=lambda request: None):
        super().__init__(("127.0.0.1", 0), ScriptedRequest)
        self.before, self.entries, self.requests = before, {}, []
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()

    def handle_error(self, *_):
        pass


class ScriptedRequest(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        store = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        store.requests.append((self.command, self.path, self.headers.get("Authorization")))
        answer = store.before(self)
        if not answer and self.command == "PUT":
            store.entries[self.path], answer = body, (201, {}, b"")
        status, headers, body = answer or (200 if self.path in store.entries else 404, {},
                                           store.entries.get(self.path, b""))
        lines = "".join(f"{name}: {value}\r\n" for name, value in {**headers, "Content-Length": len(body)}.items())
        self.wfile.write(f"HTTP/1.1 {status} -\r\n{lines}\r\n".encode() + body)

    do_PUT = do_GET
