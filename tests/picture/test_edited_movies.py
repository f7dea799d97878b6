"""Movies with cuts in their edit lists. Each frame shows its number, so the truth follows from the edits."""

import random
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
import soundfile
from coded_movies import CLICK_S, FRAMES, H264, HEVC, Studio, click_in, number_in
from edit_lists import with_cuts

from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.movie import frames_of, open_movie, upright
from hitpoint.schema.errors import HitpointError
from hitpoint.store.formats.sound_track import read_sound_track
from hitpoint.timeline.timecode import RATES
from movies import SOUND_RATE, ffmpeg

pytestmark = pytest.mark.slow
EXACT = "-movie_timescale 48000 -timecode 01:00:00:00"
OPEN_GROUPS = f"{H264}:open-gop=1"
CODED = {
    "h264.mov": (f"{H264} -c:a pcm_s24le", "24"),
    "h264.mp4": (f"{H264} -c:a aac -b:a 256k", "23.976"),
    "open.mp4": (f"{OPEN_GROUPS} -c:a aac -b:a 256k -movflags negative_cts_offsets", "25"),
    "hevc.mov": (f"{HEVC} -pix_fmt yuv420p -c:a alac", "24"),
    "prores.mov": ("-c:v prores_ks -profile:v 0 -c:a pcm_s16le", "24"),
}


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("movies"))


def cut(studio, name, *spans, clock=EXACT, **options):
    """A span is a first frame, or None for a gap, and a number of frames."""
    coding, fps = CODED[name]
    source = studio.movie(f"{len(clock)}{name}", f"{coding} {clock}", fps)
    frame_s = 1 / RATES[fps].fps
    in_seconds = [(first and Fraction(first) * frame_s, Fraction(frames) * frame_s) for first, frames in spans]
    return with_cuts(source, studio.folder / f"cut {name}", *in_seconds, **options)


def numbers(fingerprint):
    return list(map(number_in, fingerprint.luma))


@pytest.mark.parametrize("name", CODED)
def test_the_frames_are_those_that_the_edits_name(studio, name):
    chance = random.Random(name)
    for _ in range(4):
        firsts = [chance.randrange(FRAMES) for _ in range(5)]
        spans = [(first, chance.randint(1, min(20, FRAMES - first))) for first in firsts]
        expected = [first + frame for first, frames in spans for frame in range(frames)]
        path = cut(studio, name, *spans)
        fingerprint = make_fingerprint(path)
        assert numbers(fingerprint) == expected, spans
        assert "dropped frames" not in "".join(fingerprint.notes)
        movie = open_movie(path)
        assert movie.stamp_s * movie.rate.fps == movie.rate.frame("01:00:00:00") + firsts[0]
        for first in (spans[0][1] - 1, spans[0][1], chance.randrange(len(expected)), len(expected) - 1):
            found = [number_in(upright(frame, 64).to_ndarray()) for frame in islice(frames_of(movie, first), 3)]
            assert found == expected[first : first + 3], (spans, first)


@pytest.mark.parametrize("name", CODED)
def test_the_sound_stays_with_its_frames(studio, name):
    path = cut(studio, name, (50, 7), (3, 17), (35, 10), (5, 4))
    frame_s = 1 / RATES[CODED[name][1]].fps
    expected = float(CLICK_S + (7 + 17 - 35) * frame_s) * SOUND_RATE
    assert click_in(make_fingerprint(path).guide) == pytest.approx(expected, abs=0.5)
    audio = read_sound_track(path, "").audio[:, 0]
    assert len(audio) == 38 * frame_s * SOUND_RATE
    assert np.average(np.arange(len(audio)), weights=audio**2) == pytest.approx(expected, abs=0.5)


def test_a_guide_track_is_cut_to_the_sample_and_may_be_longer_than_its_source(tmp_path):
    noise = np.random.default_rng(1).integers(-9000, 9000, (SOUND_RATE, 2), np.int16)
    soundfile.write(tmp_path / "noise.wav", noise, SOUND_RATE)
    ffmpeg("-i", tmp_path / "noise.wav", "-c:a", "alac", "-movie_timescale", SOUND_RATE, tmp_path / "noise.m4a")
    spans = [(20_001, 27_999), (7, 1), (13, 40_000)]
    in_seconds = [(Fraction(first, SOUND_RATE), Fraction(count, SOUND_RATE)) for first, count in spans]
    path = with_cuts(tmp_path / "noise.m4a", tmp_path / "cut.m4a", *in_seconds)
    expected = np.concatenate([noise[first : first + count] for first, count in spans])
    assert np.array_equal(read_sound_track(path, "").audio * 32_768, expected)
    assert len(make_fingerprint(path).guide) == round(len(expected) / 6)


def test_edits_on_a_coarse_clock_gain_and_lose_no_frame(studio):
    path = cut(studio, "h264.mp4", (5, 13), (40, 21), (22, 9), clock="-movie_timescale 600")
    fingerprint = make_fingerprint(path)
    assert (numbers(fingerprint), fingerprint.notes) == ([*range(5, 18), *range(40, 61), *range(22, 31)], ())


def test_an_edit_inside_a_frame_gives_each_frame_the_picture_at_its_middle(studio):
    fingerprint = make_fingerprint(cut(studio, "h264.mov", (2.25, 4), (33.5, 6.5)))
    assert numbers(fingerprint) == [3, 4, 5, 33, 34, 35, 36, 37, 38, 39]
    assert click_in(fingerprint.guide) == pytest.approx((3.25 + 36 - 33.5) * 2000, abs=0.5)


def test_a_gap_between_edits_holds_the_picture_and_is_named(studio):
    path = cut(studio, "h264.mov", (None, 6), (3, 2), (None, 3), (35, 3))
    fingerprint = make_fingerprint(path)
    assert numbers(fingerprint) == [3, 4, 4, 4, 4, 35, 36, 37]
    assert click_in(fingerprint.guide) == pytest.approx(6 * 2000, abs=0.5)
    assert "dropped frames" in fingerprint.notes[-1]
    assert len(list(frames_of(open_movie(path), 3))) == 5


def test_a_change_of_speed_and_too_many_edits_are_refused(studio):
    with pytest.raises(HitpointError, match="a change of speed in its edit list"):
        open_movie(cut(studio, "h264.mov", (3, 5), (30, 5), speed=2))
    with pytest.raises(HitpointError, match="10,001 edits"):
        open_movie(cut(studio, "h264.mov", *[(3, 1)] * 10_001))


def test_damage_inside_an_edit_is_named(studio):
    path = cut(studio, "h264.mp4", (3, 5), (14, 55))
    data = bytearray(path.read_bytes())
    middle = data.rindex(b"moov") // 2
    data[middle : middle + 3000] = bytes(3000)
    path.write_bytes(data)
    with pytest.raises(HitpointError, match="is damaged"):
        make_fingerprint(path)
