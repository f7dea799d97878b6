"""Which movie the dashboard gets for a delivery, and how its bytes are served."""

import json

import pytest
from coded_movies import click, small_movie

from counted_movies import write_numbered
from hitpoint.service.http.media import SHORT_BYTES

pytestmark = pytest.mark.slow


def sheet_with(movie, hit_file, **more):
    cues = [{"at_frame": 2, "audio_path": str(hit_file)}]
    return {"timeline": {"fps": "24", "duration_frames": 72}, "cues": cues, "picture": str(movie), **more}


def test_a_delivery_has_the_movie_that_it_was_rendered_to(user, tmp_path, hit_file):
    old = small_movie(tmp_path / "old.mov", sound=click(1, 0.5))
    new = small_movie(tmp_path / "new.mov", 30)
    user.call("create_reel", reel="Delivered picture", sheet=sheet_with(old, hit_file))
    (tmp_path / "r2.json").write_text(json.dumps(sheet_with(new, hit_file, name="Second")))
    show = user.finished("render_show", reels=[{"reel": "Delivered picture"}, str(tmp_path / "r2.json")])
    reviewed = user.finished("render_cue_sheet", **sheet_with(old, hit_file, markers=["review_movie"]))
    user.call("apply_ops", reel="Delivered picture", ops=[{"type": "sheet.set", "patch": {"picture": str(new)}}])

    def picture(**source):
        return user.call("get_picture", **source)["picture"]

    folders = user.get(f"/jobs/{show['job_id']}/reels").json()["reels"]
    assert [picture(job_id=show["job_id"], folder=name)["name"] for name in folders] == ["old.mov", "new.mov"]
    assert picture(reel="Delivered picture")["name"] == "new.mov"
    assert picture(job_id=reviewed["job_id"])["has_sound"]
    old.unlink()
    stand_in = picture(job_id=reviewed["job_id"])
    assert reviewed["result"]["files"]["review_movie"].endswith(stand_in["name"])
    assert not stand_in["has_sound"]


def test_an_open_range_of_a_proxy_gets_a_short_answer(user, tmp_path):
    movie = write_numbered(tmp_path / "grainy.mov", 120, codec="h264", sides=(), grain=110)
    key = user.call("get_picture", path=str(movie))["picture"]["picture_key"]
    assert user.finished("make_proxy", picture_key=key)["state"] == "complete"
    whole = user.get(f"/pictures/{key}/video").content
    assert len(whole) > SHORT_BYTES + 100
    part = user.get(f"/pictures/{key}/video", headers={"Range": "bytes=100-"})
    assert part.headers["content-range"] == f"bytes 100-{99 + SHORT_BYTES}/{len(whole)}"
    assert part.content == whole[100 : 100 + SHORT_BYTES]
    assert user.get(f"/pictures/{'0' * 32}/video").status_code == 404
