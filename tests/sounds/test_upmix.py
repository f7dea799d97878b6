"""What a stereo or mono sound becomes in 5.1 and 7.1."""

import numpy as np
import pytest
from scipy import signal

from hitpoint.dsp.surround import curves
from hitpoint.schema.sound_kinds import KINDS
from support import LEAD, RATE, REAL_SOUNDS, band_db, burst, save
from surround_sounds import LFE, C, band_changes_db, level_db, lo_ro, loudness_db, played

HIT = {"kind": "hit", "seed": 1}
OTHER_CUES = [
    {"kind": "tick", "repeat": {"every_seconds": 0.5, "times": 4, "vary": 0.5}},
    HIT | {"edit": {"reverse": True, "semitones": -2}},
    HIT | {"layers": [{"kind": "braam", "offset_ms": 200}]},
    HIT | {"finish": {"drive": 0.8, "reverb": 0.6}},
]


def assert_like_stereo(cue):
    stereo = played(**cue)
    for layout in ("5.1", "7.1"):
        audio, sync, _ = played(layout, **cue)
        assert (len(audio), sync) == (len(stereo.audio), stereo.sync)
        assert level_db(lo_ro(audio)) == pytest.approx(level_db(stereo.audio), abs=1)
        assert abs(band_changes_db(lo_ro(audio), stereo.audio)).max() < 1.5
        assert loudness_db(audio) == pytest.approx(loudness_db(stereo.audio), abs=1.7)


@pytest.fixture
def long_hit(tmp_path):
    """Mono, which is the hardest to decorrelate."""
    time = np.arange(3 * RATE) / RATE
    sound = 0.1 * np.random.default_rng(1).normal(size=len(time)) + 0.3 * np.sin(2 * np.pi * 55 * time)
    return {"audio_path": str(save(tmp_path / "long.wav", np.pad(sound * np.exp(-2 * time), (LEAD, 0))))}


@pytest.mark.slow
@pytest.mark.parametrize("cue", [*({"kind": kind, "seed": 1} for kind in KINDS), *OTHER_CUES], ids=str)
def test_the_fold_down_and_the_loudness_are_those_of_the_stereo_sound(cue):
    assert_like_stereo(cue)


@pytest.mark.slow
@pytest.mark.skipif(not REAL_SOUNDS.exists(), reason="needs the real sounds")
def test_real_sounds_fold_down_to_themselves():
    paths = sorted(path for path in REAL_SOUNDS.rglob("*") if path.suffix in (".wav", ".flac", ".ogg"))
    for path in paths[:: len(paths) // 40]:
        assert_like_stereo({"audio_path": str(path)})


@pytest.mark.parametrize("layout", ["5.1", "7.1"])
def test_the_fold_down_has_no_comb_between_the_bands_either(long_hit, layout):
    folded, stereo = (audio[RATE:, 0] for audio in (lo_ro(played(layout, **long_hit).audio), played(**long_hit).audio))
    changes_db = 10 * np.log10(signal.welch(folded, nperseg=8192)[1] / signal.welch(stereo, nperseg=8192)[1])
    assert abs(changes_db).max() < 2


@pytest.mark.parametrize("layout", ["5.1", "7.1"])
def test_the_strike_is_in_front_and_the_tail_is_decorrelated_all_around(long_hit, layout):
    audio, sync, _ = played(layout, **long_hit)
    assert sync == played(**long_hit).sync
    assert not audio[:LEAD].any()
    strike = audio[LEAD : LEAD + RATE // 20]
    assert not strike[:, 4:].any()
    assert -6 < band_db(strike[:, [C]], 500, 8000) - band_db(strike[:, [0]], 500, 8000) < -2
    tail = signal.sosfilt(signal.butter(4, 400, "high", fs=RATE, output="sos"), audio[RATE : 2 * RATE], axis=0)
    assert level_db(tail[:, 4:]) == pytest.approx(level_db(tail[:, :2]), abs=3)
    around = [0, *range(4, audio.shape[1])]
    unit = tail / np.linalg.norm(tail, axis=0)
    for one, other in ((one, other) for one in around for other in around if one < other):
        assert abs(signal.correlate(unit[:, one], unit[:, other])).max() < 0.4


def test_the_lfe_is_the_bass_in_phase_and_ten_db_down(long_hit):
    audio = played("5.1", **long_hit).audio
    lfe, left = audio[:, [LFE]], played(**long_hit).audio[:, [0]]
    assert band_db(lfe, 45, 65) - band_db(left, 45, 65) == pytest.approx(-10, abs=0.5)
    assert band_db(lfe, 240, 20_000) < band_db(lfe, 20, 120) - 50
    assert abs(signal.correlate(lfe[:, 0], left[:, 0]).argmax() - (len(left) - 1)) <= 1


def test_the_send_changes_only_the_lfe(long_hit):
    usual, more = (played("5.1", **long_hit, lfe_db=send).audio for send in (0, 6))
    assert level_db(more[:, LFE]) - level_db(usual[:, LFE]) == pytest.approx(6, abs=0.01)
    for none in (-60, "none", "Off", False):
        audio = played("5.1", **long_hit, lfe_db=none).audio
        assert not audio[:, LFE].any()
        assert np.array_equal(np.delete(audio, LFE, 1), np.delete(usual, LFE, 1))


@pytest.mark.slow
def test_a_take_s_sub_feeds_the_lfe():
    usual, no_sub = (played("5.1", **HIT, finish=finish).audio for finish in ({}, {"sub_level": 0}))
    assert level_db(usual[:, LFE]) > level_db(usual) - 25
    assert not no_sub[:, LFE].any()


@pytest.mark.slow
def test_a_take_s_debris_goes_around_even_while_louder_layers_mask_it():
    with_it, without = (played("5.1", **HIT, finish={"debris_level": level}) for level in (1, 0))
    debris = (with_it.audio - without.audio)[with_it.sync + RATE // 10 : with_it.sync + RATE // 2]
    assert band_db(debris[:, 4:], 500, 8000) > band_db(debris[:, :2], 500, 8000) + 3


def test_every_stroke_of_a_pattern_is_in_front_and_its_gaps_are_silent(tmp_path):
    path = str(save(tmp_path / "short.wav", burst(seconds=0.3)))
    audio, sync, _ = played("7.1", audio_path=path, repeat={"every_seconds": 1, "times": 3})
    stereo = played(audio_path=path, repeat={"every_seconds": 1, "times": 3}).audio
    for stroke in sync + RATE * np.arange(3):
        assert not audio[stroke : stroke + RATE // 20, 4:].any()
        assert audio[stroke + RATE // 10 : stroke + RATE // 5, 4:].any(0).all()
        assert not stereo[stroke - LEAD : stroke - 5].any()
        assert abs(audio[stroke - LEAD : stroke - 5]).max() < 1e-9


def test_a_span_starts_and_ends_without_a_step_in_every_channel(long_hit):
    audio, sync, _ = played("7.1", **long_hit, sync_at_s=1, starts={"at_seconds": 9.5}, ends={"at_seconds": 11})
    assert (sync, len(audio) - sync) == (RATE // 2, RATE)
    edges = audio[[0, -1]]
    assert (abs(edges) < 0.01 * abs(audio).max(0)).all()


def test_the_blocks_leave_no_seam(long_hit, monkeypatch):
    cue = long_hit | {"pan": "left to rear right"}
    usual = played("7.1", **cue).audio
    monkeypatch.setattr(curves, "_BLOCK_FRAMES", 10_007)
    assert abs(played("7.1", **cue).audio - usual).max() < 1e-4
