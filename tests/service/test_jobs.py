import json
import time

from agents import refusal
from support import burst, endless_sheet, save, sheet_of

KNOCK = {"direction": "a wooden knock", "length_s": 1, "variations": 1}


def at_stage(agent, job, stage, done=0):
    while (job["progress"]["stage"], job["progress"]["done"] >= done) != (stage, True):
        job = agent.call("wait_for_job", {"job_id": job["job_id"], "wait_s": 0.05})
    return job


def test_a_cancelled_job_keeps_its_takes_and_is_cancelled_in_prefect(agent, prefect_api, cli):
    cues = [{"at_seconds": 1, "direction": "a knock", "length_s": 1, "id": f"Cancel {n}"} for n in range(60)]
    job = agent.call("render_cue_sheet", sheet_of(*cues, wait_s=0, destination="Never"))
    job = at_stage(agent, job, "Making sounds", done=4)
    stopped = agent.call("cancel_job", {"job_id": job["job_id"]})
    assert (stopped["state"], stopped["result"], 2 <= len(stopped["partial"]) < 60) == ("stopped", None, True)
    assert agent.call("get_take", {"take_id": stopped["partial"][0]["take_id"]})["direction"] == "a knock"
    assert agent.refused("cancel_job", {"job_id": job["job_id"]})["code"] == "not_running"
    assert cli.run("jobs", "wait", job["job_id"]).returncode == 5
    assert prefect_api.run(job["flow_run_id"])["state_name"] == "Cancelled"
    assert stopped["partial"][0]["cue"].startswith("Cancel ")
    assert "JobStopped" not in (cli.home / "service" / "service.log").read_text()
    assert not (cli.home / "exports" / "Never").exists()


def test_jobs_wait_their_turn_until_the_queue_is_full(agent, http, cli, hit_file):
    sheet = endless_sheet(audio_path=hit_file) | {"wait_s": 0, "destination": "Queue"}
    endless = agent.call("render_cue_sheet", sheet)["job_id"]
    waiting = [http.post("/generate", json=KNOCK | {"destination": "QUEUE/Knocks"}).json() for _ in range(31)]
    assert {job["progress"]["stage"] for job in waiting} == {"Waiting for an earlier job on the folder 'Knocks'"}
    assert "waiting for an earlier job on the folder" in cli.run("jobs").stdout
    assert refusal(http.post("/generate", json=KNOCK)) == (429, "busy")
    assert agent.refused("generate_impact", KNOCK)["retry_after_s"] == 30
    assert cli.run("jobs", "wait", endless, "--timeout", 0).returncode == 4
    for job in waiting[1:]:
        assert http.post(f"/jobs/{job['job_id']}/cancel").json()["state"] == "stopped"
    assert cli.run("jobs", "cancel", endless).returncode == 0
    assert json.loads(cli.run("jobs", "wait", waiting[0]["job_id"], "--json").stdout)["state"] == "complete"
    assert f"{endless}  {time.strftime('%Y')}" in cli.run("jobs", "list", "--limit", 32).stdout


def test_a_key_returns_its_job_and_conflicts_with_other_arguments(agent, http, configure):
    asked = KNOCK | {"idempotency_key": "once"}
    first = agent.call("generate_impact", asked)
    configure(min_free_gb=10**6)
    assert agent.call("generate_impact", asked | {"wait_s": 1}) == first
    assert http.post("/generate", json=asked).json() == first
    assert refusal(http.post("/generate", json=asked | {"length_s": 2})) == (409, "idempotency_conflict")


def test_a_render_that_waited_its_turn_sees_the_reel_as_it_is_then(agent, hit_file):
    agent.call(
        "create_reel", {"reel": "Queued", "sheet": sheet_of({"id": "A", "at_seconds": 1, "audio_path": hit_file})}
    )
    in_one_folder = {"wait_s": 0, "destination": "Queued"}
    endless = agent.call("render_cue_sheet", endless_sheet(audio_path=hit_file) | in_one_folder)["job_id"]
    waiting = agent.call("render_cue_sheet", {"reel": "Queued"} | in_one_folder)["job_id"]
    move = {"type": "cue.set", "cue": "A", "patch": {"at_seconds": 2}}
    agent.call("apply_ops", {"reel": "Queued", "ops": [move], "label": "Later", "reason": "The cut changed."})
    agent.call("cancel_job", {"job_id": endless})
    assert agent.call("wait_for_job", {"job_id": waiting})["result"]["cues"][0]["hit_seconds"] == 2


def test_a_render_that_waited_its_turn_checks_its_files_again(agent, cli, hit_file, tmp_path):
    folder = {"destination": "Checked again"}
    endless = agent.call("render_cue_sheet", endless_sheet(audio_path=hit_file) | folder | {"wait_s": 0})["job_id"]
    sound = save(tmp_path / "replaced.wav", burst(seconds=2))
    sheet = tmp_path / "waits.json"
    sheet.write_text(json.dumps(sheet_of({"at_seconds": 3, "audio_path": sound, "sync_at_s": 1.5}) | folder))
    assert cli.run("call", "render_cue_sheet", sheet, "--timeout", 0).returncode == 4
    waiting = json.loads(cli.run("jobs", "--json").stdout)["jobs"][0]
    assert waiting["waiting"]
    save(tmp_path / "replaced.wav", burst(seconds=1))
    agent.call("cancel_job", {"job_id": endless})
    error = json.loads(cli.run("jobs", "wait", waiting["job_id"], "--json").stdout)["error"]
    assert (error["code"], error["field"]) == ("invalid_request", "/cues/0/sync_at_s")
