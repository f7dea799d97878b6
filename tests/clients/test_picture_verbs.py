import csv
import difflib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pycmx
import pytest

from cut_files import Overlay, write_fcp7
from hitpoint.clients.sheet_text import changed_text
from hitpoint.schema.sheet_file import read_sheet
from recut import Use
from support import ROOT, read

CUTS = ("--old", "trailer-cut1.edl", "--new", "trailer-cut2.edl")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "examples", tmp_path / "examples")


def test_the_example_follows_its_new_cut_and_back(cli, folder, prefect_api):
    original = (folder / "trailer.yaml").read_text()
    job = json.loads(cli.run("conform", "trailer.yaml", *CUTS, "--json", cwd=folder).stdout)["result"]
    cues = {cue["id"]: (cue["status"], cue["new_timecode"]) for cue in job["cues"]}
    assert [cues[name] for name in ("A1", "A2", "B2", "B3", "C2", "C3")] == [
        ("unchanged", "01:00:02:00"),
        ("moved", "01:00:07:20"),
        ("moved", "01:00:37:15"),
        ("removed", None),
        ("moved", "01:01:01:20"),
        ("moved", "01:01:00:22"),
    ]
    assert (cues["C6"][0], [shot["name"] for shot in job["new_shots"]]) == ("review", ["Engineer runs"])
    new = folder / "trailer.trailer-cut2.yaml"
    assert (job["files"]["sheet"], (folder / "trailer.yaml").read_text()) == (str(new), original)
    changed = [line for line in difflib.ndiff(original.splitlines(), new.read_text().splitlines()) if line[0] in "+-"]
    assert all("_timecode" in line for line in changed)

    with Path(job["files"]["report_csv"]).open(encoding="utf-8-sig") as file:
        assert [row["status"] for row in csv.DictReader(file)] == [cue["status"] for cue in job["cues"]]
    with Path(job["files"]["change_edl"]).open() as file:
        second = list(pycmx.parse_cmx3600(file).events)[1].edits[0]
    assert (second.source_in, second.record_in, second.source_out) == ("01:00:06:18", "01:00:06:00", "01:00:40:12")
    (artifact,) = prefect_api.find("artifacts", flow_runs={"id": {"any_": [job["flow_run_id"]]}})
    assert len(json.loads(artifact["data"])) == 28

    back = cli.run("conform", new.name, "--old", CUTS[3], "--new", CUTS[1], "-o", "back.yaml", cwd=folder)
    assert (back.returncode, (folder / "back.yaml").read_text()) == (0, original)


def test_render_delivers_the_same_sound_in_its_new_place(cli, folder, hit_file):
    timeline = "timeline: {fps: 23.976, start_timecode: 01:00:00:00, end_timecode: 01:01:30:00}"
    (folder / "own.yaml").write_text(f"{timeline}\ncues:\n- at_seconds: 8.6\n  audio_path: ../hit.wav # mine\n")
    done = cli.run("conform", "own.yaml", *CUTS, "--render", "--out", "cut 2", cwd=folder)
    assert "lost 18 frames at its head" in done.stdout
    assert np.abs(read(folder / "cut 2" / "own.wav")[:, 0]).argmax() == 412_800 - 18 * 2002
    assert read_sheet(folder / "cut 2" / "own.trailer-cut2.yaml").data["cues"][0]["audio_path"].endswith("/../hit.wav")


def test_faults_name_their_line_or_their_cut(cli, folder, http):
    (folder / "bad.yaml").write_text("timeline: {fps: 24, duration_seconds: 9}\ncues:\n- at_timecode: 00:00:00:24\n")
    assert (
        "bad.yaml:3: invalid_request at /sheet/cues/0/at_timecode"
        in cli.run("conform", "bad.yaml", *CUTS, cwd=folder).stderr
    )
    assert "not_found at /new_cut" in cli.run("conform", "trailer.yaml", *CUTS[:3], "gone.edl", cwd=folder).stderr
    cuts = {"old_cut": str(folder / CUTS[1]), "new_cut": str(folder / CUTS[3])}
    request = {"sheet": read_sheet(folder / "trailer.yaml").data, **cuts}
    for route, body in {"/conform": request, "/import": {"path": request["old_cut"]}}.items():
        assert "opens no path" in http.post(route, json=body).json()["error"]["message"]


def test_a_spreadsheet_is_imported_or_rendered_as_it_is(cli, tmp_path, hit_file):
    (tmp_path / "spots.csv").write_text("Name;Timecode;audio_path;Gain\nDoor;00:00:02:00;hit.wav;-1,5\n")
    assert cli.run("render", tmp_path / "spots.csv").returncode == 1
    cue = json.loads(cli.run("render", tmp_path / "spots.csv", "--fps", 25, "--json").stdout)["result"]["cues"][0]
    assert (cue["hit_timecode"], cue["gain_db"], cue["source"]["path"]) == ("00:00:02:00", -1.5, hit_file)
    (tmp_path / "spots.yaml").write_text(cli.run("import", tmp_path / "spots.csv", "--fps", 25).stdout)
    assert "00:00:02:00" in cli.run("render", tmp_path / "spots.yaml", "--dry-run").stdout


