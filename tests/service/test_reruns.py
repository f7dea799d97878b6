"""Which files a job came from, and the rows of refused jobs."""

import json
from pathlib import Path

import pytest

from agents import refusal
from hitpoint.schema.runs import Origin, SourceFile
from hitpoint.service.handlers import Call
from hitpoint.service.reruns import arguments_again
from support import sheet_of

EXAMPLES = Path(__file__).parents[2] / "examples"
CUTS = ("--old", EXAMPLES / "trailer-cut1.edl", "--new", EXAMPLES / "trailer-cut2.edl")


def test_the_flags_outlast_a_change_of_the_file(tmp_path):
    path = tmp_path / "reel.cut2.json"
    path.write_text(json.dumps({"cues": [{"audio_path": "b.wav"}], "keep_gain": False, "idempotency_key": "k"}))
    file = SourceFile(path=str(path), overrides={"keep_gain": True}, movie=True)
    wanted = {"name": "reel", "cues": [{"audio_path": str(tmp_path / "b.wav")}], "keep_gain": True}
    assert arguments_again({"name": "reel", "cues": [], "since": "old"}, [file]) == wanted | {"markers": ["movie"]}


def test_an_agents_job_keeps_no_file():
    call = Call(agent="Spotter", origin=Origin(files=[SourceFile(path="sheet.yaml")]))
    assert call.kept()["origin"]["files"] == call.own_origin.files == []


@pytest.mark.slow
def test_each_verb_tells_of_its_file(cli, user, hit_file, tmp_path):
    sheet, show, spots = tmp_path / "one.json", tmp_path / "show.json", tmp_path / "spots.csv"

    def write(cue_id):
        sheet.write_text(json.dumps(sheet_of({"id": cue_id, "at_seconds": 1, "audio_path": hit_file})))
        spots.write_text(f"id,timecode,audio_path\n{cue_id},00:00:01:00,hit.wav\n")

    show.write_text(json.dumps({"reels": ["one.json"]}))
    for words in (
        ("render", spots, "--fps", 25),
        ("call", "render_cue_sheet", sheet),
        ("conform", sheet, *CUTS),
        ("conform", show, *CUTS),
    ):
        write("Old")
        first = json.loads(cli.run(*words, *(() if "call" in words else ["--json"])).stdout)["job_id"]
        write("New")
        result = user.finished("rerun_job", job_id=first)["result"]
        assert result.get("reels", [result])[0]["cues"][0]["id"] == "New", words
    show.write_text(json.dumps({"reels": ["one.json", "one.json"]}))
    assert "Its reels have changed" in user.post("/tools/rerun_job", json={"job_id": first}).text

    first = json.loads(cli.run("render", show, "--json").stdout)["job_id"]
    show.write_text(json.dumps({"reels": ["one.json"]}))
    assert len(user.finished("rerun_job", job_id=first)["result"]["reels"]) == 1


@pytest.mark.slow
def test_refusals_are_few_and_the_users_alone_and_spend_no_key(user, http):
    last = user.finished("verify_cache")["job_id"]

    def since():
        jobs = user.call("list_jobs", limit=30)["jobs"]
        return jobs[: [job["job_id"] for job in jobs].index(last)]

    twins = [{"id": "A", "name": name, "at_seconds": 1, "direction": "a knock", "length_s": 1} for name in "xy"]
    bad = sheet_of(*twins, idempotency_key="mended")
    assert refusal(http.post("/cue-sheets", json=bad | {"dry_run": True})) == (400, "invalid_request")
    assert since() == []
    for _ in range(3):
        assert refusal(http.post("/cue-sheets", json=bad)) == (400, "invalid_request")
    (row,) = since()
    assert row["trouble"].startswith("Cue A “y”: ") and row["trouble"].endswith("that of cue A “x”.")
    assert refusal(http.get(f"/jobs/{row['job_id']}")) == (404, "not_found")
    assert row["job_id"] not in http.get("/jobs").text
    for number in range(12):
        http.post("/cue-sheets", json=bad | {"name": f"Try {number}"})
    assert (len(since()), since()[0]["label"]) == (10, "Try 11")
    assert http.finished("/cue-sheets", bad | {"cues": twins[:1]})["state"] == "complete"
