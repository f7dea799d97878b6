"""A file that cannot be read whole is refused, by its name and with the cause."""

import gc
import os
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from coded_movies import DNXHR, H264, HEVC, numbered, small_movie

from hitpoint.picture.fingerprint_store import fingerprint_of
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.movie import is_movie, open_movie
from hitpoint.schema.errors import HitpointError
from movies import SOUND_RATE, ffmpeg, shot, write_movie

KINDS = {
    "front.mp4": f"{H264} -movflags +faststart",
    "back.mp4": H264,
    "fragments.mp4": f"{H264} -movflags frag_keyframe+empty_moov",
    "hevc.mp4": HEVC,
    "prores.mov": "-c:v prores",
    "dnxhr.mxf": DNXHR,
    "mpeg2.mxf": "-c:v mpeg2video -bf 2",
    "h264.mkv": H264,
    "vp9.webm": "-c:v libvpx-vp9 -cpu-used 8",
    "live.webm": "-c:v libvpx -live 1",
    "guide.wav": "",
    "guide.flac": "-vn",
    "guide.m4a": "-vn -movflags +faststart",
    "guide.mp3": "-vn",
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, 2 * SOUND_RATE)
    source = write_movie(folder / "source.mov", shot(1, 48, (256, 144)), sound=noise)

    def made(name):
        if not (folder / name).exists():
            ffmpeg("-i", source, *KINDS[name].split(), folder / name)
            assert make_fingerprint(folder / name).notes == ()
        return (folder / name).read_bytes()

    return made


def refusal(path, read=fingerprint_of):
    with pytest.raises(HitpointError) as caught:
        read(path)
    assert path.name in caught.value.message
    assert caught.value.hint
    return caught.value.message.replace(str(path), "")


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
def test_a_file_that_is_cut_short_is_refused(whole, tmp_path, home, name):
    data = whole(name)
    for share in (0.1, 0.5, 0.9):
        (tmp_path / name).write_bytes(data[: int(share * len(data))])
        assert "cut short" in refusal(tmp_path / name), share
    assert not list(home.glob("cache/fingerprints/*"))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in KINDS if name != "guide.wav"])
@pytest.mark.parametrize("filling", ["zeros", "noise"])
def test_damage_in_the_middle_is_refused(whole, tmp_path, name, filling):
    data = bytearray(whole(name))
    size = len(data) // 10
    data[5 * size : 6 * size] = bytes(size) if filling == "zeros" else np.random.default_rng(1).bytes(size)
    (tmp_path / name).write_bytes(data)
    assert "damaged" in refusal(tmp_path / name)


def test_what_is_no_movie_is_named(tmp_path):
    assert "No such file" in refusal(tmp_path / "gone.mov")
    (tmp_path / "folder.mov").mkdir()
    assert "not a file" in refusal(tmp_path / "folder.mov")
    for data, words in (
        (b"", "is empty"),
        (b"\1" * 999, "not a movie"),
        (b"\0\0\0\x14ftypqt  " + bytes(99), "damaged"),
    ):
        (tmp_path / "a.mov").write_bytes(data)
        assert words in refusal(tmp_path / "a.mov")
    soundfile.write(tmp_path / "none.wav", np.zeros(0), SOUND_RATE)
    assert "empty" in refusal(tmp_path / "none.wav")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no named pipes among its files")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.mov")
    assert is_movie(tmp_path / "pipe.mov")
    assert "not a file" in refusal(tmp_path / "pipe.mov")


def test_a_still_image_is_refused(tmp_path):
    av.VideoFrame.from_ndarray(numbered(1)[0], "rgb24").save(tmp_path / "poster.png")
    for path in (tmp_path / "poster.png", small_movie(tmp_path / "one.mov", 1), small_movie(tmp_path / "one.mkv", 1)):
        assert is_movie(path)
        assert "still image" in refusal(path)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_movie_that_is_too_long_is_refused_at_once(tmp_path, suffix):
    path = tmp_path / f"long.{suffix}"
    with av.open(str(path), "w") as movie:
        video = movie.add_stream("libx264", 24, {"bf": "0"}, width=64, height=36)
        for picture, stamp in zip(numbered(30, (64, 36)), [*range(29), 4 * 3600 * 24], strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = stamp, Fraction(1, 24)
            movie.mux(video.encode(frame))
        movie.mux(video.encode())
    gc.collect()  # Or a collection of what earlier tests left may be timed.
    started = time.process_time()
    assert "240.0 minutes long" in refusal(path)
    assert time.process_time() - started < 1


def test_a_playlist_opens_nothing(tmp_path):
    small_movie(tmp_path / "real.mp4")
    (tmp_path / "list.mov").write_text("ffconcat version 1.0\nfile real.mp4\n")
    (tmp_path / "list.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.mp4\n#EXT-X-ENDLIST\n")
    with av.open(str(tmp_path / "list.mov")) as unguarded:
        assert unguarded.streams.video
    for name in ("list.mov", "list.m3u8"):
        assert "not a movie" in refusal(tmp_path / name, open_movie)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="Windows has no such names")
@pytest.mark.parametrize("name", ["concat:real.mp4", "file:real.mp4", "cut %03d?#.mp4", "ré ролик.mp4"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    small_movie(tmp_path / "other.mp4", 5).rename(name)
    small_movie(tmp_path / "real.mp4", 9)
    assert len(fingerprint_of(Path(name)).luma) == 5


@pytest.mark.parametrize(
    "data",
    [
        b"TITLE: cut 3\r\nFCM: NON-DROP FRAME\r\n",
        b"001  AX V C 01:00:00:00 01:00:01:00 01:00:00:00 01:00:01:00\n\x1a",
        b'<?xml version="1.0"?><xmeml/>',
        b'{"OTIO_SCHEMA": "Timeline.1"}',
        b"cue,free text,timecode\n",
        b"ID3,mdat\n",
        "name,timecode\n".encode("utf-16"),
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
        b"PK\x03\x04" + bytes(600),
    ],
)
def test_a_list_is_no_movie_whatever_its_name(tmp_path, data):
    for name in ("cut.edl", "cut", "cut.mov"):
        (tmp_path / name).write_bytes(data)
        assert not is_movie(tmp_path / name)


def test_a_movie_is_one_whatever_its_name(tmp_path):
    soundfile.write(tmp_path / "guide.wav", np.zeros(SOUND_RATE), SOUND_RATE)
    for path in (small_movie(tmp_path / "a.mov"), small_movie(tmp_path / "a.mkv"), tmp_path / "guide.wav"):
        renamed = path.replace(tmp_path / "cut.edl")
        assert is_movie(renamed)
        assert open_movie(renamed).seconds == 1
    assert is_movie(tmp_path / "GONE.MOV")
    assert not is_movie(tmp_path / "gone.edl")
