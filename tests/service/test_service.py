import json
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import httpx
import psutil
import pytest

from agents import Http, mcp_agent
from support import Cli, PrefectApi, endless_sheet, read, sheet_of


def gone(*processes):
    for _ in range(300):
        try:
            processes = [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
        except psutil.NoSuchProcess:
            continue
        if not processes:
            return True
        time.sleep(0.05)
    return False


def service_of(cli):
    return psutil.Process(cli.call("studio_status")["service"]["pid"])


def states(cli):
    return Counter(run["state_name"] for run in PrefectApi(cli).find("flow_runs"))


def test_both_servers_are_on_loopback_and_refuse_strangers(cli, prefect_api):
    service, file = service_of(cli), Path(cli.call("studio_status")["service"]["connection_file"])
    (child,) = service.children()
    assert {c.laddr.ip for p in (service, child) for c in p.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    assert file.stat().st_mode & 0o077 == 0
    with httpx.Client(trust_env=False) as http:
        url = f"http://127.0.0.1:{json.loads(file.read_text())['port']}/api/user/v1/tools/studio_status"
        assert http.post(url, json={}, headers={"Authorization": "Bearer guess"}).status_code == 401
        assert http.post(f"{prefect_api.url}/flow_runs/filter").status_code == 401
    asked = prefect_api.http.post("/flow_runs/filter", headers={"Origin": "https://example.com"})
    assert "access-control-allow-origin" not in asked.headers
    assert prefect_api.http.get("/admin/settings").json()["server"]["analytics_enabled"] is False


def test_dashboard_gives_a_login_link_and_the_prefect_ui_with_its_password(cli, prefect_api):
    lines = cli.run("dashboard", "--no-open").stdout.splitlines()
    assert lines[0].endswith(prefect_api.login)
    for line, title in ((lines[0], "Prefect"), (lines[-1], "Hitpoint")):
        url = re.findall(r"http\S+", line)[0]
        page = httpx.get(url, trust_env=False, follow_redirects=True, headers={"Accept": "text/html"})
        assert f"<title>{title}" in page.text
    assert cli.call("studio_status")["dashboard"]["url"] == lines[-1].partition("login?")[0]


@pytest.fixture
def own_home(tmp_path):
    made = []
    yield lambda **variables: made.append(Cli(tmp_path / "own", **variables)) or made[-1]
    made[-1].run("stop")


@pytest.mark.slow
def test_one_service_starts_for_many_and_a_crash_leaves_nothing_behind(own_home, tmp_path, hit_file):
    cli = own_home(HITPOINT_MIN_FREE_GB="0")

    def client(number):
        sheet = sheet_of({"at_frame": 24 + number, "audio_path": hit_file}, idempotency_key=f"key-{number}")
        with mcp_agent(cli) if number % 2 else nullcontext(cli) as caller:
            job = caller.call("render_cue_sheet", sheet)
            while job["state"] == "running":
                job = caller.call("wait_for_job", {"job_id": job["job_id"]})
            return caller.call("studio_status")["service"]["pid"], sheet, job

    pids, sheets, jobs = zip(*ThreadPoolExecutor(8).map(client, range(8)), strict=True)
    hits = [int(abs(read(job["result"]["track"]["path"])[:, 0]).argmax()) for job in jobs]
    assert hits == [2000 * (24 + number) for number in range(8)]
    (service,) = map(psutil.Process, set(pids))
    (child,) = service.children()
    http = Http(cli)
    with http.events() as events:
        before_crash = next(events)["id"]

    endless = endless_sheet(direction="a knock", length_s=1)
    (tmp_path / "long.json").write_text(json.dumps(endless))
    rendering = cli.start("render", tmp_path / "long.json", "--out", tmp_path / "out")
    assert "Writing the track...\n" in iter(rendering.stderr.readline, "")
    (job_id,) = cli.call("studio_status")["jobs"]
    waiting = http.post("/cue-sheets", json=endless).json()["job_id"]
    service.kill()
    assert rendering.wait(30) == 3
    assert gone(service, child)
    assert len(list(tmp_path.glob(".hitpoint-partial-*"))) == 1

    job, (take,) = cli.call("get_job", {"job_id": job_id}), cli.call("list_takes")["takes"]
    assert (job["state"], job["partial"]) == (
        "interrupted",
        [{"take_id": take["take_id"], "name": take["name"], "cue": "C001"}],
    )
    assert states(cli) == {"Completed": 8, "Crashed": 1}
    assert cli.call("render_cue_sheet", sheets[0]) == jobs[0]
    again = Http(cli)
    with again.events(before_crash) as events:
        missed = json.loads(next(event for event in events if "data" in event)["data"])
    assert (missed["job_id"], missed["state"], again.token) == (waiting, "interrupted", http.token)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hit.wav", "long.json", "own"]
    service = service_of(cli)
    (child,) = service.children()

    rendering = cli.start("render", tmp_path / "long.json", "--out", tmp_path / "out")
    assert "Writing the track...\n" in iter(rendering.stderr.readline, "")
    child.kill()
    assert rendering.wait(20) == 5
    assert "Prefect server ended during the job" in rendering.stderr.read()
    assert gone(service)
    assert states(cli) == {"Completed": 8, "Crashed": 2}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hit.wav", "long.json", "own"]
    service = service_of(cli)
    (child,) = service.children()
    assert cli.run("stop").stdout == "Stopped.\n"
    assert gone(service, child)
    assert (cli.run("stop").stdout, cli.run("status", "--no-start").returncode) == ("The service is not running.\n", 3)


@pytest.fixture
def team_server(prefect_api):
    return {"PREFECT_API_URL": prefect_api.url, "PREFECT_API_AUTH_STRING": prefect_api.login}


@pytest.mark.slow
def test_a_team_s_server_is_used_and_an_idle_service_exits(own_home, team_server, prefect_api, hit_file):
    cli = own_home(**team_server, HITPOINT_IDLE_MINUTES="0.05")
    result = cli.call("render_cue_sheet", sheet_of({"at_seconds": 1, "audio_path": hit_file}))["result"]
    service = service_of(cli)
    assert (service.children(), prefect_api.run(result["flow_run_id"])["state_name"]) == ([], "Completed")
    assert gone(service)


@pytest.mark.slow
@pytest.mark.parametrize(("in_mid_job", "code"), [(False, "app_not_running"), (True, "interrupted")])
def test_a_job_ends_when_the_team_s_server_has_gone(own_home, tmp_path, hit_file, in_mid_job, code):
    team = Cli(tmp_path / "team")
    (sheet := tmp_path / "long.json").write_text(json.dumps(endless_sheet(audio_path=hit_file)))
    try:
        server = PrefectApi(team)
        cli = own_home(PREFECT_API_URL=server.url, PREFECT_API_AUTH_STRING=server.login)
        service_of(cli)
        if in_mid_job:
            rendering = cli.start("render", sheet)
            assert "Writing the track...\n" in iter(rendering.stderr.readline, "")
    finally:
        team.run("stop")
    said = rendering.communicate(timeout=100)[1] if in_mid_job else cli.run("render", sheet).stderr
    assert f"{code}: The Prefect server" in said


@pytest.mark.slow
def test_serve_runs_in_the_foreground_until_ctrl_c(own_home, team_server):
    cli = own_home(**team_server)
    serving = cli.start("serve")
    assert any("Hitpoint is serving" in line for line in serving.stderr)
    assert (service_of(cli).pid, cli.run("serve").returncode) == (serving.pid, 2)
    serving.send_signal(signal.SIGINT)
    assert serving.wait(30) == 0


def test_a_service_that_cannot_start_says_why(own_home):
    error = own_home(HITPOINT_IDLE_MINUTES="soon").call("studio_status", exits=2)["error"]
    assert (error["code"], error["field"]) == ("invalid_settings", "/idle_minutes")


@pytest.mark.slow
def test_the_flow_runs_from_python_with_no_service_and_no_server(tmp_path, hit_file):
    (tmp_path / "reel.json").write_text(json.dumps(sheet_of({"at_seconds": 1, "audio_path": "hit.wav"})))
    (tmp_path / "flows").mkdir()
    (tmp_path / "flows" / "__init__.py").write_text("raise ImportError('the user\\'s own flows')")
    code = "from hitpoint.flows import *; print(render_cue_sheet('reel.json', out='cut1').cues[0].hit_timecode)"
    env = Cli(tmp_path / "own", PREFECT_HOME=str(tmp_path / "prefect")).env
    env["PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS"] = "120"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout == "01:00:01:00\n", done.stderr
    assert not (tmp_path / "own" / "service" / "connection.json").exists()