def test_a_marker_edl_is_rendered_as_it_is(cli, tmp_path):
    event = "001  001  V  C  01:00:02:00 01:00:02:01 01:00:02:00 01:00:02:01\n |C:ResolveColorBlue |M:Door |D:1\n"
    (tmp_path / "marks.edl").write_text(f"TITLE: Marks\nFCM: NON-DROP FRAME\n\n{event}")
    assert "01:00:02:00" in cli.run("render", tmp_path / "marks.edl", "--fps", 24, "--dry-run").stdout


def test_a_header_merges_and_windows_line_ends_are_kept(tmp_path):
    lines = [
        "# Reel 1",
        "---",
        "timeline: {fps: 24}",
        "",
        "cues:",
        "- &one {at_frame: 1} # first",
        "- {<<: *one, at_frame: 2}",
        "",
    ]
    (path := tmp_path / "a.yaml").write_bytes("\r\n".join(lines).encode())
    before = read_sheet(path).data
    text = changed_text(path, before, before | {"cues": [{"at_frame": 5, "enabled": False}, {"at_frame": 6}]}, path)
    assert text.split("\r\n")[:5] == lines[:5]
    path.write_bytes(text.encode())
    assert ("# first" in text, [cue["enabled"] for cue in read_sheet(path).data["cues"]]) == (True, ["false", "true"])


def test_times_shared_through_anchors_still_give_the_right_sheet(tmp_path, capsys):
    path = tmp_path / "a.yaml"
    path.write_text("timeline: {fps: 24}\ncues:\n- &one {at_frame: 1}\n- *one\n")
    before = read_sheet(path).data
    after = before | {"cues": [{"at_frame": 5}, {"at_frame": 6}]}
    path.write_text(changed_text(path, before, after, path))
    assert [cue["at_frame"] for cue in read_sheet(path).data["cues"]] == ["5", "6"]
    assert "could not be kept" in capsys.readouterr().err


def test_a_json_sheet_keeps_its_relative_paths_and_one_folder_gets_everything(cli, folder, hit_file):
    timeline = {"fps": 23.976, "start_timecode": "01:00:00:00", "end_timecode": "01:01:30:00"}
    cues = [{"at_timecode": "01:01:10:21", "audio_path": "../hit.wav"}, {"at_seconds": 9, "audio_path": hit_file}]
    (folder / "own.json").write_text(json.dumps({"timeline": timeline, "cues": cues}))
    job = json.loads(cli.run("conform", "own.json", *CUTS, "--render", "--json", cwd=folder).stdout)
    delivery = job["render"]["result"]
    assert delivery["folder"] == job["result"]["folder"]
    assert [cue["review"] for cue in delivery["cues"]] == [job["result"]["cues"][0]["reason"], None]
    with Path(delivery["files"]["report_csv"]).open(encoding="utf-8-sig") as file:
        assert [bool(row["review"]) for row in csv.DictReader(file)] == [True, False]
    cli.run("conform", "own.json", *CUTS, "-o", "next/own.json", cwd=folder)
    for name, path in (("own.trailer-cut2.json", "../hit.wav"), ("next/own.json", "../../hit.wav")):
        assert [cue["audio_path"] for cue in json.loads((folder / name).read_text())["cues"]] == [path, hit_file]


@pytest.mark.slow
def test_a_reel_keeps_its_ignored_tracks_its_reviews_and_its_lost_cues(cli, tmp_path):
    a, b, c, d = (Use(name, 500, 96) for name in "abcd")
    edits = [[a, b, c, d], [replace(a, frames=48), b, c, d], [b, d, d]]
    for number, uses in enumerate(edits):
        write_fcp7(tmp_path / f"{number}.xml", uses, [Overlay("Pip", 110, 20)])
    timeline = {"fps": 24, "start_timecode": "01:00:00:00", "duration_frames": 384}
    cues = [{"id": name, "at_frame": at, "direction": "a thud"} for name, at in (("B", 120), ("C", 200), ("D", 300))]
    (tmp_path / "s.json").write_text(json.dumps({"timeline": timeline, "cues": cues}))

    def run(*words):
        return json.loads(cli.run(*words, "--json", cwd=tmp_path).stdout)

    def reviewed():
        return cli.run("reel", "verify", "Tracks", "no cue needs review").stdout

    assert len(run("import", "0.xml", "--points", "cuts", "--ignore-tracks", "V2")["sheet"]["cues"]) == 4
    run("reel", "create", "Tracks", "s.json", "--cut", "0.xml")
    first = run("reel", "conform", "Tracks", "--new", "1.xml", "--ignore-tracks", "V2")["result"]
    second = run("reel", "conform", "Tracks", "--new", "2.xml")["result"]
    statuses = [[cue["status"] for cue in result["cues"]] for result in (first, second)]
    assert statuses == [["moved"] * 3, ["moved", "removed", "review"]]
    (tmp_path / "ops.json").write_text('{"ops": [{"type": "time.insert", "at_frame": 0, "frames": 12}]}')
    run("reel", "edit", "Tracks", "ops.json")
    assert "left for review: D." in reviewed()
    run("reel", "accept", "Tracks", "D")
    assert "review: none. Lost with their picture, and switched off: C." in reviewed()
