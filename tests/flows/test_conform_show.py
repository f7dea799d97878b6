import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pycmx
import pytest
import yaml
from rebalances import edl, entries, scene, sheet

from hitpoint.schema.sheet_file import read_sheet
from hitpoint.store.progress import MONITOR, Monitor
from movies import shot, write_movie
from support import read

pytestmark = pytest.mark.slow

A, B, C, D, E = (scene(name, 72) for name in "ABCDE")
OLD = [[A, B, C], [D, E]]
NEW = [[A], [B, C, D], [E]]
ONE = """\
# The first reel
timeline: {fps: 24, start_timecode: "01:00:00:00", duration_frames: 216}
defaults: {direction: a dry knock for a rebalance, length_s: 1, whoosh_s: 0, finish: {max_tail_s: 1}}
cues:
  - {name: stays, at_timecode: "01:00:00:10", same_as: door}  # The same door
  - {id: door, name: door, at_timecode: "01:00:03:10"}
  - {name: file, at_timecode: "01:00:06:10", audio_path: hit.wav, gain_db: -3}
"""
TWO = """\
name: Two
timeline: {fps: 24, start_timecode: "02:00:00:00", duration_frames: 144}
defaults: {direction: a small bell for a rebalance, seed: 3, length_s: 1, whoosh_s: 0, gain_db: -6}
cues:
  # Its own door
  - id: door
    name: other door
    at_timecode: "02:00:00:10"
  - name: last
    at_timecode: "02:00:03:10"
"""


@pytest.fixture
def film(tmp_path, hit_file):
    for folder, text in (("one", ONE), ("two", TWO)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "reel.yaml").write_text(text)
    shutil.move(hit_file, tmp_path / "one")
    for side, reels in (("old", OLD), ("new", NEW)):
        for hour, uses in enumerate(reels, 1):
            edl(tmp_path, f"{side}{hour}", uses, hour)
    reels = "- {path: one/reel.yaml, old_cut: old1.edl}\n- {path: two/reel.yaml, old_cut: old2.edl}\n"
    (tmp_path / "film.yaml").write_text(f"reels:\n{reels}")
    return tmp_path


def heard(show):
    """By each cue's name: its source, and two seconds of its reel's track."""
    found = {}
    for result in (reel["result"] for reel in show["reels"]):
        track = read(result["track"]["path"])
        found |= {
            c["name"]: (
                c["source"]["take_id"] or Path(c["source"]["path"]).resolve(),
                track[c["hit_sample"] - 9600 :][:96000],
            )
            for c in result["cues"]
        }
    return found


