"""`spot_picture`, from a real movie to a sheet that renders and conforms."""

import json
from pathlib import Path

import numpy as np
import pytest

from hitpoint.flows.spotting import spot_picture
from hitpoint.picture.fingerprint_store import fingerprint_of
from hitpoint.reels.rendering import plan_cue_sheet
from hitpoint.schema import limits
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.sheet_file import read_sheet
from hitpoint.sheets.importing import import_cues
from hitpoint.sheets.spotting import order_spotting, spot
from movies import SOUND_RATE, ffmpeg, shot, write_movie
from support import save

SIZE = (96, 54)
CLICK = 70_123


def click(samples, *at):
    sound = np.zeros(samples)
    for sample in at:
        sound[sample : sample + 2400] = 0.5 * np.cos(np.arange(2400) / 5) * np.exp(-np.arange(2400) / 500)
    return sound


def three_shots(path, **options):
    pictures = np.concatenate([shot(seed, 16, SIZE, 0.5) for seed in range(3)])
    return write_movie(path, pictures, **{"sound": click(2 * SOUND_RATE, 9000, CLICK)} | options)


def spotted(path, **request):
    return spot(order_spotting({"path": str(path), **request}), fingerprint_of(path))


def times(result):
    return [cue["at_timecode"] for cue in result.sheet["cues"]]


def refusal(path, **request):
    with pytest.raises(HitpointError) as raised:
        spotted(path, **request)
    return raised.value


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    return three_shots(tmp_path_factory.mktemp("movies") / "cut 3.mov", timecode="01:00:00:00")


def test_a_leader_and_its_pop_get_no_cues_unless_the_start_is_set(tmp_path):
    path = three_shots(tmp_path / "reel.mov", fps="29.97df", timecode="23:59:59;10")
    result = spotted(path)
    assert (result.sheet["timeline"]["start_timecode"], times(result)) == (
        "00:00:00;00",
        ["00:00:00;00", "00:00:00;12"],
    )
    assert any("leader" in note for note in result.notes)
    (hit,) = spotted(path, points="hits").points
    assert (hit.timecode, hit.offset_ms) == ("00:00:00;23", pytest.approx(CLICK / 48 - 43 * 1001 / 30, abs=1))
    assert times(spotted(path, start_timecode="23:59:59;10")) == ["23:59:59;10", "23:59:59;26", "00:00:00;12"]


def test_a_movie_with_no_timecode_starts_where_it_is_said_to(tmp_path):
    path = three_shots(tmp_path / "reel.mp4", fps="29.97")
    assert any("names no start" in note for note in spotted(path).notes)
    result = spotted(path, start_timecode="09:59:59;14", fps="29.97df")
    assert (result.sheet["timeline"]["start_timecode"], times(result)) == (
        "09:59:59;14",
        ["10:00:00;00", "10:00:00;16"],
    )


def test_a_movie_with_no_cut_has_a_cue_on_its_first_frame_and_no_hits(tmp_path):
    path = write_movie(tmp_path / "take.mov", shot(1, 12, SIZE, 0))
    result = spotted(path)
    assert times(result) == ["00:00:00:00"]
    assert any("No cut was found" in note for note in result.notes)
    assert "no transient, flash or sudden motion" in refusal(path, points="hits").message


def test_what_cannot_be_spotted_is_refused_with_its_cause(movie, tmp_path):
    guide = Path(save(tmp_path / "guide.wav", click(SOUND_RATE, 9000)))
    (tmp_path / "list.csv").write_text("TC,Name\n01:00:00:00,Door\n")
    (tmp_path / "short.mov").write_bytes(movie.read_bytes()[:9000])
    for path, request, field, words in [
        (guide, {"fps": "24"}, "/points", "has no picture"),
        (guide, {"points": "hits"}, "/fps", "no frame rate"),
        (movie, {"fps": "25"}, "/fps", "at 24 fps, not 25"),
        (movie, {"start_timecode": "02:00:00:00"}, "/start_timecode", "runs from 01:00:00:00 to 01:00:02:00"),
        (movie, {"start_timecode": "01:00:00:30"}, "/start_timecode", "does not exist"),
        (tmp_path / "list.csv", {}, "/path", "neither a movie"),
        (tmp_path / "short.mov", {}, "/path", "cut short"),
        (tmp_path / "gone.mov", {}, "/path", "Cannot read"),
    ]:
        error = refusal(path, **request)
        assert (error.field, words in error.message, path.name in error.message) == (field, True, True), error.message
    with pytest.raises(HitpointError) as raised:
        import_cues({"path": str(movie)})
    assert "`spot_picture`" in raised.value.hint


