"""A reel from a movie, and the suggestions for it, through the service."""

import json
import time

import numpy as np
import pytest

from hitpoint.store.unchanged import SETTLED_NS
from movies import shot, write_movie
from support import sheet_of

pytestmark = pytest.mark.slow
HOUR = 86400


def three_shots(path, order=(1, 2, 3), **more):
    return str(write_movie(path, np.concatenate([shot(seed, 20 + 4 * seed) for seed in order]), **more))


def frames(spotting):
    """After the first shot."""
    return [found["frame"] - HOUR for found in spotting["suggestions"] if found["frame"] >= HOUR + 24]


def test_the_command_line_starts_a_reel_on_the_movies_clock(cli, user, tmp_path):
    movie = three_shots(tmp_path / "late.mov", fps="29.97df", timecode="23:57:59;00")
    started = cli.run("reel", "start", "By hand", movie, "--json")
    reel = json.loads(started.stdout)["result"]
    # 84 frames on, and the minute drops two labels.
    timeline = {"fps": "29.97df", "start_timecode": "23:57:59;00", "end_timecode": "23:58:01;26", "tail": "extend"}
    output = {"handles_frames": 2, "trim_tails": True}
    assert reel["sheet"] == {"timeline": timeline, "picture": movie, "output": output, "cues": []}
    assert reel["cut"]["name"] == "late"
    assert reel["length_seconds"] == pytest.approx(84 * 1001 / 30000, abs=2e-5)
    first, *cuts = user.call("get_spotting", reel="By hand")["cuts"]
    assert [cut - first for cut in cuts] == [24, 52]
    assert "There is a reel 'by HAND' already" in cli.run("reel", "start", "by HAND", movie).stderr


def test_an_agent_starts_a_reel_and_conforms_it(agent, tmp_path):
    old = three_shots(tmp_path / "old.mov", timecode="01:00:00:00")
    new = three_shots(tmp_path / "new.mov", (2, 3), timecode="01:00:00:00")
    assert agent.result("start_reel", {"reel": "By an agent", "path": old})["sheet"]["picture"] == old
    cue = {"at_timecode": "01:00:01:10", "direction": "a knock"}
    agent.call("apply_ops", {"reel": "By an agent", "ops": [{"type": "cue.add", "patch": cue}]})
    (moved,) = agent.result("conform_cue_sheet", {"reel": "By an agent", "new_cut": new})["cues"]
    assert (moved["status"], moved["new_timecode"]) == ("moved", "01:00:00:10")


def test_a_picture_must_be_at_the_reels_rate_and_time_and_gives_a_clock_to_a_reel_with_none(user, tmp_path):
    user.call("create_reel", reel="Particular", sheet=sheet_of())
    for more, cause in (
        ({"fps": "25"}, "25 fps, not 24"),
        ({"timecode": "01:00:06:00"}, "after the track's end"),
        ({"timecode": "10:00:00:00"}, "runs from 10:00:00:00"),
    ):
        movie = three_shots(tmp_path / "other.mov", **more)
        answer = user.post("/tools/set_picture", json={"reel": "Particular", "path": movie})
        assert cause in answer.json()["error"]["message"]
    sheet = {"timeline": {"duration_seconds": 3}, "cues": [{"at_seconds": 1, "direction": "a knock"}]}
    before = user.call("create_reel", reel="Clockless", sheet=sheet)
    reel = user.finished("set_picture", reel="Clockless", path=movie)["result"]
    assert reel["sheet"]["timeline"] == {"duration_seconds": 3, "fps": "24", "start_timecode": "10:00:00:00"}
    assert (reel["version"], reel["cut"]["name"], reel["sheet"]["cues"]) == (2, "other", before["sheet"]["cues"])


def test_the_old_movies_cuts_are_not_marked_on_another_picture(user, tmp_path):
    old = three_shots(tmp_path / "old.mov", timecode="01:00:00:00")
    other = three_shots(tmp_path / "other.mov", (3, 2, 1), timecode="01:00:00:00")
    time.sleep(SETTLED_NS / 1e9)
    user.finished("start_reel", reel="Swapped", path=old)
    user.finished("set_picture", reel="Swapped", path=other)
    assert user.call("get_spotting", reel="Swapped")["cuts"] == []
    user.call("undo", reel="Swapped")
    assert user.call("get_spotting", reel="Swapped")["cuts"] == [HOUR, HOUR + 24, HOUR + 52]


def test_suggestions_are_offered_only_for_the_picture_and_clock_that_they_were_found_on(user, tmp_path):
    def spotting():
        return user.call("get_spotting", reel="Fitting")

    def edit(kind, **patch):
        user.call("apply_ops", reel="Fitting", ops=[{"type": kind, "patch": patch}])

    movie = three_shots(tmp_path / "unstamped.mov")
    user.call("create_reel", reel="Fitting", sheet=sheet_of(picture=movie))
    user.finished("suggest_cues", reel="Fitting", points="cuts")
    spotted = user.finished("spot_picture", path=movie, start_timecode="01:00:00:00")["result"]["points"]
    assert [found["cue"]["at_timecode"] for found in spotting()["suggestions"]] == [at["timecode"] for at in spotted]
    assert frames(spotting()) == [24, 52]
    assert spotting()["cuts"] == [HOUR, HOUR + 24, HOUR + 52]
    edit("timeline.set", duration_seconds=2)
    assert frames(spotting()) == [24]
    edit("cue.add", at_frame=25, direction="a knock")
    assert frames(spotting()) == []
    edit("timeline.set", duration_seconds=3)
    edit("timeline.set", start_timecode="00:59:59:00")
    assert spotting()["searched"] == []
    user.call("undo", reel="Fitting")
    assert frames(spotting()) == [52]
    three_shots(tmp_path / "unstamped.mov", (3, 2, 1))
    assert (spotting()["suggestions"], spotting()["cuts"]) == ([], [])
    (tmp_path / "unstamped.mov").unlink()
    assert spotting()["searched"] == []
