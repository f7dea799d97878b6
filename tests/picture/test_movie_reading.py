"""What FFmpeg's own program wrote is read frame for frame, and the sound to the sample."""

import struct
from fractions import Fraction
from itertools import islice

import av
import numpy as np
import pytest
from coded_movies import (
    CLICK_S,
    DNXHR,
    FRAMES,
    H264,
    HEVC,
    Studio,
    click,
    click_in,
    number_in,
    numbered,
    small_movie,
)

from hitpoint.picture.fingerprint import GUIDE_RATE
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.movie import frames_of, open_movie, upright
from hitpoint.schema.errors import HitpointError
from hitpoint.timeline.timecode import RATES
from movies import SOUND_RATE, ffmpeg, shot, write_movie

slow = pytest.mark.slow
PCM = "-c:a pcm_s24le"
EXACT = 0.05
"""In samples at 48 kHz."""
CODED = 0.5
MILLISECOND = 48


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("movies"))


def check_frames(path, expected):
    """The fingerprint and `frames_of`, from the start and after a seek, show the expected pictures."""
    movie = open_movie(path)
    fingerprint = make_fingerprint(path)
    assert list(map(number_in, fingerprint.luma)) == list(expected)
    assert movie.seconds * movie.rate.fps == len(expected)
    for first in (0, 1, 10, 11, 12, 13, 23, 35, len(expected) - 1, len(expected)):
        found = [number_in(upright(frame, 64).to_ndarray()) for frame in islice(frames_of(movie, first), 3)]
        assert found == list(expected[first : first + 3]), first
    return fingerprint


def test_a_movie_gives_its_rate_timecode_frames_and_guide(tmp_path):
    path = small_movie(tmp_path / "cut 3.mov", 48, fps="29.97df", timecode="00:59:58;00", sound=click(2))
    fingerprint = check_frames(path, range(48))
    assert (fingerprint.name, fingerprint.rate.name, fingerprint.notes) == ("cut 3", "29.97df", ())
    assert fingerprint.rate.label(fingerprint.start(RATES["24"])) == "00:59:58;00"
    assert len(fingerprint.guide) == round(48 * 1.001 / 30 * GUIDE_RATE)
    assert click_in(fingerprint.guide) == pytest.approx(CLICK_S * SOUND_RATE, abs=EXACT)


@slow
@pytest.mark.parametrize(
    ("name", "options", "fps", "samples_off"),
    [
        ("h264.mp4", f"{H264} -c:a aac", "23.976", CODED),
        ("open-gop.mp4", f"{H264}:open-gop=1 -c:a aac -ar 44100", "25", CODED),
        ("fragments.mp4", f"{H264} -c:a aac -movflags frag_keyframe+empty_moov", "25", CODED),
        ("full-range.mov", f"{H264} -pix_fmt yuvj420p {PCM}", "30", EXACT),
        ("interlaced.mov", f"{H264} -flags +ildct+ilme {PCM}", "29.97", EXACT),
        ("timescale-600.mov", f"{H264} -video_track_timescale 600 {PCM}", "23.976", EXACT),
        ("hevc-10.mp4", f"{HEVC} -pix_fmt yuv420p10le -c:a aac", "50", None),
        ("prores.mov", f"-c:v prores -pix_fmt yuv422p10le {PCM}", "24", EXACT),
        ("prores-4444.mov", f"-c:v prores -pix_fmt yuva444p10le {PCM}", "48", None),
        ("rgb.mov", f"-c:v qtrle {PCM}", "24", EXACT),
        ("planar-rgb.mkv", f"-c:v libx264rgb -preset ultrafast {PCM}", "24", EXACT),
        ("packed.mov", f"-c:v rawvideo -pix_fmt uyvy422 {PCM}", "24", EXACT),
        ("dnxhr.mxf", f"-map 0 -map 1 -map 1 -map 1 {DNXHR} {PCM}", "29.97", EXACT),
        ("xdcam.mxf", f"-c:v mpeg2video -q:v 2 -g 12 -bf 2 -pix_fmt yuv422p {PCM}", "25", EXACT),
        ("streamed.mxf", f"{DNXHR} {PCM} -seekable 0", "25", EXACT),
        ("h264.mxf", f"{H264} {PCM}", "23.976", EXACT),
        ("h264.mkv", f"{H264} -c:a aac", "23.976", CODED),
        ("hevc.mkv", f"{HEVC} -pix_fmt yuv420p -c:a flac", "59.94", None),
        ("vp8.webm", "-c:v libvpx -g 12 -pix_fmt yuv420p -c:a libvorbis", "29.97", MILLISECOND),
        ("vp9.webm", "-c:v libvpx-vp9 -cpu-used 8 -g 12 -pix_fmt yuv420p -c:a libopus", "24", MILLISECOND),
        ("live.webm", "-c:v libvpx -g 12 -pix_fmt yuv420p -live 1 -c:a libopus", "23.976", MILLISECOND),
    ],
)
def test_each_container_and_codec_gives_the_same_movie(studio, name, options, fps, samples_off):
    fingerprint = check_frames(studio.movie(name, options, fps), range(FRAMES))
    assert (fingerprint.rate.name, fingerprint.notes, fingerprint.aspect) == (fps, (), 16 / 9)
    # Black, white, and the grey; then the red's Cb and Cr, by BT.601.
    assert fingerprint.luma[1, [9, 9, 27], [20, 3, 16]].tolist() == pytest.approx([0, 255, 64], abs=2)
    assert fingerprint.chroma[1, :, 7, [3, 12]].astype(int) == pytest.approx(np.array([[128, 128], [101, 208]]), abs=3)
    shown = upright(next(frames_of(open_movie(studio.folder / name), 1)), 64).to_ndarray()
    red = [213, 55, 36] if DNXHR in options else [200, 40, 40]  # DNxHR is always read as BT.709.
    assert shown[27, [16, 48]].astype(int) == pytest.approx(np.array([[64, 64, 64], red]), abs=4)
    late_s = 0
    if "opus" in options:  # Some versions of FFmpeg write the picture late by the delay of Opus.
        query = "-select_streams v -show_entries stream=start_time -of csv=p=0"
        late_s = float(ffmpeg(*query.split(), studio.folder / name, program="ffprobe"))
    if samples_off:
        assert click_in(fingerprint.guide) == pytest.approx((CLICK_S - late_s) * SOUND_RATE, abs=samples_off)


