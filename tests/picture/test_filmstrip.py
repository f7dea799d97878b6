"""What a frame of the filmstrip costs."""

from hitpoint.picture.filmstrip import cached_frame, small_frame
from hitpoint.picture.known_movies import key_of
from movies import shot, write_movie


def test_frames_on_the_way_are_kept_and_an_unwanted_one_is_given_up(tmp_path):
    key = key_of(write_movie(tmp_path / "one shot.mov", shot(1, 40, (64, 36))))
    patience = iter([True] * 10 + [False])
    assert small_frame(key, 39, [5, 20], lambda: next(patience)) is None
    assert [bool(cached_frame(key, frame)) for frame in (4, 5, 20, 39)] == [False, True, False, False]
    assert small_frame(key, 39, [20], lambda: True) == cached_frame(key, 39) != cached_frame(key, 20)
    assert small_frame(key, 20, [], lambda: False) == cached_frame(key, 20) is not None
