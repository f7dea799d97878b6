import numpy as np
import opentimelineio as otio
import pytest

from support import RATE, burst, read, save, sheet_of, stamp

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("output", [{"format": "WAV"}, {"format": "AIFF"}, {"format": "FLAC"}])
def test_sounds_end_on_their_cues_from_the_track_s_first_frame_to_its_end(flows, tmp_path, output):
    swell = burst(lead=0)[::-1]
    path = save(tmp_path / "swell.wav", swell)
    places = [1920, 96_000, 150_001, 6 * RATE]
    cues = [{"at_samples": at, "audio_path": path, "sync": "end"} for at in places]
    markers = ["aaf", "reaper", "edl", "resolve_markers", "wav_cues"] if output["format"] == "WAV" else []
    result = flows.render_cue_sheet(sheet_of(*cues, output=output, markers=markers))
    expected = np.zeros((RATE + 6 * RATE, 2))
    for at in places:
        expected[RATE + at - len(swell) : RATE + at] = swell
    assert np.allclose(read(result.track.path)[96:], expected[RATE + 96 :], atol=1e-6)
    assert [(cue.hit_sample, cue.placement_check) for cue in result.cues] == [(at, "ok") for at in places]
    if markers:
        for cue in result.cues:
            last = cue.hit_sample - 1 - (stamp(cue.clip.path) - stamp(result.track.path))
            assert read(cue.clip.path)[last, 0] == pytest.approx(0.3, abs=1e-6)
        timeline = otio.adapters.read_from_file(result.files.otio)
        assert len(list(timeline.find_clips())) == len(places)


def test_a_reversed_sound_may_land_on_the_track_s_end(flows, hit_file):
    cue = {"at_seconds": 6, "audio_path": hit_file, "edit": {"reverse": True}}
    result = flows.render_cue_sheet(sheet_of(cue, output={"bit_depth": "32f"}))
    assert np.allclose(read(result.track.path)[-24_000:], burst(lead=0)[::-1], atol=1e-6)
    assert result.cues[0].placement_check == "ok"


def test_a_suck_in_of_a_described_hit_runs_into_it(flows):
    hit = {"id": "H", "at_seconds": 4, "direction": "heavy metal slam", "seed": 1, "whoosh_s": 0, "gain_db": -6}
    suck_in = {"at_seconds": 4, "same_as": "H", "kind": "reverse", "gain_db": -6}
    result = flows.render_cue_sheet(
        sheet_of(hit, suck_in, timeline={"duration_seconds": 10}, output={"bit_depth": "32f"})
    )
    track = read(result.track.path)
    assert np.allclose(track[3 * RATE : 4 * RATE - 48][::-1], track[4 * RATE + 48 : 5 * RATE], atol=2e-3)
    assert [(cue.placement_check, cue.onset_check.status) for cue in result.cues] == [("ok", "ok")] * 2
    assert (result.generated, result.warnings) == (1, [])