@slow
@pytest.mark.parametrize(
    ("name", "options", "fps", "label"),
    [
        ("a.mov", H264, "23.976", "00:59:52:00"),
        ("b.mp4", H264, "59.94df", "01:01:00;04"),
        ("c.mov", H264, "59.94", "01:00:00:45"),
        ("d.mov", H264, "25", "23:59:59:24"),
        ("e.mov", H264, "24", "00:00:00:00"),
        ("f.mxf", DNXHR, "29.97df", "09:59:59;29"),
        ("g.mkv", H264, "29.97df", "01:00:00;02"),
        ("h.mov", f"{H264} -use_editlist 0", "24", "01:00:00:00"),
    ],
)
def test_the_timecode_and_its_drop_flag_are_read(studio, name, options, fps, label):
    movie = open_movie(studio.movie(name, f"{options} -an -frames:v 8 -timecode {label}", fps))
    assert (movie.rate.name, movie.stamp_s, movie.notes) == (fps, RATES[fps].frame(label) / RATES[fps].fps, ())


def patched(path, after, offset, value, occurrence=-1):
    """Writes bytes at an offset from the name of an atom."""
    data = bytearray(path.read_bytes())
    at = [place for place in range(len(data)) if data.startswith(after, place)][occurrence] + offset
    data[at : at + len(value)] = value
    path.write_bytes(data)
    return path


def test_a_timecode_track_that_the_picture_does_not_refer_to_counts(tmp_path):
    path = patched(small_movie(tmp_path / "a.mov", timecode="01:00:00:05"), b"tref", 0, b"free")
    with av.open(str(path)) as container:
        assert "timecode" not in container.streams.video[0].metadata
    assert open_movie(path).stamp_s == 3600 + Fraction(5, 24)


def test_an_edit_of_the_timecode_track_counts_also_past_midnight(tmp_path):
    path = small_movie(tmp_path / "a.mov", timecode="23:59:59:20")
    with av.open(str(path)) as container:
        ticks = int(Fraction(6, 24) / container.streams.data[0].time_base)
    assert open_movie(patched(path, b"elst", 16, struct.pack(">i", ticks))).stamp_s == Fraction(2, 24)


def test_timecode_that_counts_pairs_of_frames_is_doubled(tmp_path):
    path = small_movie(tmp_path / "a.mov", fps="50", timecode="01:00:00:20")
    data = path.read_bytes()
    at_50 = struct.pack(">I", 180_020)
    assert data.count(at_50) == 1
    path.write_bytes(data.replace(at_50, struct.pack(">I", 90_010)))
    entry = [place for place in range(len(data)) if data.startswith(b"tmcd", place)][-1]
    assert data[entry + 28] == 50
    patched(path, b"tmcd", 20, struct.pack(">IIB", 25, 1, 25))
    assert open_movie(path).stamp_s == 3600 + Fraction(10, 25)


