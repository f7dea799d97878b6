import json
from pathlib import Path

import pytest

from cut_files import write_edl
from movies import shot, write_movie
from recut import Use
from releases.checkout import Checkout
from support import burst, save, sheet_of

pytestmark = pytest.mark.slow
SHOTS = [Use(f"Shot {n}", 1000 * n, 48) for n in range(3)]
SHEET = """\
timeline: {fps: 24, start_timecode: 01:00:00:00, duration_seconds: 6}
cues:
  - {id: D, at_timecode: 01:00:01:00, audio_path: hit.wav}
  - {id: M, at_timecode: 01:00:03:00, audio_path: hit.wav}
  - {id: T, at_timecode: 01:00:05:00, audio_path: hit.wav, gain_db: 12}
"""


@pytest.fixture
def sheet(tmp_path):
    """Cut `b` loses the loud cue, and `c` then moves the second. The name is new to the home that all tests share."""
    save(tmp_path / "hit.wav", burst())
    for name, uses in {"a": SHOTS, "b": SHOTS[:2], "c": [SHOTS[0], Use("New", 0, 5), SHOTS[1]]}.items():
        write_edl(tmp_path / f"{name}.edl", uses)
    (path := tmp_path / f"{tmp_path.name}.yaml").write_text(SHEET)
    return path


@pytest.fixture
def run(cli, tmp_path):
    def run(*arguments):
        done = cli.run(*arguments, "--json", cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        job = json.loads(done.stdout)
        return job.get("render", job).get("result")

    return run


def first_clip(result):
    return Path(result["cues"][0]["clip"]["path"]).read_bytes()


def test_a_conform_keeps_the_gain_of_the_last_delivery_through_renamed_sheets(cli, run, sheet, tmp_path):
    first = run("render", sheet)
    assert first["track"]["gain_db"] < -2
    second = run("conform", sheet, "--old", "a.edl", "--new", "b.edl", "--render")
    assert (first_clip(second), second["changes"]) == (first_clip(first), None)
    flags = "--old", "b.edl", "--new", "c.edl", "--render", "--changes"
    printed = cli.run("conform", sheet.with_suffix(".b.yaml"), *flags, cwd=tmp_path).stdout
    assert "1 moved, 1 unchanged; the gain is kept" in printed
    assert run("render", sheet.with_suffix(".c.yaml"), "--changes")["changes"]["unchanged"] == ["D", "M"]
    assert run("render", sheet.with_suffix(".c.yaml"))["track"]["gain_db"] == 0


def test_with_no_delivery_a_conform_keeps_the_gain_that_the_old_sheet_would_have_had(cli, run, sheet, tmp_path):
    flags = "--old", "a.edl", "--new", "b.edl", "--render"
    for earlier in (["--changes"], ["--since", "none"]):
        assert cli.run("conform", sheet, *flags, *earlier, cwd=tmp_path).returncode
    assert not sheet.with_suffix(".b.yaml").exists()
    assert first_clip(run("conform", sheet, *flags)) == first_clip(run("render", sheet))


def test_a_conformed_sheet_loses_its_since_and_says_so(run, sheet):
    sheet.write_text(f"since: sent\n{SHEET}")
    result = run("conform", sheet, "--old", "a.edl", "--new", "b.edl")
    assert "since" not in Path(result["files"]["sheet"]).read_text()
    assert "since_dropped" in [warning["code"] for warning in result["warnings"]]


def test_a_stored_reel_keeps_its_gain_through_a_conform(run, sheet):
    run("reel", "create", sheet.stem, sheet, "--cut", "a.edl")
    assert run("reel", "conform", sheet.stem, "--new", "b.edl", "--render")["track"]["gain_db"] < -2
    run("reel", "conform", sheet.stem, "--new", "c.edl")
    changes = run("reel", "render", sheet.stem, "--changes")["changes"]
    assert (changes["moved"], changes["unchanged"]) == (["M"], ["D"])


def test_a_stored_reel_gets_a_reference_movie_for_one_delivery(cli, run, sheet, tmp_path):
    reel = sheet.stem
    sheet.write_text(f"markers: [reaper]\nkeep_gain: true\n{SHEET}")
    write_movie(tmp_path / "b.mov", [*shot(0, 48), *shot(1, 48)], timecode="01:00:00:00")
    assert "Give `--keep-gain`" in cli.run("reel", "create", reel, sheet, "--cut", "a.edl", cwd=tmp_path).stderr
    assert "  hit.wav" in cli.run("reel", "show", reel).stdout
    with_picture = ("reel", "conform", reel, "--new", "b.edl", "--new-picture", "b.mov", "--movie")
    assert "Add `--render`" in cli.run(*with_picture, cwd=tmp_path).stderr
    for files in (run(*with_picture, "--render")["files"], run("reel", "render", reel, "--movie")["files"]):
        assert Path(files["movie"]).is_file()
        assert Path(files["reaper"]).is_file()
    assert not run("reel", "render", reel)["files"].get("movie")
    by_list = cli.run("reel", "conform", reel, "--new", "c.edl", "--render", "--movie", cwd=tmp_path)
    assert by_list.returncode == 0
    assert "no reference movie" in by_list.stderr


@pytest.mark.parametrize("flags", [(), ("--changes",), ("--since", "sent")])
def test_a_show_keeps_its_gain_through_a_conform(run, sheet, tmp_path, flags):
    (tmp_path / "show.json").write_text(json.dumps({"reels": [{"path": sheet.name, "old_cut": "a.edl"}]}))
    first = run("render", "show.json", "--out", "sent")["reels"][0]["result"]
    second = run("conform", "show.json", "--new", "b.edl", "--render", *flags)["reels"][0]["result"]
    if flags:
        assert (second["changes"]["unchanged"], second["changes"]["removed"]) == (["D", "M"], ["T"])
    else:
        assert first_clip(second) == first_clip(first)


def test_an_agent_keeps_the_gain_and_delivers_changes(agent, tmp_path):
    cues = [{"id": "D", "at_frame": 24, "direction": "wood knock"}, {"id": "T", "at_frame": 96, "same_as": "D"}]
    loud = sheet_of(cues[0], cues[1] | {"gain_db": 12}, name=tmp_path.name)
    quiet = sheet_of(*cues, name=tmp_path.name)
    first = agent.result("render_cue_sheet", loud)
    assert first_clip(agent.result("render_cue_sheet", quiet | {"keep_gain": True})) == first_clip(first)
    changes = agent.result("render_cue_sheet", quiet | {"since": first["folder"]})["changes"]
    assert (changes["unchanged"], changes["changed"]) == (["D"], ["T"])


def test_a_delivery_of_the_first_release_gives_its_gain_and_no_clip_is_unchanged(run, sheet, tmp_path):
    (tmp_path / "release").mkdir()
    with Checkout("84703b6", tmp_path / "release").command(tmp_path / "old home") as released:
        assert released.run("render", sheet, "--out", tmp_path / "sent").returncode == 0
    sheet.write_text(SHEET.rpartition("  - ")[0])
    result = run("render", sheet, "--since", "sent")
    changes = result["changes"]
    assert (changes["changed"], changes["removed"], changes["unchanged"]) == (["D", "M"], ["T"], [])
    assert result["track"]["gain_db"] == json.loads((tmp_path / "sent/result.json").read_text())["track"]["gain_db"] < 0
