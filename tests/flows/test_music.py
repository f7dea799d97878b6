"""`analyse_music` and `hitpoint music`, on files."""

import numpy as np
import pytest
import soundfile
import yaml
from scipy.signal import resample_poly

from agents import mcp_agent
from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from made_music import RATE, noise, piece, steady
from midi_files import meter, midi, note, tempo
from movies import ffmpeg, shot, write_movie

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cue(tmp_path_factory):
    path = tmp_path_factory.mktemp("music") / "cue.flac"
    audio = resample_poly(piece(6, "minor", steady(104.5, 25, 1.5), cents=-32), 44100, RATE)
    soundfile.write(path, np.outer(audio, [1, -1, 0, 0.2, 0.5, 0.5]), 44100)
    return path


@pytest.fixture
def score(tmp_path):
    chords = [(50, 62, 65, 69), (43, 62, 67, 70), (45, 61, 64, 69), (50, 62, 65, 69)] * 2
    notes = [event for bar, chord in enumerate(chords) for number in chord for event in note(1920 * bar, 1900, number)]
    drums = [event for beat in range(32) for event in note(480 * beat, 470, 42, channel=9)]
    changes = [(0, tempo(625_000)), (960, tempo(625_000)), (1920, tempo(500_000)), (3840, meter(2, 4))]
    (path := tmp_path / "a: score #2.mid").write_bytes(midi(changes, notes, drums))
    return path


def pasted(printed):
    sheet = yaml.safe_load(printed)
    sheet["timeline"]["duration_seconds"] = 30
    return sheet | {"cues": [{"at_bar": "9", "direction": "a thud"}]}


def test_the_printed_lines_make_a_sheet_that_lands_on_the_beat(cli, cue, score):
    printed = cli.run("music", cue).stdout
    assert (pasted(printed)["defaults"], "review" in printed.lower()) == ({"key": "F# minor"}, False)
    assert check_sheet(pasted(printed))[0].cues[0].target / 48000 == pytest.approx(1.5 + 32 * 60 / 104.5, abs=0.01)
    assert "give `pitch` in hertz" in printed

    printed = cli.run("music", score).stdout
    assert pasted(printed)["defaults"] == {"key": "D minor"}
    assert check_sheet(pasted(printed))[0].cues[0].target == 10.5 * 48000


def test_an_agent_finds_the_tool_and_hands_its_files_over(cli, cue, score):
    with mcp_agent(cli) as agent:
        assert "analyse_music" in str(agent.call("tool_search", {"query": "key and tempo of music"}))
        found = agent.result("run_tool", {"name": "analyse_music", "arguments": {"path": str(cue)}})
        assert (found["tempo"]["bpm"], found["tempo"]["alternatives"]) == (104.5, [52.25, 209])
        assert found["key"]["tuning_cents"] == pytest.approx(-32, abs=3)
        found = agent.result("run_tool", {"name": "analyse_music", "arguments": {"path": str(score)}})
        assert (found["tempo"]["bpm"], found["tempo"]["changes"], found["key"]["tuning_cents"]) == (96, 2, None)


@pytest.mark.parametrize(("ending", "starts_late"), [("mp4", False), ("wv", False), ("aac", True)])
def test_a_movie_and_other_formats_give_the_same(flows, cue, tmp_path, ending, starts_late):
    picture = ["-f", "lavfi", "-i", "color=s=64x36:r=24:d=29"] * (ending == "mp4")
    ffmpeg("-i", cue, *picture, "-ac", "2", path := tmp_path / f"cue.{ending}")
    found = flows.analyse_music({"path": str(path)})
    assert (found.key.name, found.tempo.bpm, found.first_beat.review) == ("F# minor", 104.5, starts_late)
    assert starts_late or found.first_beat.seconds == pytest.approx(1.5, abs=0.01)


def test_noise_has_neither_and_bad_files_are_refused(flows, tmp_path, cue):
    soundfile.write(tmp_path / "noise.wav", noise(10), RATE)
    found = flows.analyse_music({"path": str(tmp_path / "noise.wav")})
    assert (found.length_s, found.key, found.tempo, found.first_beat) == (10, None, None, None)
    (tmp_path / "cut.wav").write_bytes((tmp_path / "noise.wav").read_bytes()[:9000])
    (tmp_path / "cut.mid").write_bytes(midi([(0, tempo(500_000))])[:-3])
    write_movie(tmp_path / "mute.mov", shot(1, 12))
    for name, said in (("cut.wav", "cut short"), ("cut.mid", "cut short"), ("mute.mov", "no sound"), ("x", "no file")):
        with pytest.raises(HitpointError, match=said):
            flows.analyse_music({"path": str(tmp_path / name)})