def test_a_timecode_that_cannot_be_is_named_and_not_used(tmp_path):
    movie = open_movie(small_movie(tmp_path / "a.mkv", timecode="01:00:00:27"))
    assert movie.stamp_s is None
    assert "01:00:00:27" in movie.notes[0]


@slow
@pytest.mark.parametrize(
    ("source", "options", "start_s", "first"),
    [
        ("cut.mp4", f"{H264} -c:a aac", 0.75, 18),
        ("cut.mp4", f"{H264} -c:a aac", 0.6, 15),
        ("cut.mp4", f"{H264} -c:a aac", 0.51, 13),
        ("cut-open.mov", f"{H264}:open-gop=1 {PCM}", 1.1, 27),
        ("cut-prores.mov", f"-c:v prores {PCM}", 0.6, 15),
    ],
)
def test_an_edit_list_hides_frames_and_keeps_the_sound_with_the_rest(studio, source, options, start_s, first):
    ticks = "-video_track_timescale 48000"  # A coarser clock would round the edit by more than a sample.
    path = studio.copy(studio.movie(source, f"{options} {ticks}"), f"{start_s}-{source}", f"-ss {start_s}", ticks)
    fingerprint = check_frames(path, range(first, FRAMES))
    assert fingerprint.notes == ()
    assert click_in(fingerprint.guide) == pytest.approx((CLICK_S - first / 24) * SOUND_RATE, abs=CODED)


@slow
def test_frames_that_cannot_be_decoded_at_the_start_of_a_copy_are_not_counted(studio):
    source = studio.movie("open.mkv", f"{H264}:open-gop=1 {PCM}")
    path = studio.copy(source, "open-from-1.mkv", "-ss 1.2")
    shown = np.frombuffer(ffmpeg("-i", path, *["-vsync", "0", "-pix_fmt", "gray", "-f", "rawvideo", "-"]), np.uint8)
    expected = list(map(number_in, shown.reshape(-1, 144, 256)))
    fingerprint = check_frames(path, expected)
    assert (expected[0] % 12, fingerprint.notes) == (0, ())
    assert click_in(fingerprint.guide) == pytest.approx((CLICK_S - expected[0] / 24) * SOUND_RATE, abs=MILLISECOND)


@slow
@pytest.mark.parametrize("suffix", ["mov", "mkv"])
def test_streams_that_start_at_different_times_stay_in_sync(studio, suffix):
    options = f"{H264} -vsync passthrough {PCM}"
    late_picture = studio.movie(f"late-picture.{suffix}", options, "25", picture_input="-itsoffset 0.4")
    late_sound = studio.movie(f"late-sound.{suffix}", options, "25", sound_input="-itsoffset 0.333")
    for path, click_s in ((late_picture, CLICK_S - 0.4), (late_sound, CLICK_S + 0.333)):
        assert click_in(check_frames(path, range(FRAMES)).guide) == pytest.approx(click_s * SOUND_RATE, abs=EXACT)


@slow
def test_a_picture_that_starts_late_has_the_timecode_of_its_own_first_frame(studio):
    options = f"{H264} -vsync passthrough -timecode 01:00:00:00"
    movie = open_movie(studio.movie("late-timecode.mov", options, "25", picture_input="-itsoffset 0.4"))
    assert movie.stamp_s == 3600 + Fraction(10, 25)
    assert "01:00:00:10" in movie.notes[0]


@slow
def test_a_gap_in_the_sound_is_silence(studio):
    path = studio.movie("gap.mkv", f"{H264} -af aselect=not(between(t\\,0.5\\,1)) {PCM}")
    assert click_in(make_fingerprint(path).guide) == pytest.approx(CLICK_S * SOUND_RATE, abs=MILLISECOND / 2)


@slow
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_dropped_frames_are_filled_and_named(studio, suffix):
    path = studio.movie(f"dropped.{suffix}", f"{H264} -vf select=not(between(n\\,10\\,13)) -vsync vfr -an", "23.976")
    fingerprint = check_frames(path, [9 if 10 <= number <= 13 else number for number in range(FRAMES)])
    (note,) = fingerprint.notes
    assert fingerprint.rate.name == "23.976"
    assert all(words in note for words in (path.name, "variable frame rate", "23.976 fps"))
    assert open_movie(path).notes == (note,)


