"""A cue's `pan`, still and moving."""

import numpy as np
import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.schema.pan import read_pan
from support import LEAD, RATE, band_db, burst, save
from surround_sounds import LFE, C, L, R, level_db, played

TIME = np.arange(2 * RATE)[:, None] / RATE
NOISE = np.random.default_rng(1).normal(0, 0.05, (2 * RATE, 2))


@pytest.fixture
def file_of(tmp_path):
    return lambda audio, **cue: {"audio_path": str(save(tmp_path / "sound.wav", audio)), **cue}


@pytest.mark.parametrize(
    ("written", "start", "end"),
    [
        (-0.5, (-0.5, 0), (-0.5, 0)),
        ("Center", (0, 0), (0, 0)),
        ("rear left", (-1, 1), (-1, 1)),
        ("0.3 side", (0.3, 0.5), (0.3, 0.5)),
        ("right 0.25", (1, 0.25), (1, 0.25)),
        ("-1, 1 to .5, 0", (-1, 1), (0.5, 0)),
        ("front to rear", (0, 0), (0, 1)),
        ("left-to-right", (-1, 0), (1, 0)),
    ],
)
def test_a_pan_is_read(written, start, end):
    assert read_pan(written) == (start, end)


@pytest.mark.parametrize(
    "pan", [1.5, True, "", "up", "left right", "left to", "0 2", "nan", "left to 0 to right", [-1, 1], {"from": -1}]
)
def test_a_bad_pan_is_refused_by_its_key(pan):
    with pytest.raises(HitpointError) as caught:
        played(kind="tick", pan=pan)
    assert [fault.field for fault in caught.value.faults] == ["/cues/0/pan"]


@pytest.mark.parametrize("pan", [0, "centre", "rear"])
def test_the_middle_leaves_a_stereo_sheet_s_samples_alone(file_of, pan):
    cue = file_of(burst())
    assert np.array_equal(played(**cue, pan=pan).audio, played(**cue).audio)


@pytest.mark.parametrize("pan", [-1, -0.5, 0.2, 1])
def test_mono_follows_the_sine_law_and_keeps_its_hit(file_of, pan):
    cue = file_of(burst()[:, 0])
    plain, panned = played(**cue), played(**cue, pan=pan)
    angle = np.pi / 4 * (1 + pan)
    assert panned.sync == plain.sync
    assert panned.audio == pytest.approx(plain.audio * 2**0.5 * [np.cos(angle), np.sin(angle)], abs=1e-6)


@pytest.mark.parametrize("layout", ["stereo", "5.1", "7.1"])
@pytest.mark.parametrize("sides", [[[1, 0], [0, 1]], [[1, 1], [0, 0]], [[1, -1], [0, 0]], [[1, 0], [0, 0]]], ids=str)
def test_the_power_is_constant_whatever_the_two_sides_have_in_common(file_of, layout, sides):
    cue = file_of(NOISE[: RATE // 2] @ sides, sync="start", lfe_db="none")
    wanted = level_db(played(**cue).audio)
    for pan in (-1, 0, 0.5, "0.5 0.3", "rear right", "rear left to right"):
        assert level_db(played(layout, **cue, pan=pan).audio) == pytest.approx(wanted, abs=0.2)


def test_a_stereo_sound_at_one_side_keeps_both_of_its_own(file_of):
    audio = played(**file_of(0.1 * np.sin(2 * np.pi * TIME * [500, 2000]), sync="start", pan="right")).audio
    assert not audio[:, L].any()
    assert band_db(audio, 400, 600) == pytest.approx(band_db(audio, 1900, 2100), abs=0.1)


@pytest.mark.parametrize(
    ("layout", "pan", "channels"),
    [
        ("5.1", "left", [L]),
        ("5.1", "centre", [C]),
        ("5.1", 0.5, [R, C]),
        ("5.1", "rear right", [5]),
        ("7.1", "side left", [6]),
        ("7.1", "rear", [4, 5]),
    ],
)
def test_the_strike_comes_from_the_speakers_that_are_named(file_of, layout, pan, channels):
    cue = file_of(burst()[:, 0])
    audio = played(layout, **cue, pan=pan).audio
    peaks = abs(audio[LEAD : LEAD + RATE // 20]).max(0)
    assert [channel for channel in np.flatnonzero(peaks > 1e-6) if channel != LFE] == channels
    assert level_db(audio[:, LFE]) == pytest.approx(level_db(played(layout, **cue).audio[:, LFE]), abs=0.1)


def test_a_move_is_smooth_and_even_in_power(file_of):
    audio = played(**file_of(0.1 * np.sin(2 * np.pi * 1000 * TIME), sync="start", pan="left to right")).audio
    windows = np.square(audio).reshape(-1, 480, 2).mean(1)
    assert 10 * np.log10(windows.sum(1) / 0.01) == pytest.approx(0, abs=0.1)
    assert (np.diff(windows[:, R] / windows.sum(1)) > 0).all()
    assert windows[0, R] < 1e-3 * windows[0, L]
    assert windows[-1, L] < 1e-3 * windows[-1, R]
    faded = audio * np.hanning(len(audio))[:, None]
    assert band_db(faded, 1100, 20_000) < band_db(faded, 900, 1100) - 80


def test_a_recorded_pass_by_crosses_the_middle_on_its_sync_point(file_of):
    swell = np.exp(np.where(TIME < 0.5, 8, -2) * (TIME - 0.5))
    audio, sync, _ = played(**file_of(NOISE[:, :1] * swell, sync_at_s=0.5, pan="right to left"))
    assert sync == RATE // 2
    assert (abs(audio[: sync - 48, L]) <= abs(audio[: sync - 48, R])).all()
    assert (abs(audio[sync + 48 :, L]) >= abs(audio[sync + 48 :, R])).all()


@pytest.mark.slow
@pytest.mark.parametrize(("pan", "first", "last"), [("left to right", L, R), ("right to left", R, L)])
def test_a_whoosh_goes_the_way_of_its_pan_whichever_way_it_was_made(pan, first, last):
    audio, sync, _ = played(kind="whoosh", seed=1, pan=pan)
    before, on, after = np.split(audio, [sync - RATE // 50, sync + RATE // 50])
    assert level_db(before[:, first]) > level_db(before[:, last]) + 3
    assert level_db(on[:, first]) == pytest.approx(level_db(on[:, last]), abs=1.5)
    assert level_db(after[:, last]) > level_db(after[:, first]) + 3
