import json
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from hitpoint.flows import plan_cue_sheet
from support import ROOT, Cli, sheet_of


def test_the_first_start_shows_progress(cli):
    assert cli.first_start.returncode == 0
    assert "Starting the service (the first start" in cli.first_start.stderr


@pytest.mark.slow
def test_the_example_renders(cli, tmp_path):
    done = cli.run("render", ROOT / "examples" / "trailer.yaml", "--out", "démo", cwd=tmp_path)
    assert done.returncode == 0
    assert re.search(r"C7 +Main title +01:01:15:00 +3,603,600 .* ok", done.stdout)
    assert str(tmp_path / "démo") in done.stdout
    report = json.loads((tmp_path / "démo" / "report.json").read_bytes())
    assert [(cue["placement_check"], cue["onset_check"]["status"]) for cue in report["cues"]] == [("ok", "ok")] * 28
    assert (report["warnings"], report["track"]["duration_seconds"]) == ([], 90.09)


def test_the_sheet_in_the_readme_renders(cli, tmp_path):
    (tmp_path / "reel1.yaml").write_text(re.search(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1])
    assert plan_cue_sheet(tmp_path / "reel1.yaml").new_sounds == 3  # In this test's own, empty home.
    # Another test may have made the same sounds in this home.
    assert re.search("[0-3] to make, for 3 cues", cli.run("render", "reel1.yaml", "--dry-run", cwd=tmp_path).stdout)
    assert cli.run("render", "reel1.yaml", "--out", "cut1", cwd=tmp_path).returncode == 0
    assert (tmp_path / "cut1" / "reel1.wav").exists()
    assert "0 to make" in cli.run("render", "reel1.yaml", "--dry-run", cwd=tmp_path).stdout


def test_paths_start_at_the_sheet_and_exports_follow_the_caller(cli, tmp_path, hit_file):
    (tmp_path / "a.json").write_text(json.dumps(sheet_of({"at_seconds": 1, "audio_path": "hit.wav"})))
    elsewhere = Cli(cli.home, HITPOINT_EXPORTS=str(tmp_path / "drop"))
    job = json.loads(elsewhere.run("render", tmp_path / "a.json", "--json").stdout)
    assert (list(job), job["state"]) == (["job_id", "state", "result"], "complete")
    assert re.fullmatch(
        r"\d{4}-\d\d-\d\d \d{6} Reel", str(Path(job["result"]["folder"]).relative_to(tmp_path / "drop"))
    )
    job = json.loads(cli.run("call", "render_cue_sheet", tmp_path / "a.json").stdout)
    assert Path(job["result"]["folder"]).parent == cli.home / "exports"


def test_faults_are_printed_with_their_lines(cli, tmp_path):
    lines = ["timeline: {fps: 24, duration_seconds: 5}", "cues:", "- at_frame: 1", "  stile: x", "- direction: thud"]
    (tmp_path / "bad.yaml").write_text("\n".join(lines))
    done = cli.run("render", "bad.yaml", "--out", "out", cwd=tmp_path)
    assert (done.returncode, done.stdout, (tmp_path / "out").exists()) == (1, "", False)
    assert (
        "bad.yaml:4: invalid_request at /cues/0/stile: Unknown key 'stile'.\n    Did you mean `style`?" in done.stderr
    )
    assert "bad.yaml:5: invalid_request at /cues/1: No position." in done.stderr


@pytest.mark.slow
def test_call_s_exit_statuses(cli, tmp_path, hit_file):
    cue = {"at_seconds": 1, "audio_path": hit_file}
    assert cli.call("render_cue_sheet", sheet_of(cue, dry_run=True))["job_id"] == ""
    error = cli.call("render_cue_sheet", sheet_of(cue, cue | {"at_seconds": -1}), exits=1)["error"]
    assert (list(error), error["field"]) == (["code", "message", "field", "hint"], "/cues/1/at_seconds")
    assert "render_cue_sheet" in cli.call("render_cuesheet", exits=1)["error"]["hint"]
    assert cli.call("get_job", {"job_id": "x"}, exits=2)["error"]["code"] == "not_found"
    assert (
        cli.call("render_cue_sheet", sheet_of(cue), "--out", hit_file, exits=2)["error"]["code"]
        == "exports_unavailable"
    )
    assert Cli(hit_file).call("studio_status", exits=3)["error"]["code"] == "app_not_running"
    assert json.loads(cli.run("call").stdout)["error"]["code"] == "invalid_request"
    Path(hit_file).write_bytes(Path(hit_file).read_bytes()[:-4] + b"\xff" * 4)
    job = cli.call("render_cue_sheet", sheet_of(cue), exits=5)
    assert (job["state"], job["error"]["field"]) == ("failed", "/cues/0/audio_path")


