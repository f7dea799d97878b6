"""A real DAW spots the delivered files by their stamps and mixes them. The track must cancel what it bounces."""

import numpy as np
import pytest
from ardour import bounce, require_ardour

from support import burst, read, save, sheet_of, sine

pytestmark = pytest.mark.slow
CANCELLED_DBFS = -120
"""Rounding each of five files to 24 bits leaves at most -130."""
FADE_SAMPLES = 64


@pytest.fixture(autouse=True)
def _ardour():
    require_ardour()


@pytest.fixture
def deliver(render, tmp_path):
    """Overlapping cues, on and off frames. One starts with its attack, and one ends at full level."""

    def deliver(fps="24", rate=48000, **output):
        strike = save(tmp_path / "strike.wav", burst(rate=rate, lead=0), rate)
        tone = save(tmp_path / "tone.wav", sine(330, 0.1, rate, phase=1), rate)
        cues = [
            {"at_frame": 20, "audio_path": strike, "sync": "start", "group": "Hits"},
            {"at_frame": 23, "offset_ms": 7.3, "audio_path": strike, "sync": "start", "gain_db": -5, "group": "Hits"},
            {"at_frame": 70, "audio_path": tone, "sync": "end", "group": "Tones"},
            {"at_frame": 41, "style": "sub-minimal.dry-punch", "length_s": 1.5, "seed": 1, "group": "Subs"},
        ]
        return render(sheet_of(*cues, timeline={"fps": fps, "sample_rate": rate}, output=output), tmp_path / "out")

    return deliver


def clips(result):
    return [cue.clip.path for cue in result.cues]


def left_dbfs(mixed, result):
    track = read(result.track.path)
    assert mixed.shape == track.shape
    left = 20 * np.log10(abs(mixed - track).max() + 1e-12)
    print(f"{left:.1f} dBFS is left")
    return left


@pytest.mark.parametrize(("fps", "rate"), [("23.976", 48000), ("29.97df", 44100)])
def test_the_clips_and_the_pop_cancel_the_track(deliver, tmp_path, fps, rate):
    result = deliver(fps, rate, two_pop=True)
    mixed = bounce(tmp_path / "daw", [*clips(result), result.two_pop.path], result.track, fades=False)
    assert left_dbfs(mixed, result) < CANCELLED_DBFS


@pytest.mark.parametrize(("fps", "channels"), [("24", "stereo"), ("29.97", "5.1")])
def test_with_handles_the_default_fades_take_nothing(deliver, tmp_path, fps, channels):
    result = deliver(fps, channels=channels, handles_frames=1, trim_tails=True)
    assert left_dbfs(bounce(tmp_path / "daw", clips(result), result.track, fades=True), result) < CANCELLED_DBFS


def test_without_handles_the_default_fades_take_the_attack(deliver, tmp_path):
    result = deliver()
    mixed = bounce(tmp_path / "daw", clips(result), result.track, fades=True)
    assert left_dbfs(mixed, result) > -20

    track = read(result.track.path)
    for clip in (cue.clip for cue in result.cues):
        for first in (clip.start_sample, clip.start_sample + clip.duration_samples - FADE_SAMPLES):
            mixed[first : first + FADE_SAMPLES] = track[first : first + FADE_SAMPLES]
    assert left_dbfs(mixed, result) < CANCELLED_DBFS


@pytest.mark.parametrize("channels", ["stereo", "7.1"])
def test_the_group_stems_cancel_the_track(deliver, tmp_path, channels):
    result = deliver(channels=channels, group_stems=True)
    stems = list(result.files.group_stems.values())
    assert len(stems) == 3
    assert left_dbfs(bounce(tmp_path / "daw", stems, result.track, fades=True), result) < CANCELLED_DBFS
