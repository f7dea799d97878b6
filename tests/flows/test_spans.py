"""`starts` and `ends`, from the sheet to the written audio."""

import numpy as np
import pytest

from hitpoint.store import takes
from support import read, save, sheet_of, sine

FLOAT = {"bit_depth": "32f"}


def sounding(result):
    heard = np.flatnonzero(read(result.track.path).any(axis=1))
    return int(heard[0]), int(heard[-1]) + 1


def level_db(audio):
    return 10 * np.log10(np.mean(audio**2))


def test_a_sound_is_silent_outside_its_span_reverb_included(render):
    cue = {"style": "sub-minimal.dry-punch", "at_frame": 24, "finish": {"reverb": 0.6, "tail_s": 3}}
    cue |= {"starts": {"at_timecode": "01:00:00:21"}, "ends": {"cue": "OFF"}}
    off = {"id": "OFF", "at_frame": 36, "enabled": False, "direction": "boom"}
    result = render(sheet_of(cue, off, output=FLOAT, markers=["edl", "reaper"]))
    (placed,) = result.cues
    assert sounding(result) == (42001, 71999)
    assert (placed.starts_sample, placed.ends_sample, placed.ends_timecode) == (42000, 72000, "01:00:01:12")
    assert (placed.clip.start_sample, placed.clip.duration_samples, placed.hit_sample) == (42000, 30000, 48000)
    assert (placed.placement_check, placed.onset_check.status, result.warnings) == ("ok", "ok", [])


@pytest.mark.slow
def test_a_riser_grows_with_its_span_and_keeps_its_seed(render):
    def riser(start):
        cue = {"id": "R", "direction": "riser", "at_frame": 96, "starts": {"at_frame": start}, "ends": {"cue": "R"}}
        result = render(sheet_of(cue, output=FLOAT, markers=["edl", "reaper"]))
        first, last = sounding(result)
        assert 2000 * start <= first < 2000 * start + 200
        assert 191_990 < last <= 192_000
        assert (result.cues[0].placement_check, result.warnings) == ("ok", [])
        return takes.get(result.cues[0].source.take_id)

    short, long, again = riser(72), riser(24), riser(72)
    assert (short.hit_sample, long.hit_sample) == (48000, 144000)
    assert (long.seed, long.sound["direction"], again) == (short.seed, "riser", short)


@pytest.mark.slow
def test_a_drone_is_at_full_level_up_to_its_end_whatever_the_default_tail(render):
    cue = {"direction": "drone", "at_seconds": 1.5, "starts": {"at_seconds": 0.5}, "ends": {"at_seconds": 9}}
    defaults = {"finish": {"max_tail_s": 1}}
    result = render(sheet_of(cue, defaults=defaults, output=FLOAT, timeline={"duration_seconds": 10}))
    track = read(result.track.path)
    assert 24000 <= sounding(result)[0] < 36000
    assert (sounding(result)[1], result.cues[0].onset_check.status) == (9 * 48000 - 1, "n/a")
    assert level_db(track[420_000:431_000]) > level_db(track[192_000:384_000]) - 4


@pytest.mark.slow
def test_a_take_with_a_span_is_made_again_from_its_seed_and_finish(flows, render):
    made = flows.generate_impact({"direction": "1 second riser", "variations": 1, "finish": {"width": 0.5}})
    take = takes.get(made.variations[0].take_id)
    cue = {"take_id": take.take_id, "at_seconds": 3, "starts": {"at_seconds": 1}}
    first, second = (render(sheet_of(cue)).cues[0].source.take_id for _ in range(2))
    remade = takes.get(first)
    assert (remade.hit_sample, remade.seed, remade.finish, second) == (96000, take.seed, take.finish, first)


@pytest.mark.slow
def test_an_end_on_the_hit_is_not_passed_as_a_good_onset(render, hit_file):
    (cue,) = render(sheet_of({"id": "A", "audio_path": hit_file, "at_seconds": 1, "ends": {"cue": "A"}})).cues
    assert (cue.onset_check.status, cue.onset_check.reason) == ("review", "The cue's `ends` cuts off its HIT.")


@pytest.mark.slow
def test_a_nudge_moves_the_sound_and_not_its_edges(render, tmp_path):
    cue = {"audio_path": save(tmp_path / "tone.wav", sine(440, 0.5, seconds=2)), "sync": "start", "offset_ms": -20}
    result = render(
        sheet_of(cue | {"at_seconds": 1, "starts": {"at_seconds": 1}, "ends": {"at_seconds": 2}}, output=FLOAT)
    )
    assert sounding(result) == (48001, 95999)
    assert (result.cues[0].hit_sample, result.cues[0].placement_check) == (47040, "ok")
