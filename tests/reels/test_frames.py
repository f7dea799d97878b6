import numpy as np
import pytest
from numbered_movies import number_of, numbered_movie, shown
from PIL import Image

from hitpoint import flows as api
from hitpoint.picture.contact_sheet import Panel, contact_sheet, pictures_at, thumbnails_at
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.frame_grid import arranged
from hitpoint.reels.frames import get_frames
from hitpoint.schema import limits
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from support import sheet_of

CUE = {"at_seconds": 1, "direction": "a door"}


@pytest.fixture(scope="module")
def stamped(tmp_path_factory):
    return numbered_movie(tmp_path_factory.mktemp("frames") / "cut 1.mov", timecode="10:00:00:00")


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return numbered_movie(tmp_path_factory.mktemp("frames") / "bare.mp4", fps="29.97")


def look(**request):
    result = get_frames({key: str(value) if key == "path" else value for key, value in request.items()})
    return shown(result.model_dump()["frames"], result.picture.path), result


def refused(**request):
    with pytest.raises(HitpointError) as error:
        look(**request)
    return error.value


def test_pictures_and_thumbnails_come_in_the_order_asked_for(stamped):
    frames = [119, 3, 4, 3, 70, 0]
    for pictures in (pictures_at(stamped, frames, 96), thumbnails_at(make_fingerprint(stamped), frames, 96)):
        assert [number_of(picture) for picture in pictures] == frames
        assert {picture.shape for picture in pictures} == {(54, 96, 3)}
    with pytest.raises(HitpointError, match="no frame 120"):
        pictures_at(stamped, [119, 120], 96)


def test_each_label_stands_under_its_own_frame_and_the_movie_s_ends_are_kept_to(stamped):
    frames, result = look(path=stamped, timecodes=["10:00:00:02", "10:00:04:23"], around=2, step=2)
    labels = ["00:00", "00:02", "00:04", "00:06", "04:19", "04:21", "04:23"]
    assert frames == {
        f"10:00:{label}": number for label, number in zip(labels, [0, 2, 4, 6, 115, 117, 119], strict=True)
    }
    assert (result.start_timecode, result.end_timecode, result.notes) == ("10:00:00:00", "10:00:05:00", [])


def test_without_timecodes_the_frames_are_spread_over_the_movie(stamped):
    assert list(look(path=stamped)[0].values()) == list(range(2, 120, 5))


def test_a_start_is_given_only_to_a_movie_that_has_none(stamped, bare):
    assert look(path=bare, timecodes=["00:00:01:00"])[0] == {"00:00:01:00": 30}
    assert look(path=bare, timecodes=["01:01:00;02"], start_timecode="01:00:59;00")[0] == {"01:01:00;02": 30}
    assert look(path=bare, timecodes=["00:00:00:01"], start_timecode="23:59:59:00")[0] == {"00:00:00:01": 31}
    frames, result = look(path=stamped, timecodes=["10:00:00:05"], start_timecode="01:00:00:00")
    assert (frames, "is not used" in result.notes[0]) == ({"10:00:00:05": 5}, True)


def test_what_cannot_be_shown_is_named(stamped, hit_file):
    for label in ("09:59:59:23", "10:00:05:00"):
        outside = refused(path=stamped, timecodes=["10:00:00:00", label])
        assert outside.field == "/timecodes/1"
        assert outside.message.endswith("Its first frame is 10:00:00:00, and its last is 10:00:04:23.")
    assert "That is 38 frames" in refused(path=stamped, timecodes=["10:00:01:00"] * 2, around=9).message
    assert refused(path=stamped, timecodes=["10:00:01:00"], step=5).field == "/step"
    assert refused(path=hit_file).message == "hit.wav has sound, but no picture."
    assert refused(path=stamped.with_name("gone.mov")).code == "not_found"
    assert refused().message == refused(path=stamped, reel="Reel").message == "Name one movie."


@pytest.mark.parametrize("aspect", [9 / 16, 1, 16 / 9, 2.39])
@pytest.mark.parametrize(("groups", "each"), [(1, 1), (1, 36), (12, 3), (7, 5), (2, 17)])
def test_the_image_keeps_to_its_limit_and_a_timecode_fits_under_each_frame(tmp_path, aspect, groups, each):
    rows, width = arranged([[0] * each] * groups, aspect)
    panel = Panel(np.zeros((2 * round(width / aspect / 2), width, 3), np.uint8), "")
    (tmp_path / "sheet.jpg").write_bytes(contact_sheet([[panel] * len(row) for row in rows]))
    with Image.open(tmp_path / "sheet.jpg") as image:
        assert max(image.size) <= limits.SHOWN_PIXELS
    assert (sum(map(len, rows)), width >= 120) == (groups * each, True)


def test_a_reel_s_picture_starts_at_its_timecode_track_or_else_with_the_sheet(stamped, bare):
    api.create_reel({"reel": "A", "sheet": sheet_of(CUE, picture=str(stamped))})
    api.create_reel({"reel": "B", "sheet": sheet_of(CUE, picture=str(bare), timeline={"fps": "29.97df"})})
    api.create_reel({"reel": "C", "sheet": sheet_of(CUE, picture=str(bare))})
    api.create_reel({"reel": "D", "sheet": sheet_of(CUE)})
    assert look(reel="A", timecodes=["10:00:01:00"])[0] == {"10:00:01:00": 24}
    assert look(reel="B", timecodes=["01:00:01:00"])[0] == {"01:00:01;00": 30}
    assert refused(reel="C").message == "bare.mp4 is at 29.97 fps, and the reel at 24."
    assert refused(reel="D").message == "The reel has no picture."
    with acting_as(Caller("agent")):
        assert look(reel="A", timecodes=["10:00:00:07"])[0] == {"10:00:00:07": 7}
        assert "opens no path" in refused(path=stamped).message
    with acting_as(Caller("agent", sees_takes=False)):
        assert refused(reel="A").code == "takes_not_shared"


@pytest.mark.parametrize(("timecode", "label"), [("00:59:59:00", "01:00:00:06"), (None, "01:00:01:06")])
def test_a_reel_whose_movie_is_gone_shows_the_thumbnails_of_its_cut(tmp_path, timecode, label):
    movie = numbered_movie(tmp_path / "cut.mov", 40, timecode=timecode)
    api.create_reel({"reel": "A", "sheet": sheet_of(CUE, picture=str(movie)), "cut": str(movie)})
    whole, before = look(reel="A", timecodes=[label])
    movie.unlink()
    left, after = look(reel="A", timecodes=[label])
    assert whole == left == {label: 30}
    assert (before.thumbnails_only, after.thumbnails_only) == (False, True)
    assert "Only the thumbnails" in after.notes[0]
