from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from scipy import signal

from guides import (
    FPS,
    RATE,
    Clip,
    Recut,
    assembled,
    filtered,
    guide,
    music,
    outcomes,
    scene,
    sounding,
)
from hitpoint.picture.guide import doubts, heard, match_guides

pytestmark = pytest.mark.slow

FILM = Fraction(24)
FRAME = RATE // 24


@cache
def talk(seed=0, seconds=20):
    return scene(seed, seconds)


def cut(sound, *clips, fps=FILM, over_old=0, over_new=0, fade_frames=0):
    """`over_old` and `over_new` are laid over the whole of each cut."""
    new = assembled(clips, sound, talk(99), fps, fade_frames)
    old, new = (each + np.resize(over, len(each)) for each, over in ((sound, over_old), (new, over_new)))
    case = Recut(guide(old), guide(new), fps, clips, sounding(sound, fps))
    return match_guides(case.old, case.new, fps), case


def runs(match):
    return [(run.start, run.stop, run.old_in, run.late_s) for run in match.runs]


def doubt_at(match, frame):
    return next(span for span in match.unsure if span.start <= frame < span.stop)


def shifts_at(match, frame):
    taken = {run.start - run.old_in for run in match.runs if 0 <= frame - run.old_in < run.stop - run.start}
    return taken | set(doubt_at(match, frame).shifts)


def muted(sound, start, stop):
    sound = sound.copy()
    sound[start * FRAME : stop * FRAME] = 0
    return sound


@pytest.mark.parametrize("fps", [*FPS, Fraction(25), Fraction(60_000, 1001)])
def test_edits_are_found_to_the_frame_and_whole_frames_are_not_late(fps):
    clips = [Clip(0, 101), Clip(301, 20), Clip(0, 31, other=True), Clip(321, 122), Clip(153, 99), Clip(20, 41)]
    match, _ = cut(talk()[: round(443 * RATE / fps)], *clips, fps=fps)
    assert runs(match) == [
        (0, 101, 0, 0),
        (101, 121, 301, 0),
        (152, 274, 321, 0),
        (274, 373, 153, 0),
        (373, 414, 20, 0),
    ]
    assert match.unsure == []


def test_a_piece_of_eight_frames_is_found_far_from_its_place():
    match, _ = cut(talk(), Clip(0, 100), Clip(400, 8), Clip(100, 100))
    assert runs(match) == [(0, 100, 0, 0), (100, 108, 400, 0), (108, 208, 100, 0)]


@pytest.mark.parametrize("slip", [-999, -18, 13, 250, 901])
def test_a_slip_is_measured_to_a_part_of_a_sample(slip):
    match, case = cut(talk(), Clip(0, 150), Clip(150, 100, slip=slip), Clip(250, 230))
    assert [float(run.late_s * RATE) for run in match.runs] == [0, pytest.approx(slip, abs=0.3), 0]
    assert set(outcomes(match, case)) <= {"exact", "unsure"}
    assert (outcomes(match, case) == "exact").sum() >= 470


@pytest.mark.parametrize("hz", [2500, 5000, 10_000])
def test_a_filter_s_delay_is_not_an_edit(hz):
    new = assembled([Clip(0, 150), Clip(170, 100, slip=300), Clip(300, 180)], talk(), talk(), FILM)
    match = match_guides(guide(talk()), guide(-filtered(new, hz, "low")), FILM)
    assert [float(run.late_s * RATE) for run in match.runs] == [0, pytest.approx(300, abs=0.5), 0]


def test_silence_goes_with_neighbours_that_moved_alike():
    match, _ = cut(muted(talk(), 100, 330), Clip(30, 450))
    assert (runs(match), match.unsure) == ([(0, 450, 30, 0)], [])


def test_an_edit_in_silence_is_unsure_with_both_shifts():
    match, case = cut(muted(talk(), 200, 300), Clip(0, 230), Clip(260, 220))
    assert [(doubt_at(match, frame).reason, shifts_at(match, frame)) for frame in (210, 290)] == [
        (doubts.SILENT, {0, -30})
    ] * 2
    results = outcomes(match, case)
    assert set(results[200:300]) == {"unsure"}
    assert set(results[:198]) == set(results[302:]) == {"exact"}


def test_a_scrap_of_sound_before_silence_is_not_called_gone():
    match, _ = cut(muted(talk(), 402, 480), Clip(0, 400))
    assert doubt_at(match, 400).reason == doubts.SILENT


def test_sound_used_twice_goes_by_its_neighbours_or_is_unsure():
    sound = talk().copy()
    sound[300 * FRAME : 350 * FRAME] = 0.5 * sound[100 * FRAME : 150 * FRAME]
    match, _ = cut(sound, Clip(0, 60), Clip(300, 180))
    assert (runs(match), match.unsure) == ([(0, 60, 0, 0), (60, 240, 300, 0)], [])
    match, _ = cut(sound, Clip(0, 60), Clip(310, 30), Clip(400, 80))
    assert [(doubt_at(match, frame).reason, shifts_at(match, frame)) for frame in (120, 320)] == [
        (doubts.TWICE, {-50}),
        (doubts.TWICE, {-250}),
    ]


