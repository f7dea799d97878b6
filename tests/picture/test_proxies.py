"""Proxies: the movie's frames and guide, by its content, within the cache."""

import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile
from coded_movies import CLICK_S, DNXHR, FRAMES, H264, Studio, number_in, numbered, small_movie
from edit_lists import with_cuts

from counted_movies import LEVEL_PER_S, write_numbered
from hitpoint.picture import known_movies
from hitpoint.picture.known_movies import key_of, movie_of
from hitpoint.picture.mux.proxy import GUIDE_HEADROOM, GUIDE_RATE, KEY_FRAME_EVERY
from hitpoint.picture.proxies import ensure_proxy, find_proxy
from hitpoint.reels.pictures import get_picture
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.home import Home
from hitpoint.store import cache_files
from hitpoint.store.progress import MONITOR, JobStopped, Monitor
from hitpoint.timeline.timecode import RATES

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("movies"))


def proxy_of(path):
    return find_proxy(ensure_proxy({"picture_key": key_of(path)}).picture_key)


def frames_in(path):
    with av.open(str(path)) as movie:
        return list(movie.decode(video=0))


def numbers(frames):
    return [number_in(frame.to_ndarray(format="rgb24")) for frame in frames]


def click_s(proxy):
    return np.abs(soundfile.read(proxy.guide)[0][:, 0]).argmax() / GUIDE_RATE


def cached_files():
    return list((Home.current().cache / "proxies").iterdir())


@pytest.mark.parametrize(
    ("name", "coding", "fps"),
    [
        ("prores.mov", "-c:v prores_ks -c:a pcm_s24le", "23.976"),
        ("dnxhr.mxf", f"{DNXHR} -c:a pcm_s16le", "29.97"),
        ("reordered.mp4", f"{H264} -c:a aac -b:a 256k", "25"),
    ],
)
def test_frame_n_is_the_movie_s_frame_n_at_its_exact_time(studio, name, coding, fps):
    proxy = proxy_of(studio.movie(name, coding, fps))
    frames = frames_in(proxy.picture)
    assert numbers(frames) == list(range(FRAMES))
    assert [frame.pts * frame.time_base for frame in frames] == [n / RATES[fps].fps for n in range(FRAMES)]
    assert max(np.diff([n for n, frame in enumerate(frames) if frame.key_frame] + [FRAMES])) <= KEY_FRAME_EVERY
    assert click_s(proxy) == pytest.approx(CLICK_S, abs=1e-4)


def test_an_edit_list_is_played(studio):
    source = studio.movie("whole.mov", f"{H264} -c:a pcm_s24le -movie_timescale 48000")
    spans = [(Fraction(50, 24), Fraction(7, 24)), (Fraction(31, 24), Fraction(10, 24))]
    proxy = proxy_of(with_cuts(source, studio.folder / "cut.mov", *spans))
    assert numbers(frames_in(proxy.picture)) == [*range(50, 57), *range(31, 41)]
    assert click_s(proxy) == pytest.approx(CLICK_S + (7 - 31) / 24, abs=1e-4)


def test_it_is_upright_and_has_square_pixels(studio, tmp_path):
    frame = frames_in(proxy_of(studio.movie("squeezed.mp4", f"{H264} -vf setsar=4/3 -an")).picture)[0]
    assert frame.width / frame.height == pytest.approx(64 / 27, rel=0.01)
    with av.open(str(tmp_path / "turned.mp4"), "w") as movie:
        video = movie.add_stream("libx264", 24, width=144, height=256)
        video.set_display_rotation(90)
        for picture in numbered(6):
            movie.mux(video.encode(av.VideoFrame.from_ndarray(np.rot90(picture, -1).copy(), "rgb24")))
        movie.mux(video.encode())
    assert numbers(frames_in(proxy_of(tmp_path / "turned.mp4").picture)) == list(range(6))


def test_mono_tracks_are_left_right_and_centre_and_their_sum_may_pass_full_scale(tmp_path):
    movie = write_numbered(tmp_path / "tracks.mov", 48, sides=(9, -2, 8))
    guide, _ = soundfile.read(proxy_of(movie).guide)
    assert len(guide) == 2 * GUIDE_RATE
    expected = 2 * LEVEL_PER_S * (np.array([9, -2]) + 8 * 0.5**0.5)
    assert GUIDE_HEADROOM * guide[-1] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("read_at_once", [0, 10**8])
def test_a_copy_shares_the_proxy_and_a_new_export_does_not(tmp_path, monkeypatch, read_at_once):
    monkeypatch.setattr(known_movies, "READ_AT_ONCE_BYTES", read_at_once)
    movie = small_movie(tmp_path / "a.mp4")
    copy = shutil.copy(movie, tmp_path / "b.mp4")
    key = key_of(movie)
    assert proxy_of(movie) == proxy_of(copy)
    assert len(cached_files()) == 2
    copy.unlink()
    assert get_picture({"path": str(movie)}).picture.playable
    small_movie(movie, 30)
    assert not get_picture({"path": str(movie)}).picture.playable
    with pytest.raises(HitpointError, match=r"a\.mp4 was moved or has changed"):
        movie_of(key)


def test_it_keeps_to_the_cache_s_limit_and_is_pruned_with_it(tmp_path, monkeypatch):
    movie = small_movie(tmp_path / "a.mp4")
    proxy_of(movie)
    list(cache_files.remove(cache_files.surplus(0)))
    assert not get_picture({"path": str(movie)}).picture.playable
    monkeypatch.setenv("HITPOINT_CACHE_GB", "0.000001")
    with pytest.raises(HitpointError, match=r"a\.mp4 does not fit in the cache"):
        proxy_of(movie)
    assert cached_files() == []


def test_a_stop_or_damage_leaves_no_file(studio, tmp_path):
    movie = studio.movie("prores.mov", "-c:v prores_ks -c:a pcm_s24le", "23.976")
    monitor = Monitor(on_progress=lambda told: (told.done, told.total) == (9, FRAMES) and monitor.stop.set())
    token = MONITOR.set(monitor)
    with pytest.raises(JobStopped):
        proxy_of(movie)
    MONITOR.reset(token)
    data = bytearray(movie.read_bytes())
    data[len(data) // 2 : 3 * len(data) // 4] = bytes(3 * len(data) // 4 - len(data) // 2)
    (tmp_path / "torn.mov").write_bytes(data)
    with pytest.raises(HitpointError, match=r"torn\.mov is damaged"):
        proxy_of(tmp_path / "torn.mov")
    assert cached_files() == []
