import json
import signal
from pathlib import Path

import pytest

from hitpoint.flows import HitpointError, plan_show
from hitpoint.store.copying import copy_file
from support import endless_sheet, sheet_of, wait_for

SOUND = {"id": "door", "direction": "dry wooden knock for a show", "length_s": 1, "whoosh_s": 0}


def write(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(data))
    return path


def test_a_bad_reel_stops_no_other_and_a_shared_sound_is_made_once(cli, prefect_api, tmp_path):
    first = write(tmp_path / "a.json", sheet_of(SOUND | {"at_seconds": 1}))
    last = write(tmp_path / "b.json", sheet_of(SOUND | {"at_seconds": 2}, name="reel"))
    done = cli.run("render", first, tmp_path / "absent.yaml", last, "--out", tmp_path / "out", "--json")
    assert done.returncode == 5
    show = json.loads(done.stdout)["result"]
    a, absent, b = show["reels"]
    assert show["failed_reels"] == 1
    assert "Cannot read" in absent["error"]["message"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["Reel", "reel 2", "show.json"]
    assert json.loads((tmp_path / "out" / "show.json").read_text()) == show
    assert prefect_api.run(show["flow_run_id"])["state_name"] == "ReelsFailed"
    assert Path(b["result"]["track"]["path"]).parent == tmp_path / "out" / "reel 2"
    assert [reel["result"]["generated"] for reel in (a, b)] == [1, 0]
    assert a["result"]["cues"][0]["source"] == b["result"]["cues"][0]["source"]
    subflows = prefect_api.find("flow_runs", flow_runs={"parent_flow_run_id": {"any_": [show["flow_run_id"]]}})
    assert {run["name"]: run["state_name"] for run in subflows} == {
        "Reel": "Completed",
        "absent": "Failed",
        "reel": "Completed",
    }


def test_a_show_file_names_sheets_beside_it_and_stored_reels(cli, tmp_path, hit_file):
    sheet = sheet_of({"at_seconds": 1, "audio_path": hit_file})
    write(tmp_path / "reels" / "one.json", sheet | {"name": "One"})
    (tmp_path / "reels" / "two.yaml").write_text("timeline: {fps: 24, duration_seconds: 5}\ncues:\n  - at_secs: 1\n")
    cli.call("create_reel", {"reel": "Stored for a show", "sheet": sheet})
    show = tmp_path / "film.yaml"
    show.write_text("format_version: 1\nreels:\n- reels/one.json\n- path: reels/two.yaml\n- reel: Stored for a show\n")
    done = cli.run("render", show, "--out", tmp_path / "out")
    assert done.returncode == 5
    assert "2 of 3" in done.stdout
    assert "two.yaml:3: invalid_request" in done.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["One", "Stored for a show", "show.json"]
    assert "This is a show" in cli.run("render", show, tmp_path / "reels" / "one.json", "--dry-run").stderr


def test_a_dry_run_of_a_show_writes_nothing(cli, tmp_path):
    sheet = str(write(tmp_path / "a.json", sheet_of({"at_seconds": 1, "direction": "a boom for a dry show"})))
    done = cli.run("render", sheet, sheet, "--dry-run", "--out", tmp_path / "out")
    assert (done.returncode, done.stdout.count("valid (dry run)")) == (0, 2)
    assert not (tmp_path / "out").exists()
    assert cli.call("render_show", {"reels": [sheet, {"reel": "None"}], "dry_run": True}, exits=5)["job_id"] == ""


@pytest.mark.parametrize(
    ("show", "field"),
    [
        ({"reels": []}, "/reels"),
        ({"reels": ["a.yaml"], "format_version": 2}, "/format_version"),
        ({"reels": [{"path": "a.yaml", "reel": "A"}]}, "/reels/0"),
        ({"reels": [{"sheet": "a.yaml"}]}, "/reels/0/sheet"),
    ],
)
def test_a_wrong_show_is_refused_whole(show, field):
    with pytest.raises(HitpointError) as refusal:
        plan_show(show)
    assert (refusal.value.code, refusal.value.field) == ("invalid_request", field)


def test_after_a_crash_the_reel_in_hand_reads_crashed_too(flows, prefect_api):
    from hitpoint.service.prefect_server import PrefectServer

    def create(what, **fields):
        return prefect_api.http.post(f"/{what}/", json=fields).raise_for_status().json()["id"]

    flow_id = create("flows", name="crashed-show")
    runs = [create("flow_runs", flow_id=flow_id, state={"type": "RUNNING"})]
    for state in ("COMPLETED", "RUNNING"):
        task = create("task_runs", flow_run_id=runs[0], task_key="reel", dynamic_key=state)
        runs.append(create("flow_runs", flow_id=flow_id, parent_task_run_id=task, state={"type": state}))
    task = create("task_runs", flow_run_id=runs[-1], task_key="write", dynamic_key="0", state={"type": "RUNNING"})
    PrefectServer.mark_crashed(None, runs[0])
    assert prefect_api.http.get(f"/task_runs/{task}").json()["state_name"] == "Crashed"
    assert [prefect_api.run(run)["state_name"] for run in runs] == ["Crashed", "Completed", "Crashed"]


def test_stopping_a_show_starts_no_further_reel(flows, prefect_api, tmp_path, hit_file):
    from prefect.exceptions import CancelledRun

    from hitpoint.store.progress import MONITOR, Monitor

    short = write(tmp_path / "a.json", sheet_of({"at_seconds": 1, "audio_path": hit_file}))
    endless = write(tmp_path / "b.json", endless_sheet(audio_path=hit_file))
    runs = []
    monitor = Monitor(runs.append, lambda progress: progress.stage.startswith("Reel 2 of 3") and monitor.stop.set())
    token = MONITOR.set(monitor)
    try:
        with pytest.raises(CancelledRun):
            flows.render_show({"reels": [str(short), str(endless), str(short)]}, tmp_path / "out")
    finally:
        MONITOR.reset(token)
    assert [prefect_api.run(run)["state_name"] for run in runs] == ["Cancelled", "Completed", "Cancelled"]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["Reel"]


@pytest.mark.slow
def test_ctrl_c_names_the_reels_that_were_delivered(cli, tmp_path, hit_file):
    short = write(tmp_path / "a.json", sheet_of({"at_seconds": 1, "audio_path": hit_file}, name="Réel 1"))
    endless = write(tmp_path / "b.json", endless_sheet(audio_path=hit_file))
    command = cli.start("render", short, endless, "--out", tmp_path / "out")
    wait_for(lambda: any(row["name"] == "Réel 1" for row in cli.call("list_deliveries")["deliveries"]))
    command.send_signal(signal.SIGINT)
    out, err = command.communicate(timeout=60)
    assert (command.returncode, "No files" in err) == (5, False)
    assert out.splitlines()[-1].split("  ")[-1].strip() == str(tmp_path / "out" / "Réel 1")
    job = cli.call("get_job", {"job_id": cli.call("list_jobs")["jobs"][0]["job_id"]})
    assert (job["state"], job["partial"], [reel["name"] for reel in job["delivered"]]) == ("stopped", [], ["Réel 1"])


def test_a_copy_keeps_silence_at_its_end(tmp_path):
    data = b"x" + bytes(2**20 - 1) + b"y" * 2**18 + bytes(2**19)
    (tmp_path / "a").write_bytes(data)
    with (tmp_path / "b").open("xb") as file:
        copy_file(tmp_path / "a", file)
    assert (tmp_path / "b").read_bytes() == data
