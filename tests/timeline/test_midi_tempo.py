"""The expected samples are worked out on paper, at 48 kHz."""

import json
import random
from fractions import Fraction

import pytest

from agents import mcp_agent
from hitpoint import flows as api
from hitpoint.clients.sheet_text import changed_text
from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.settings import Settings
from hitpoint.schema.sheet_file import read_sheet
from hitpoint.sheets.conform.sheet import conform
from hitpoint.sheets.conform.timed import time_sheet
from hitpoint.timeline.midi import open_midi, score_of
from hitpoint.timeline.tempo import TempoMap
from midi_files import meter, midi, note, smpte, tempo
from recut import HOUR, Use, cut_of
from support import sheet_of

# Bars 1 and 2 last 2 s each. Bar 3 is in 6/8, and its tempo halves a third of a quarter note in.
CHANGES = [(0, tempo(500_000)), (3840, meter(6, 8)), (4000, tempo(1_000_000))]
PLACES = {"2": 96_000, "3|2": 208_000, "4": 328_000, "4|2|240": 364_000}
STEADY = [(0, tempo(500_000))]
A, B, X = (Use(name, 1000 * n + 24_000, 48, reel=f"R{name}") for n, name in enumerate("ABX"))


@pytest.fixture
def score(tmp_path):
    def write(content, name="score.mid"):
        (tmp_path / name).write_bytes(content)
        return str(tmp_path / name)

    return write


def music(tempo, *places, **timeline):
    timeline = {"tempo": tempo, "duration_seconds": 8} | timeline
    cues = [{"at_bar": place} for place in places]
    return sheet_of(*cues, timeline=timeline, defaults={"direction": "a thud"}, output={"format": "FLAC"})


def targets(sheet):
    return [cue.target for cue in check_sheet(sheet)[0].cues]


def refusal(sheet):
    with pytest.raises(HitpointError) as caught:
        check_sheet(sheet)
    return caught.value


@pytest.mark.parametrize("tracks", [[CHANGES + note(0, 99, 60)], [CHANGES[::2], note(0, 99, 60), CHANGES[1:2]]])
def test_changes_off_the_beat_are_exact_in_formats_0_and_1(score, tracks):
    assert targets(music(score(midi(*tracks)), *PLACES)) == list(PLACES.values())


