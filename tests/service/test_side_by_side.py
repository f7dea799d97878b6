"""Jobs that overlap in the real service, and work whose client has gone."""

import json
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import numpy as np
import psutil
import pytest
from mcp import MCPError

from hitpoint.clients.cli import main
from movies import shot, write_movie
from support import endless_sheet, read, sheet_of

pytestmark = pytest.mark.slow


def ended(user, job):
    job = user.call("wait_for_job", job_id=job["job_id"])
    assert job["state"] == "complete", job
    return job["result"]


def test_short_jobs_and_another_reel_end_while_a_show_renders(user, hit_file):
    cue = {"id": "A", "at_seconds": 1, "audio_path": hit_file}
    user.call("create_reel", reel="Endless", sheet=endless_sheet(**cue))
    user.call("create_reel", reel="Beside", sheet=sheet_of(cue))
    show = user.call("render_show", reels=[{"reel": "Endless"}])["job_id"]
    try:
        made = ended(user, user.call("generate_impact", direction="a knock", length_s=1, variations=1))
        ended(user, user.call("adjust_take", take_id=made["variations"][0]["take_id"], moves=["bigger"]))
        ended(user, user.call("render_preview", reel="Endless", cues=["A"]))
        ended(user, user.call("render_cue_sheet", reel="Beside"))
        levels = user.call("match_levels", reel="ENDLESS")
        assert levels["progress"]["stage"] == "Waiting for an earlier job on the reel 'ENDLESS'"
    finally:
        assert user.call("cancel_job", job_id=show)["state"] == "stopped"
    ended(user, levels)


def test_jobs_that_want_the_same_take_or_movie_end_with_one(user, tmp_path):
    cues = [{"id": f"Twin {n}", "at_seconds": 1, "direction": "a clang"} for n in range(3)]
    before = user.call("studio_status")["takes"]
    started = [user.call("render_cue_sheet", **sheet_of(*cues, name=f"Twin {n}")) for n in range(3)]
    assert not any(job["waiting"] for job in started)
    results = [ended(user, job) for job in started]
    assert user.call("studio_status")["takes"] == before + 3
    assert len({tuple(cue["source"]["take_id"] for cue in result["cues"]) for result in results}) == 1
    assert all(np.array_equal(read(result["track"]["path"]), read(results[0]["track"]["path"])) for result in results)

    movie = str(write_movie(tmp_path / "twin.mov", shot(77, 48)))
    started = [user.call("start_reel", reel=f"Twin {n}", path=movie) for n in range(3)]
    for job in started:
        ended(user, job)
    work = [user.call("describe_job", job_id=job["job_id"])["work"]["fingerprint-movie"] for job in started]
    assert sum(count["computed"] for count in work) == 1


def test_a_job_waits_for_prefect_s_database(cli, user):
    with closing(sqlite3.connect(cli.home / "prefect" / "prefect.db", timeout=30)) as db:
        db.execute("BEGIN IMMEDIATE")
        job = user.call("generate_impact", direction="a knock", length_s=1, variations=1)
        assert user.call("wait_for_job", job_id=job["job_id"], wait_s=3)["state"] == "running"
    ended(user, job)


@pytest.fixture
def slow_plan(tmp_path, hit_file):
    """A dry run that takes many seconds."""
    cues = [{"at_frame": 24 + n, "audio_path": hit_file} for n in range(500)]
    (path := tmp_path / "big.json").write_text(json.dumps(sheet_of(*cues, timeline={"duration_seconds": 60})))
    return {"reels": [str(path)] * 200, "dry_run": True}


def comes_to_rest(cli):
    service = psutil.Process(cli.call("studio_status")["service"]["pid"])
    return any(service.cpu_percent(0.5) < 5 for _ in range(8))


def test_a_dry_run_stops_when_its_client_hangs_up(cli, user, slow_plan):
    with pytest.raises(httpx.ReadTimeout):
        user.post("/tools/render_show", json=slow_plan, timeout=1)
    assert comes_to_rest(cli)
    assert "Traceback" not in (cli.home / "service" / "service.log").read_text()[-2000:]


def test_a_cancelled_mcp_call_hangs_up(cli, agent, hit_file):
    agent.call(
        "create_reel", {"reel": "Unpicked", "sheet": sheet_of({"id": "A", "at_seconds": 1, "audio_path": hit_file})}
    )
    variations = [{"label": str(at), "patch": {"pan": at}} for at in (-1, 1)]
    proposal = agent.result("propose_variations", {"reel": "Unpicked", "cue": "A", "variations": variations})
    service = psutil.Process(cli.call("studio_status")["service"]["pid"])
    port = json.loads((cli.home / "service" / "connection.json").read_text())["port"]

    def callers():
        return {it.raddr for it in service.net_connections() if it.laddr.port == port and it.raddr}

    before = callers()
    with pytest.raises(MCPError):
        agent.call(
            "get_variation_result", {"proposal_id": proposal["proposal_id"], "wait_s": 45}, read_timeout_seconds=1
        )
    assert any(time.sleep(0.2) or callers() <= before for _ in range(25))


@pytest.mark.parametrize(
    ("verb", "ending", "state"),
    [("render", signal.SIGHUP, "stopped"), ("render", signal.SIGTERM, "stopped"), ("call", signal.SIGTERM, "running")],
)
def test_a_command_that_is_ended_takes_its_job_along_but_a_call_does_not(
    cli, user, hit_file, tmp_path, verb, ending, state
):
    (path := tmp_path / "long.json").write_text(json.dumps(endless_sheet(audio_path=hit_file)))
    command = cli.start(*(["call", "render_cue_sheet"] if verb == "call" else [verb]), path)
    assert command.stderr.readline().endswith("...\n")
    (job_id,) = user.call("studio_status")["jobs"]
    try:
        command.send_signal(ending)
        assert command.wait(60) == -ending
        assert user.call("get_job", job_id=job_id)["state"] == state
    finally:
        user.post("/tools/cancel_job", json={"job_id": job_id})


def test_a_program_may_run_a_command_on_a_thread(cli, hit_file, tmp_path, monkeypatch):
    monkeypatch.setenv("HITPOINT_HOME", str(cli.home))
    (path := tmp_path / "threaded.json").write_text(json.dumps(sheet_of({"at_seconds": 1, "audio_path": hit_file})))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(main, ["render", str(path), "--out", str(tmp_path / "out")]).result() == 0
    assert (tmp_path / "out" / "result.json").exists()