def test_a_long_result_lists_the_cues_to_check_first(cli, hit_file):
    cues = [{"at_frame": 29 - n, "audio_path": hit_file, "offset_ms": 50} for n in range(30)]
    result = cli.call("render_cue_sheet", sheet_of(*cues))["result"]
    assert [cue["id"] for cue in result["cues"][:3]] == ["C029", "C030", "C001"]
    assert (len(result["cues"]), list(result["other_cue_sources"])) == (25, [f"C0{n}" for n in range(24, 29)])
    listed = json.loads(Path(result["files"]["report_json"]).read_bytes())["cues"]
    assert (len(listed), listed[0]) == (30, result["cues"][2])


def test_an_idempotency_key_returns_the_first_job(cli, hit_file):
    sheet = sheet_of({"at_seconds": 1, "audio_path": hit_file}, idempotency_key="sent-twice")
    assert cli.call("render_cue_sheet", sheet) == cli.call("render_cue_sheet", sheet | {"wait_s": 1})
    assert cli.call("render_cue_sheet", sheet | {"name": "x"}, exits=2)["error"]["code"] == "idempotency_conflict"


@pytest.mark.slow
def test_ctrl_c_stops_the_job_and_leaves_no_folder(cli, prefect_api, tmp_path, hit_file):
    sheet = sheet_of({"at_seconds": 1, "audio_path": hit_file}, name="Ctrl-C", output={"format": "FLAC"})
    sheet["timeline"] |= {"duration_seconds": 10800, "sample_rate": 192000}
    (tmp_path / "long.json").write_text(json.dumps(sheet))
    process = cli.start("render", tmp_path / "long.json", "--out", tmp_path / "out")
    assert "Writing the track...\n" in iter(process.stderr.readline, "")
    process.send_signal(signal.SIGINT)
    assert (process.wait(30), sorted(path.name for path in tmp_path.iterdir())) == (5, ["hit.wav", "long.json"])
    (run,) = prefect_api.find("flow_runs", flow_runs={"name": {"any_": ["Ctrl-C"]}})
    assert run["state_name"] == "Cancelled"

    assert cli.call("render_cue_sheet", sheet, "--timeout", "0.1", exits=4)["error"]["code"] == "wait_timed_out"
    (job_id,) = cli.call("studio_status")["jobs"]
    time.sleep(0.1)
    assert cli.call("cancel_job", {"job_id": job_id})["state"] == "stopped"
    assert cli.call("cancel_job", {"job_id": job_id}, exits=2)["error"]["code"] == "not_running"


@pytest.fixture
def delivery(cli, tmp_path, hit_file):
    cli.call("render_cue_sheet", sheet_of({"at_seconds": 1, "audio_path": hit_file}), "--out", tmp_path / "out")
    return tmp_path / "out"


def test_provenance_verifies_here_and_with_the_key_elsewhere(cli, delivery, tmp_path):
    verdict = json.loads(cli.run("verify", delivery, "--json").stdout)
    assert (verdict["ok"], len(verdict["files"])) == (True, 2)
    record = (delivery / "Reel.wav.provenance.json").read_text()
    assert json.loads(record)["cues"][0]["source"]["name"] == "hit.wav"
    assert str(tmp_path) not in record
    stranger = Cli(tmp_path / "other")
    assert stranger.run("verify", delivery / "Reel.wav").returncode == 2
    signer = verdict["files"][0]["signer"]
    assert stranger.run("verify", delivery / "Reel.wav.provenance.json", "--signer", signer).returncode == 0


def test_provenance_catches_each_kind_of_change(cli, delivery):
    audio, record = delivery / "Reel.wav", delivery / "Reel.wav.provenance.json"
    for path, changed, cause in [
        (audio, audio.read_bytes()[:-1] + b"\1", "not the file that was signed"),
        (audio, audio.read_bytes()[:-1], "not the file that was signed"),
        (audio, audio.read_bytes() + b"\0", "not the file that was signed"),
        (record, record.read_bytes().replace(b'"hit.wav"', b'"own.wav"'), "changed after it was signed"),
        (record, b"[]", "not a provenance record"),
    ]:
        kept = shutil.copy(path, delivery / "kept")
        path.write_bytes(changed)
        done = cli.run("verify", delivery)
        assert (done.returncode, done.stdout.startswith("1 of 2")) == (2, True)
        assert cause in done.stderr
        shutil.move(kept, path)