def test_microseconds_are_not_rounded_to_a_bpm(score):
    sheet = music(score(midi([(0, tempo(441_176))])), "5001", duration_seconds=10_000)
    assert targets(sheet) == [20_000 * 441_176 * 48 // 1000]


def test_a_ramp_of_six_thousand_changes_adds_up_exactly():
    quarters = [600_001 - 37 * step for step in range(6000)]
    content = midi([(16 * step, tempo(microseconds)) for step, microseconds in enumerate(quarters)])
    ramp = TempoMap.of_score(score_of(open_midi(content, "ramp"), "ramp"))
    for bar in (2, 17, 51):
        assert ramp.seconds(str(bar)) == Fraction(sum(quarters[: 120 * (bar - 1)]), 30_000_000)


def test_a_new_meter_inside_a_bar_starts_the_next_and_a_restated_one_does_not(score):
    path = score(midi([*STEADY, (480, meter(4, 4)), (2880, meter(3, 4))]))
    assert targets(music(path, "2", "2|2", "3", "4")) == [96_000, 120_000, 144_000, 216_000]
    assert "Bar 2 ends at beat 3" in refusal(music(path, "2|3")).message


@pytest.mark.parametrize(
    ("offset", "place", "fps", "sample"),
    [
        (smpte(24, 1, 0, 1, 12, 50), {}, "24", 169_000),
        (smpte(24, 1, 0, 1, 12), {}, "23.976", 168_072),
        (smpte(30, 0, 59, 59, 0), {}, "24", 48_000),
        (smpte(29.97, 1, 0, 1, 15), {}, "29.97df", 168_072),
        (smpte(24, 0, 0, 0, 0), {}, "24", 96_000),
        (smpte(24, 9, 0, 0, 0), {"at_seconds": 0}, "24", 96_000),
        (smpte(24, 9, 0, 0, 0), {"at_timecode": "01:00:02:00"}, "24", 192_000),
    ],
)
def test_the_smpte_offset_places_bar_one_unless_the_sheet_does(score, offset, place, fps, sample):
    path = score(midi([(0, offset), *STEADY]))
    start = "01:00:00;00" if fps.endswith("df") else "01:00:00:00"
    assert targets(music({"midi": path} | place, "2", fps=fps, start_timecode=start)) == [sample]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "not a MIDI file"),
        (midi(CHANGES)[:-6], "cut short"),
        (midi(CHANGES, CHANGES)[: len(midi(CHANGES))], "cut short"),
        (midi(CHANGES).replace(b"MTrk", b"Junk"), "damaged"),
        (midi(CHANGES, division=0xE728), "SMPTE frames"),
        (midi(CHANGES, division=0), "damaged"),
        (midi(CHANGES, CHANGES, kind=2), "format 2"),
        (midi(note(0, 99, 60)), "no tempo"),
        (midi([(0, tempo(0))]), "takes no time"),
        (midi([*STEADY, (0, meter(0, 4))]), "no beats"),
        (midi([(0, smpte(25, 1, 0, 0, 20)), *STEADY]), "25 fps"),
        (midi([(0, smpte(24, 2, 0, 0, 0)), *STEADY]), "long after"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(score, content, said):
    error = refusal(music(score(content), "2"))
    assert (error.code, error.field, len(error.faults)) == ("invalid_request", "/timeline/tempo/midi", 1)
    assert said in error.message


def test_any_damage_gives_a_map_or_a_refusal():
    whole = midi([(0, smpte(24, 1, 0, 0, 0)), *CHANGES], note(0, 99, 60))
    chance = random.Random(1)
    refused = 0
    for _ in range(600):
        content = bytearray(whole)
        content[chance.randrange(len(whole))] = chance.randrange(256)
        try:
            assert TempoMap.of_score(score_of(open_midi(bytes(content), "x"), "x")).seconds("9") > 0
        except HitpointError:
            refused += 1
    assert 100 < refused < 600


def test_a_midi_file_stands_alone(score):
    path = score(midi(CHANGES))
    assert refusal(music({"midi": path, "bpm": 90}, "2")).field == "/timeline/tempo/bpm"
    assert refusal(music([{"midi": path}, {"bar": 9, "bpm": 90}], "2")).field == "/timeline/tempo/1"
    assert refusal(music([{"bpm": 90}, {"bar": 9, "midi": path}], "2")).field == "/timeline/tempo/1"
    assert refusal(music(path + ".mid", "2")).code == "not_found"


def test_the_service_opens_no_midi_file_that_an_agent_names(score):
    sheet = music(score(midi(CHANGES)), "2")
    api.create_reel({"reel": "R", "sheet": music(120, "2")})
    op = {"type": "timeline.set", "patch": {"tempo": sheet["timeline"]["tempo"]}}
    with acting_as(Caller.agent("agent", Settings())):
        for tool, request in (
            (api.plan_cue_sheet, sheet),
            (api.create_reel, {"reel": "S", "sheet": sheet}),
            (api.apply_ops, {"reel": "R", "ops": [op]}),
        ):
            with pytest.raises(HitpointError, match="opens no path"):
                tool(request)


def test_a_reel_keeps_the_map_when_the_file_is_gone_and_takes_a_new_one(score, tmp_path):
    reel = {"reel": "R"}
    api.create_reel(reel | {"sheet": music({"midi": score(midi(CHANGES)), "at_seconds": 1}, "4")})
    (tmp_path / "score.mid").unlink()
    assert targets(reel) == [376_000]
    for new, sample in ((score(midi(STEADY)), 336_000), (240, 192_000), (score(midi(STEADY)), 336_000)):
        api.apply_ops(reel | {"ops": [{"type": "timeline.set", "patch": {"tempo": new}}]})
        assert targets(reel) == [sample]
    for _ in range(3):
        api.undo(reel)
    assert targets(reel) == [376_000]


@pytest.mark.parametrize("offset", [[], [(0, smpte(24, 1, 0, 0, 0))]])
@pytest.mark.parametrize(("start", "sample"), [(HOUR - 48, 216_000), (2 * HOUR, 120_000), (2 * HOUR - 48, 216_000)])
def test_a_conform_keeps_the_music_in_place_and_the_path_relative(score, tmp_path, offset, start, sample):
    score(midi(offset + STEADY))
    original = tmp_path / "sheet.yaml"
    original.write_text(
        "timeline:\n  fps: 24\n  start_timecode: 01:00:00:00\n  duration_seconds: 4\n  tempo: score.mid  # Mix 3\n"
        "cues:\n  - {at_bar: 2|2, direction: a thud}\n"
    )
    before = read_sheet(original).data
    after = conform(time_sheet(before, 48000), cut_of([A, B]), cut_of([X, A, B], start=start)).plan.sheet
    (saved := tmp_path / "new" / "sheet.yaml").parent.mkdir()
    saved.write_text(text := changed_text(original, before, after, saved))
    assert targets(saved) == [sample]
    assert "../score.mid" in text
    assert "# Mix 3" in text


@pytest.mark.slow
def test_mcp_hands_the_file_over(cli, score):
    sheet = music(path := score(midi(CHANGES)), "4")
    with mcp_agent(cli) as agent:
        assert "328000" in json.dumps(agent.result("render_cue_sheet", sheet | {"dry_run": True}))
        reel = agent.call("run_tool", {"name": "create_reel", "arguments": {"reel": "Scored", "sheet": sheet}})
        assert list(reel["bar_seconds"].values()) == [328_000 / 48_000]
        op = {"type": "timeline.set", "patch": {"tempo": score(midi(STEADY), "new.mid")}}
        agent.call("apply_ops", {"reel": "Scored", "ops": [op]})
        assert list(agent.call("get_reel", {"reel": "Scored"})["bar_seconds"].values()) == [6]
        error = agent.refused("render_cue_sheet", music(path + ".mid", "4"))
        assert (error["code"], error["field"]) == ("not_found", "/timeline/tempo/midi")