def test_a_variable_rate_is_read_by_its_time_stamps(tmp_path):
    milliseconds = np.cumsum([0, *np.random.default_rng(1).choice([36, 38, 40, 42, 44, 15, 95], 59)])
    with av.open(str(tmp_path / "phone.mp4"), "w") as movie:
        video = movie.add_stream("libx264", width=64, height=36, time_base=Fraction(1, 1000), options={"bf": "0"})
        for picture, stamp in zip(numbered(60, (64, 36)), milliseconds, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = int(stamp), Fraction(1, 1000)
            movie.mux(video.encode(frame))
        movie.mux(video.encode())
    movie = open_movie(tmp_path / "phone.mp4")
    assert (movie.rate.name, len(movie.notes)) == ("25", 1)
    assert movie.seconds == pytest.approx(milliseconds[-1] / 1000, abs=0.12)
    middles = 40 * np.arange(int(movie.seconds * 25)) + 20
    check_frames(movie.path, list(np.searchsorted(milliseconds, middles) - 1))


@slow
@pytest.mark.parametrize(
    ("name", "fps"), [("15.mp4", "15"), ("12.5.mkv", "12.5"), ("120.mov", "120"), ("24.5.mkv", "24.5")]
)
def test_another_rate_is_refused_by_name(studio, name, fps):
    with pytest.raises(HitpointError, match=f"{name} runs at {fps} fps"):
        open_movie(studio.movie(name, f"{H264} -an", fps))


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, False), (180, False), (270, False), (0, True), (90, True)])
@slow
def test_a_turned_picture_is_as_ffmpeg_shows_it(tmp_path, degrees, mirrored):
    path = tmp_path / "turned.mp4"
    with av.open(str(path), "w") as movie:
        video = movie.add_stream("libx264", 24, {"crf": "8"}, width=160, height=90)
        video.set_display_rotation(degrees, hflip=mirrored)
        for picture in shot(1, 3):
            movie.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        movie.mux(video.encode())
    shown = ffmpeg(
        "-i", path, *["-frames:v", "1", "-vf", "scale=64:36:flags=area", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    )
    fingerprint = make_fingerprint(path)
    assert np.abs(fingerprint.luma[0].ravel() - np.frombuffer(shown, np.uint8).astype(int)).mean() < 1.5
    width, height = (90, 160) if degrees % 180 else (160, 90)
    assert fingerprint.aspect == width / height
    shown = ffmpeg("-i", path, *["-frames:v", "1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"])
    picture = upright(next(frames_of(open_movie(path))), width).to_ndarray()
    assert np.abs(picture - np.frombuffer(shown, np.uint8).reshape(height, width, 3).astype(int)).mean() < 3


@slow
def test_anamorphic_pixels_are_made_square(studio):
    in_stream = studio.movie("squeezed.mp4", f"{H264} -vf setsar=4/3 -an")
    in_container = studio.copy(studio.movie("square.mov", f"{H264} -an"), "squeezed.mov", after="-aspect 64:27")
    for path in (in_stream, in_container):
        assert make_fingerprint(path).aspect == 64 / 27
        assert upright(next(frames_of(open_movie(path), 5)), 128).height == 54


@slow
def test_a_change_of_size_changes_no_thumbnail(studio):
    vp8 = "-c:v libvpx -pix_fmt yuv420p -an"
    studio.movie("large.webm", f"{vp8} -frames:v 30")
    studio.movie("small.webm", f"{vp8} -vf trim=start_frame=30,setpts=PTS-STARTPTS,scale=96:80")
    (studio.folder / "both.txt").write_text("file large.webm\nfile small.webm\n")
    path = studio.copy(studio.folder / "both.txt", "both.webm", "-f concat")
    check_frames(path, range(FRAMES))
    frames = list(frames_of(open_movie(path), 29))[:2]
    assert [(frame.width, upright(frame, 64).height) for frame in frames] == [(256, 36), (96, 36)]


@slow
def test_the_decoder_s_shortcut_does_not_build_up(tmp_path):
    path = write_movie(tmp_path / "coarse.mp4", shot(3, 120, (256, 144)), crf=32)
    planes = np.frombuffer(ffmpeg("-i", path, *["-vf", "extractplanes=y", "-f", "rawvideo", "-"]), np.uint8)
    expected = (planes.reshape(-1, 36, 4, 64, 4).mean((2, 4)) - 16) * 255 / 219
    assert np.abs(make_fingerprint(path).luma - expected.clip(0, 255)).mean((1, 2)).max() < 0.5


@pytest.mark.parametrize("size", [(90, 50), (48, 30)])
def test_a_thumbnail_is_the_average_of_its_area(tmp_path, size):
    noise = np.random.default_rng(2).integers(0, 256, (2, size[1], size[0], 1), np.uint8).repeat(3, 3)
    path = write_movie(tmp_path / "noise.mp4", noise, crf=0)
    luma = next(frames_of(open_movie(path))).to_ndarray()[: size[1]]
    fine = ((luma - 16.0) * 255 / 219).repeat(36, 0).repeat(64, 1)
    assert np.abs(make_fingerprint(path).luma[0] - fine.reshape(36, size[1], 64, size[0]).mean((1, 3))).max() <= 0.501
