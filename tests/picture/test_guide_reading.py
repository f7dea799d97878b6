from fractions import Fraction

import numpy as np
import pytest
import soundfile
from coded_movies import CLICK_S, DNXHR, Studio, click, click_in

from hitpoint.picture.fingerprint import GUIDE_RATE
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.movie import frames_of, open_movie
from hitpoint.picture.reading.downsampling import Downsampler
from hitpoint.timeline.timecode import RATES
from movies import SOUND_RATE, ffmpeg


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("guides"))


def guide_of(path, samples, rate=SOUND_RATE, subtype="PCM_16"):
    soundfile.write(path, samples, rate, subtype)
    return make_fingerprint(path).guide


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [
        ("a.wav", 48_000, "PCM_24"),
        ("a.wav", 44_100, "FLOAT"),
        ("a.wav", 8_000, "PCM_16"),
        ("a.wav", 47_952, "PCM_U8"),
        ("a.aiff", 96_000, "PCM_16"),
        ("a.flac", 48_000, "PCM_24"),
        ("a.caf", 48_000, "DOUBLE"),
        ("a.rf64", 48_000, "PCM_32"),
        ("a.w64", 22_050, "PCM_16"),
    ],
)
def test_a_click_keeps_its_time_and_its_level(tmp_path, name, rate, subtype):
    guide = guide_of(tmp_path / name, click(rate=rate), rate, subtype)
    assert len(guide) == 3 * GUIDE_RATE
    assert click_in(guide) == pytest.approx(CLICK_S * SOUND_RATE, abs=0.05)
    assert guide.max() / 32767 == pytest.approx(0.5, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["aac.m4a", "lame.mp3", "vorbis.ogg", "opus.opus", "cover.mp3", "cover.m4a", "cover.flac"]
)
def test_an_encoder_s_delay_is_taken_out_and_a_cover_is_no_picture(studio, name):
    cover = studio.movie("cover.png", "-frames:v 1")
    with_cover = ["-i", cover, *["-map", "0", "-map", "1", "-c:v", "copy", "-disposition:v", "attached_pic"]]
    ffmpeg("-i", studio.sound, *(with_cover if "cover" in name else ()), "-b:a", "128k", studio.folder / name)
    fingerprint = make_fingerprint(studio.folder / name)
    assert (fingerprint.rate, fingerprint.has_picture, fingerprint.notes) == (None, False, ())
    assert fingerprint.frames(RATES["25"]) == 75
    assert click_in(fingerprint.guide) == pytest.approx(CLICK_S * SOUND_RATE, abs=0.5)
    assert list(frames_of(open_movie(studio.folder / name))) == []


@pytest.mark.slow
def test_an_mp3_with_no_header_and_a_closing_tag_is_read_and_its_delay_named(studio):
    path = studio.folder / "bare.mp3"
    ffmpeg("-i", studio.sound, *["-write_xing", "0", "-id3v2_version", "0", "-q:a", "4"], path)
    path.write_bytes(path.read_bytes() + b"LYRICSBEGIN" + b"words " * 300)
    fingerprint = make_fingerprint(path)
    assert "delay" in fingerprint.notes[0]
    assert click_in(fingerprint.guide) / SOUND_RATE - CLICK_S == pytest.approx(0.025, abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reference", "stamp_s"), [(172_972_801, Fraction(172_972_801, 48_000)), (0, None), (2**40, None)]
)
def test_a_bwf_stamp_is_the_start(studio, tmp_path, reference, stamp_s):
    ffmpeg("-i", studio.sound, "-write_bext", 1, "-metadata", f"time_reference={reference}", tmp_path / "a.wav")
    fingerprint = make_fingerprint(tmp_path / "a.wav")
    assert (fingerprint.stamp_s, bool(fingerprint.notes)) == (stamp_s, reference == 2**40)


def heard_at(guide, count):
    """The level at each tenth of a second from the first on."""
    return guide[GUIDE_RATE // 10 :: GUIDE_RATE // 10][:count] / 32767


@pytest.mark.parametrize("channels", [2, 6, pytest.param(16, marks=pytest.mark.slow)])
def test_every_channel_is_heard(tmp_path, channels):
    split = np.stack([click(2, (channel + 1) / 10) for channel in range(channels)], 1)
    levels = heard_at(guide_of(tmp_path / "split.wav", split), channels)
    assert levels.min() > max(0.65 * levels.max(), 0.05)


@pytest.mark.slow
def test_every_track_of_an_mxf_is_heard(studio):
    tracks = range(1, 5)
    moved = ";".join(f"[1]atrim=start={CLICK_S - n / 10:.1f},asetpts=N,apad=whole_dur=3[a{n}]" for n in tracks)
    maps = " ".join(f"-map [a{n}]" for n in tracks)
    path = studio.movie("split.mxf", f"-filter_complex {moved} -map 0 {maps} {DNXHR}")
    levels = heard_at(make_fingerprint(path).guide, 4)
    assert levels.min() > max(0.65 * levels.max(), 0.1)


def test_a_pair_does_not_cancel_and_keeps_its_level(tmp_path):
    assert guide_of(tmp_path / "opposed.wav", np.outer(click(), [1, -1])).max() / 32767 > 0.08
    assert guide_of(tmp_path / "alike.wav", np.outer(click(), [1, 1])).max() / 32767 == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize(("hertz", "gain"), [(3000, 1), (4050, 0), (9000, 0)])
def test_a_tone_passes_or_is_stopped_in_any_blocks_and_from_any_start(hertz, gain):
    start_s = Fraction(1234, 99_991)
    tone = np.sin(2 * np.pi * hertz * (np.arange(44_100) / 44_100 + float(start_s))).astype(np.float32)
    downsampler = Downsampler(44_100, start_s)
    parts = [downsampler.take(block) for block in np.split(tone, [1, 2, 700, 701, 30_000])]
    guide = np.concatenate([samples for _, samples in parts])
    expected = gain * np.sin(2 * np.pi * hertz * (parts[0][0] + np.arange(len(guide))) / GUIDE_RATE)
    assert len(guide) > 7900
    assert np.abs(guide - expected)[100:].max() < 1e-3
