"""Homes that are copied, moved, spelt in another way, or read-only."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from hitpoint.clients.connect import find_service, stop_service
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.home import Home
from hitpoint.store import database
from support import Cli, sheet_of

NOBODY = 65534


def forget_the_home(home):
    """Leaves the connection file as the first release writes it."""
    connection = json.loads(home.connection.read_bytes())
    del connection["home"]
    home.connection.write_text(json.dumps(connection))


@pytest.mark.parametrize("is_first_release", [False, True])
def test_a_connection_is_good_only_for_its_own_home(cli, tmp_path, is_first_release):
    own, copy, link = Home(cli.home), Home(tmp_path / "copy"), Home(tmp_path / "link")
    link.root.symlink_to(own.root)
    announced = own.connection.read_bytes()
    try:
        if is_first_release:
            forget_the_home(own)
        shutil.copytree(own.service, copy.service)
        assert find_service(copy) is None
        assert not stop_service(copy)
        with FileLock(copy.service_lock):  # The copy's own service is starting.
            assert find_service(copy) is None
        service = find_service(own)
        assert service
        assert find_service(link) == find_service(Home(own.service / "..")) == service
    finally:
        own.connection.write_bytes(announced)


@pytest.mark.slow
def test_a_copied_and_a_moved_home_each_get_a_service_of_their_own(tmp_path):
    first, copy, moved = (Cli(tmp_path / name) for name in ("first", "copy", "moved"))
    sheet = sheet_of({"at_seconds": 1, "direction": "thud"})
    try:
        process = psutil.Process(first.call("studio_status")["service"]["pid"])
        subprocess.run(["cp", "-a", first.home, copy.home], check=False)
        copy.call("create_reel", {"reel": "Only in the copy", "sheet": sheet})
        assert [len(cli.call("list_reels")["reels"]) for cli in (first, copy)] == [0, 1]
        assert copy.run("stop").stdout == "Stopped.\n"
        assert first.call("studio_status")["service"]["pid"] == process.pid
        first.home.rename(moved.home)
        assert moved.call("studio_status")["service"]["home"] == str(moved.home)
        time.sleep(0.5)
        assert not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        assert not (first.home / "hitpoint.db").exists()
    finally:
        for cli in (first, copy, moved):
            cli.run("stop")


def test_a_home_that_has_gone_from_under_its_service_is_not_begun_again(home):
    database.run("SELECT 1")
    Home.current().mark_served()
    home.rename(home.with_name("moved"))
    with pytest.raises(HitpointError, match="Cannot use"):
        database.run("SELECT 1")
    assert not home.exists()


AS_NOBODY = f"""
import json, os, sys
import filelock, hitpoint.clients.verify_verb, hitpoint.clients.cli as cli
cli.build_parser()
if not os.geteuid():
    os.setuid({NOBODY})
print(json.dumps([cli.main(line.split()) for line in sys.argv[1:]]))
"""


def as_nobody(mode, *lines):
    """Runs each command line on a home with these permissions, which do not bind root."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.create()
        home.service_lock.touch(0o444)
        for path in (home.service, home.root):
            path.chmod(mode)
        command, variables = [sys.executable, "-c", AS_NOBODY, *lines], os.environ | {"HITPOINT_HOME": folder}
        return subprocess.run(command, env=variables, cwd="/", capture_output=True, text=True, check=False)


def test_a_read_only_home_is_named_and_has_nothing_to_stop():
    lines = ["stop", "status", "status --no-start", "serve", "takes", "cache prune", "token --renew", "jobs"]
    done = as_nobody(0o555, *lines)
    assert done.stdout == f"The service is not running.\n{[0] + [3] * 7}\n", done.stderr
    assert done.stderr.count("as the home folder: it is read-only.") == 6


def test_a_home_that_cannot_be_read_is_named():
    done = as_nobody(0o000, "stop", "verify hit.wav", "status")
    assert (done.stdout, done.stderr.count("Permission denied")) == ("[2, 2, 3]\n", 3), done.stderr