def test_a_show_file_is_rebalanced_rendered_with_the_same_samples_and_taken_back(cli, film, prefect_api):
    before = heard(json.loads(cli.run("render", "film.yaml", "--json", cwd=film).stdout)["result"])
    flags = [word for hour in (1, 2, 3) for word in ("--new", f"new{hour}.edl")]
    done = cli.run("conform", "film.yaml", *flags, "--render", "--json", cwd=film)
    assert done.returncode == 0, done.stdout
    job = json.loads(done.stdout)
    after = heard(job["render"]["result"])
    assert [reel["result"]["generated"] for reel in job["render"]["result"]["reels"]] == [0, 0, 0]
    assert after.keys() == before.keys()
    for name, (source, samples) in before.items():
        assert np.abs(samples).max() > 0.01
        assert (after[name][0], np.array_equal(after[name][1], samples)) == (source, True), name

    assert yaml.safe_load((film / "film.conformed.yaml").read_text())["reels"] == [
        {"path": "one/reel.new1.yaml", "old_cut": "new1.edl"},
        {"path": "two/reel.new2.yaml", "old_cut": "new2.edl"},
        {"path": "two/new3.yaml", "old_cut": "new3.edl"},
    ]
    one, two = ((film / name).read_text() for name in ("one/reel.new1.yaml", "two/reel.new2.yaml"))
    assert ("# The first reel" in one, "# Its own door" in two, "../one/hit.wav" in two) == (True, True, True)
    assert "gain_db: -3" in two
    assert yaml.safe_load((film / "two" / "new3.yaml").read_text())["defaults"]["seed"] == 3
    files = job["result"]["reels"][1]["files"]
    with Path(files["change_edl"]).open() as file:
        edits = [event.edits[0] for event in pycmx.parse_cmx3600(file).events]
    assert [(edit.source, edit.clip_name, edit.source_in, edit.record_in, edit.record_out) for edit in edits] == [
        ("REEL1", "reel (old1)", "01:00:03:00", "02:00:00:00", "02:00:06:00"),
        ("REEL2", "Two (old2)", "02:00:00:00", "02:00:06:00", "02:00:09:00"),
    ]
    with Path(files["report_csv"]).open(encoding="utf-8-sig") as file:
        rows = [(row["id"], row["old_id"], row["from_reel"], row["to_reel"]) for row in csv.DictReader(file)]
    assert rows[1:] == [
        ("door-2", "door", "reel", "Two"),
        ("C003", "C003", "reel", "Two"),
        ("C002", "C002", "Two", "new3"),
    ]
    (artifact,) = prefect_api.find("artifacts", flow_runs={"id": {"any_": [job["result"]["flow_run_id"]]}})
    assert len(json.loads(artifact["data"])) == 5

    back = cli.run("conform", "film.conformed.yaml", "--new", "old1.edl", "--new", "old2.edl", "--new", "-", cwd=film)
    assert "door-2 went to reel.new1, as door." in back.stdout
    cues = read_sheet(film / "one" / "reel.old1.yaml").data["cues"]
    assert [cue["at_timecode"] for cue in cues] == ["01:00:00:10", "01:00:03:10", "01:00:06:10"]
    assert len(read_sheet(film / "film.conformed 2.yaml").data["reels"]) == 2


def test_a_dry_run_writes_nothing_and_too_few_cuts_are_refused(cli, film):
    files = set(film.rglob("*"))
    done = cli.run("conform", "film.yaml", "--new", "new1.edl", "--new", "new2.edl", "--dry-run", cwd=film)
    assert (done.returncode, "door went to Two, as door-2." in done.stdout) == (0, True)
    assert "names 1 of 2" in cli.run("conform", "film.yaml", "--new", "new1.edl", cwd=film).stderr
    assert "No reel has a new cut" in cli.run("conform", "film.yaml", cwd=film).stderr
    assert set(film.rglob("*")) == files


def test_a_reel_with_no_cue_left_is_kept_in_the_show_and_not_rendered(cli, film):
    flags = ("--new", edl(film, "none", [scene("Logo"), scene("Title")]), "--new", edl(film, "all", [A, B, C, D, E], 2))
    done = cli.run("conform", "film.yaml", *flags, "--render", cwd=film)
    assert (done.returncode, "reel.none" in done.stdout.partition("With no cue")[2]) == (0, True), done.stdout
    assert read_sheet(film / "one" / "reel.none.yaml").data["cues"] == []
    done = cli.run("conform", "film.conformed.yaml", "--new", "old1.edl", "--new", "old2.edl", cwd=film)
    assert len(read_sheet(film / "one" / "reel.old1.yaml").data["cues"]) == 3, done.stderr


def test_one_sheet_is_cut_down_twice(cli, film):
    flags = ("--new", edl(film, "30", [A, scene("Card", 70)]), "--new", edl(film, "15", [C, scene("Card", 70)]))
    done = cli.run("conform", "one/reel.yaml", "--old", "old1.edl", *flags, "--cutdown", "--json", cwd=film)
    reels = json.loads(done.stdout)["result"]["reels"]
    assert [[cue["status"] for cue in reel["cues"]] for reel in reels] == [
        ["unchanged", "removed", "removed"],
        ["removed", "removed", "moved"],
    ]
    assert [Path(reel["files"]["sheet"]).name for reel in reels] == ["reel.30.yaml", "reel.15.yaml"]


def two_reels(folder):
    sheets = [sheet(f"R{n}", n, OLD[n - 1], {"id": "hit", "at": 80}) for n in (1, 2)]
    return entries(folder, [*sheets, None], [*OLD, None], NEW)


