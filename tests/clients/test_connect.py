import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from filelock import FileLock

from hitpoint.clients.connect import connect, find_service
from hitpoint.clients.service import Service
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.home import Home
from support import Cli


@pytest.fixture
def impostor():
    """Another program on the port that a dead service left in the connection file."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(str(self.headers))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"proof": "0" * 64}).encode())

    server, home = HTTPServer(("127.0.0.1", 0), Handler), Home.current()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    home.create()
    home.user_token.write_text("secret")
    home.connection.write_text(json.dumps({"format_version": 1, "port": server.server_port, "instance": "x"}))
    home.connection.chmod(0o600)
    with FileLock(home.service_lock):
        yield home, server.server_port, seen
    server.shutdown()


def code_of(work):
    with pytest.raises(HitpointError) as error:
        work()
    return error.value.code


def test_a_port_that_cannot_prove_itself_is_never_sent_the_token(impostor):
    home, port, seen = impostor
    assert find_service(home) is None
    assert code_of(lambda: connect(print, patience_s=0.2)) == "app_starting"
    assert seen
    assert "secret" not in "".join(seen)
    assert code_of(lambda: Service(port, "x", "none").call("studio_status")) == "connection_failed"


def test_a_connection_file_that_is_newer_or_that_others_can_change_is_refused(impostor):
    home = impostor[0]
    home.connection.chmod(0o666)
    assert code_of(lambda: find_service(home)) == "unsafe_files"
    home.connection.write_text('{"format_version": 2}')
    assert code_of(lambda: find_service(home)) == "app_updated"


def test_a_home_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert Cli(tmp_path / "file" / "home").call("studio_status", exits=3)["error"]["code"] == "app_not_running"