@pytest.mark.parametrize("clips", [[Clip(0, 150), Clip(198, 282)], [Clip(0, 60), Clip(290, 30), Clip(420, 60)]])
def test_an_edit_in_a_loop_is_not_guessed(clips):
    sound = talk().copy()
    sound[100 * FRAME : 400 * FRAME] = np.resize(music(1, 1), 300 * FRAME)
    results = outcomes(*cut(sound, *clips))
    assert "wrong" not in results
    assert set(results[:60]) == set(results[420:]) == {"exact"}


@pytest.mark.parametrize("bed_db", [-20, 0, 10])
@pytest.mark.parametrize("bed_s", [40, 2])
def test_music_that_stayed_put_does_not_mean_that_nothing_moved(bed_db, bed_s):
    sound = muted(muted(scene(1, 40, room=0), 400, 520), 800, 960)
    bed = music(1, bed_s) * 10 ** (bed_db / 20)
    match, case = cut(sound, Clip(0, 300), Clip(331, 629), over_old=bed, over_new=bed)
    assert "wrong" not in outcomes(match, case)
    assert all(
        -31 in shifts_at(match, frame) and doubt_at(match, frame).reason == doubts.LAYERS
        for frame in (350, 460, 700, 900)
    )
    assert not [
        span for span in heard(case.old, case.new, FILM) if span.stop > 301 and span.shift_s != Fraction(-31, 24)
    ]


def test_sound_under_very_loud_music_is_not_called_gone():
    blast = muted(muted(np.random.default_rng(0).normal(0, 0.2, 20 * RATE), 0, 100), 200, 480)
    sound = talk() / 30
    match, _ = cut(sound, Clip(0, 100), Clip(250, 100), Clip(380, 100), over_new=blast)
    assert doubt_at(match, 300).reason == doubts.REPLACED


def test_an_overwrite_of_the_same_length_is_unsure():
    match, case = cut(talk(), Clip(0, 200), Clip(0, 8, other=True), Clip(208, 272))
    assert np.flatnonzero(outcomes(match, case) != "exact").tolist() == list(range(200, 208))
    assert doubt_at(match, 204).reason == doubts.COVERED


@pytest.mark.parametrize("speed", [0.5, 0.96, 1.5])
def test_sound_that_was_retimed_and_moved_is_not_called_gone(speed):
    match, _ = cut(talk(), Clip(0, 100), Clip(160, 200), Clip(100, 60, speed=speed), Clip(360, 120))
    assert doubt_at(match, 130).reason == doubts.RETIMED
    assert doubt_at(match, 130).shifts[0] == pytest.approx(170 + 30 / speed, abs=30)


def test_a_guide_that_drifts_by_a_pull_up_is_never_a_frame_off():
    new = signal.resample_poly(talk(2, 60), 1000, 1001)
    case = Recut(guide(talk(2, 60)), guide(new), FILM, [], np.ones(1440))
    match = match_guides(case.old, case.new, FILM)
    placed = {frame for span in match.unsure for frame in range(span.start, span.stop)}
    for run in match.runs:
        assert abs(run.start - run.old_in + run.late_s * FILM + run.old_in / 1001) < 0.5
        placed |= set(range(int(run.old_in), int(run.old_in) + run.stop - run.start))
    assert len(placed) == 1440


@pytest.mark.parametrize("make", [scene, music])
@pytest.mark.parametrize("seed", range(3))
def test_unrelated_guides_give_no_runs(make, seed):
    old, new = guide(make(seed, 40)), guide(make(seed + 10, 40))
    assert match_guides(old, new, FILM).runs == []
    assert heard(old, new, FILM) == []


@pytest.mark.parametrize("samples", [0, 1, 200, 400, 700, 8000])
@pytest.mark.parametrize("level", [0, 1])
def test_empty_short_and_silent_guides_are_unsure(samples, level):
    whole, odd = guide(talk()), guide(talk(99))[:samples] * level
    match = match_guides(whole, odd, FILM)
    assert match.runs == []
    assert sum(span.stop - span.start for span in match.unsure) == 480
    assert match_guides(odd, whole, FILM).runs == heard(odd, whole, FILM) == heard(whole, odd, FILM) == []
    assert all(run.old_in == run.start for run in match_guides(odd, odd, FILM).runs)


def test_heard_bridges_only_short_silence_and_reads_mapped_files(tmp_path):
    sound = muted(muted(talk(), 100, 108), 200, 260)
    np.save(tmp_path / "old.npy", guide(sound))
    np.save(tmp_path / "new.npy", guide(assembled([Clip(10, 390), Clip(420, 60, slip=48)], sound, sound, FILM)))
    spans = heard(*(np.load(tmp_path / name, mmap_mode="r") for name in ("old.npy", "new.npy")), FILM)
    assert [(span.start, span.stop) for span in spans] == [(0, 190), (250, 390), (390, 450)]
    assert [span.shift_s for span in spans] == [Fraction(-10, 24), Fraction(-10, 24), pytest.approx(-1.249, abs=1e-5)]