def test_python_and_http_callers_get_the_same_reels(flows, http, tmp_path):
    from hitpoint.flows.rebalance import conform_show

    def handed_over(path):
        name = Path(path).name
        return http.post(f"/audio?purpose=document&name={name}", content=Path(path).read_bytes()).json()["asset_id"]

    reels = two_reels(tmp_path)
    result = conform_show({"reels": reels}, tmp_path / "out")
    assert json.loads(Path(result.manifest).read_text()) == result.model_dump(mode="json")
    by_id = [
        {"sheet": reel.get("sheet")} | {f"{k}_id": handed_over(v) for k, v in reel.items() if "cut" in k}
        for reel in reels
    ]
    sent = http.finished("/conform-show", {"reels": by_id})["result"]
    assert [reel["sheet"] for reel in sent["reels"]] == [reel.sheet for reel in result.reels]
    assert http.post("/conform-show", json={"reels": reels}).json()["error"]["field"] == "/reels/0/new_cut"


def test_a_job_that_is_stopped_at_its_last_step_changes_no_reel_and_leaves_no_file(flows, tmp_path):
    from prefect.exceptions import CancelledRun

    from hitpoint.flows.rebalance import conform_show

    one, two, three = two_reels(tmp_path)
    for entry in (one, two):
        entry["reel"] = entry["sheet"]["name"]
        flows.create_reel({"reel": entry["reel"], "sheet": entry.pop("sheet")})
    monitor = Monitor(on_progress=lambda progress: progress.stage == "Writing the changes" and monitor.stop.set())
    token = MONITOR.set(monitor)
    try:
        with pytest.raises(CancelledRun):
            conform_show({"reels": [one, two, three]}, tmp_path / "out")
    finally:
        MONITOR.reset(token)
    assert [row.version for row in flows.list_reels().reels] == [1, 1]
    assert not (tmp_path / "out").exists()


def test_an_agent_rebalances_by_movies_and_gets_frames_to_review(agent, tmp_path):
    def filmed(name, hour, *seeds):
        pictures = np.concatenate([shot(seed, 48) for seed in seeds])
        return str(write_movie(tmp_path / f"{name}.mov", pictures, timecode=f"{hour:02}:00:00:00"))

    uses = [scene("any", 96)]
    reels = [
        {
            "sheet": sheet("R1", 1, uses, {"at": 60}, picture=filmed("o1", 1, 1, 2)),
            "new_cut": filmed("n1", 1, 1, 3, 4, 2),
        },
        {"sheet": sheet("R2", 2, uses, {"at": 10}, {"at": 60, "anchor": "fixed"}, picture=filmed("o2", 2, 3, 4))},
    ]
    one, _ = agent.result("conform_show", {"reels": reels})["reels"]
    assert [(cue["new_timecode"], cue["status"]) for cue in one["cues"]] == [
        ("01:00:06:12", "moved"),
        ("01:00:02:10", "moved"),
        ("01:00:04:12", "review"),
    ]
    assert Path(one["files"]["review_frames"][0]).stat().st_size > 5000


def test_the_frames_of_a_single_reel_have_no_reel_number(flows, tmp_path, monkeypatch):
    from hitpoint.flows.rebalance import conform_show

    labels = []

    def drawn(rows):
        labels.extend(panel.label for row in rows for panel in row)
        return b""

    def filmed(name, *seeds):
        pictures = np.concatenate([shot(seed, 48) for seed in seeds])
        return str(write_movie(tmp_path / f"{name}.mov", pictures, timecode="01:00:00:00"))

    monkeypatch.setattr("hitpoint.reels.review_frames.contact_sheet", drawn)
    spotted = sheet("R1", 1, [scene("any", 144)], {"at": 10}, {"at": 60}, {"at": 110}, picture=filmed("old", 1, 2, 3))
    conform_show({"reels": [{"sheet": spotted, "new_cut": filmed("new", 1, 4, 3)}]}, tmp_path / "out")
    assert labels[1] == "01:00:02:12 placed here"
