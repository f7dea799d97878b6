"""The ways out of a Windows job object, with a stand-in for Windows' refusals."""

import json
import subprocess
import sys

import pytest

from hitpoint.clients import launch
from hitpoint.schema.home import Home

BREAKAWAY = 0x01000000


@pytest.fixture
def windows(monkeypatch, tmp_path):
    """Starts the service where WMI gives the answer, and the job does or does not allow a breakaway."""
    real, home = subprocess.Popen, Home.current()
    home.create()

    def start(*, in_closed_job, wmi_answer="", allows_breakaway=False):
        started = []

        def popen(command, *, creationflags, **options):
            if command[0].endswith("powershell.exe"):
                started.append("wmi")
                return real(["sh", "-c", f"cat > order.json; echo {wmi_answer}"], cwd=tmp_path, **options)
            if creationflags & BREAKAWAY and not allows_breakaway:
                raise PermissionError(13, "Access is denied")
            started.append("outside" if creationflags & BREAKAWAY else "inside")
            return real(["true"], **options)

        monkeypatch.setattr(subprocess, "Popen", popen)
        monkeypatch.setattr(launch, "_ON_WINDOWS", True)
        launch.launch(home, in_closed_job=in_closed_job).wait()
        return started

    return start


def test_the_service_leaves_the_job_by_the_first_way_that_is_open(windows, tmp_path, home):
    assert windows(in_closed_job=False, allows_breakaway=True) == ["outside"]
    assert windows(in_closed_job=False) == ["inside"]
    assert windows(in_closed_job=True) == ["wmi", "inside"]
    assert windows(in_closed_job=True, wmi_answer="4242") == ["wmi"]
    order = json.loads((tmp_path / "order.json").read_bytes())
    assert f"HITPOINT_HOME={home}" in order["variables"]
    assert order["command"].endswith("-m hitpoint.service --log")


def test_a_service_that_opens_its_own_log_says_there_why_it_cannot_start(home):
    Home.current().create()
    (home / "settings.toml").write_text("idle_minutes = 'soon'")
    done = subprocess.run([sys.executable, "-P", "-m", "hitpoint.service", "--log"], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (1, b"")
    assert json.loads(Home.current().log.read_bytes())["error"]["code"] == "invalid_settings"