@pytest.mark.slow
def test_a_guide_that_is_stamped_between_frames_keeps_its_hits_on_the_clock(tmp_path):
    plain = save(tmp_path / "plain.wav", click(2 * SOUND_RATE, CLICK))
    stamp = 3600 * SOUND_RATE + 700
    ffmpeg("-i", plain, "-write_bext", 1, "-metadata", f"time_reference={stamp}", tmp_path / "guide.wav")
    sheet = spotted(tmp_path / "guide.wav", points="hits", fps="25").sheet
    assert "picture" not in sheet
    assert sheet["timeline"]["start_timecode"] == "01:00:00:00"
    assert plan_cue_sheet(sheet).cues[0].target_sample == pytest.approx(CLICK + 700, abs=48)


@pytest.mark.slow
def test_many_cuts_share_sounds_and_too_many_are_named(tmp_path):
    stills = np.concatenate([shot(seed, 1, SIZE) for seed in range(7)])
    path = write_movie(tmp_path / "montage.mov", stills[np.repeat(np.arange(520) % 7, 4)])
    result = spotted(path)
    assert len(result.sheet["cues"]) == 520
    assert any("set `most` to 500" in note for note in result.notes)
    sheet = spotted(path, most=limits.CUES).sheet
    assert sum("same_as" not in cue for cue in sheet["cues"]) == limits.NEW_SOUNDS
    assert len(plan_cue_sheet(sheet).cues) == limits.CUES


@pytest.mark.slow
def test_the_command_writes_a_sheet_that_renders_beside_its_movie(cli, movie):
    out = movie.parent / "sheets" / "reel.yaml"
    assert cli.run("import", movie, "-o", out, "--style", "sub-minimal.dry-punch").returncode == 0
    assert "picture: ../cut 3.mov" in out.read_text()
    assert [cue["name"] for cue in read_sheet(out).data["cues"]] == ["First shot", "Cut 1", "Cut 2"]
    rendered = json.loads(cli.run("render", out, "--json").stdout)["result"]
    assert [cue["target_sample"] for cue in rendered["cues"]] == [0, 32_000, 64_000]
    assert "Cuts of cut 3" in cli.run("jobs").stdout

    done = cli.run("import", movie, "--points", "hits", "--most", 1)
    assert "suggestions" in done.stderr
    assert done.stdout.count("Hit 1: transient") == done.stdout.count("id:") == 1
    assert cli.run("import", movie, "--ignore-tracks", "V2").returncode == 1


@pytest.mark.slow
def test_the_sheet_follows_a_new_cut_of_its_movie(flows, movie, tmp_path):
    sheet = spot_picture({"path": str(movie)}).sheet
    pictures = np.concatenate([shot(seed, 16, SIZE, 0.5) for seed in (0, 9, 1, 2)])
    new = write_movie(tmp_path / "cut 4.mov", pictures, timecode="01:00:00:00")
    plan = flows.plan_conform({"sheet": sheet, "old_cut": str(movie), "new_cut": str(new)})
    assert [cue.new_timecode for cue in plan.cues] == ["01:00:00:00", "01:00:01:08", "01:00:02:00"]


@pytest.mark.slow
def test_an_agent_spots_over_mcp_and_learns_no_path_of_the_home(agent, cli, movie, tmp_path):
    assert "spot_picture" in agent.refused("import_cues", {"path": str(movie)})["hint"]
    assert agent.call("tool_search", {"query": "cuts of a movie", "limit": 1})["tools"][0]["name"] == "spot_picture"
    result = agent.result("spot_picture", {"path": str(movie), "points": "hits"})
    assert sorted(point["rank"] for point in result["points"]) == [1, 2]
    assert result["sheet"]["picture"] == str(movie)
    plan = agent.result("render_cue_sheet", result["sheet"] | {"dry_run": True})
    assert [cue["target_sample"] for cue in plan["cues"]] == pytest.approx([9000, CLICK], abs=48)

    (tmp_path / "short.mov").write_bytes(movie.read_bytes()[:9000])
    error = agent.refused("spot_picture", {"path": str(tmp_path / "short.mov")})
    assert "cut short" in error["message"]
    assert str(cli.home) not in json.dumps([result, error], ensure_ascii=False)
