"""Conforms from made movies. Each old shot has 36 frames, so the truth is plain arithmetic."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from guides import scene
from hitpoint.reels.conforming import plan_conform
from hitpoint.reels.history import undo
from hitpoint.reels.keeping import create_reel, get_reel
from hitpoint.schema.errors import HitpointError
from hitpoint.timeline.timecode import RATES
from movies import shot, write_movie
from refilm import disguised, with_glow
from support import read, save

pytestmark = pytest.mark.slow

HOUR = "01:00:00:00"
A, B, C, D, E = (shot(seed, 48)[6:42] for seed in range(5))
LONG_B = shot(1, 48)
STILL = shot(7, 36, pace=0)
BLACK = np.zeros_like(A)
SOUND = scene(1, 10)
FRAME = 2000


@pytest.fixture
def movie(tmp_path):
    def write(name, *shots, timecode=HOUR, **options):
        return str(write_movie(tmp_path / name, np.concatenate(shots), timecode=timecode, **options))

    return write


def sheet(*cues, frames=144, fps="24", start=HOUR, **keys):
    cues = [cue if isinstance(cue, dict) else {"at_frame": cue} for cue in cues]
    timeline = {"fps": fps, "start_timecode": start, "duration_frames": frames}
    return {"timeline": timeline, "defaults": {"direction": "a knock"}, "cues": cues, **keys}


def conformed(sheet, old, new, **keys):
    return plan_conform({"sheet": sheet, "old_cut": old, "new_cut": new, **keys})


def fates(plan, rate=RATES["24"]):
    start = rate.frame(HOUR)
    return [(cue.status, cue.new_timecode and rate.frame(cue.new_timecode) - start) for cue in plan.cues]


def codes(plan):
    return [warning.code for warning in plan.warnings]


def sound(*spans):
    return np.concatenate([SOUND[start * FRAME : stop * FRAME] for start, stop in spans])


def edl(path, *events):
    """An event is a reel, its first source frame and its length."""
    label = RATES["24"].label
    lines = ["TITLE: cut", "FCM: NON-DROP FRAME"]
    at = 86400
    for number, (reel, first, length) in enumerate(events, 1):
        times = (first, first + length, at, at + length)
        lines.append(f"{number:03}  {reel}  V  C  {' '.join(map(label, times))}")
        at += length
    path.write_text("\n".join(lines))
    return str(path)


def test_cues_follow_their_frames_and_their_cuts(movie):
    old = movie("old.mov", A, B, C, D)
    new = movie(
        "new.mp4", disguised(np.concatenate([A, D[10:], E, LONG_B]), ("regrade", "letterbox"), np.random.default_rng(0))
    )
    cues = (10, 36, 50, 80, 108, 112, 130, {"at_frame": 111, "anchor": "cut"}, {"at_frame": 36, "anchor": "action"})
    plan = conformed(sheet(*cues), old, new)
    assert fates(plan) == [
        ("unchanged", 10),
        ("moved", 98),
        ("moved", 118),
        ("removed", None),
        ("moved", 36),
        ("removed", None),
        ("moved", 48),
        ("moved", 39),
        ("moved", 104),
    ]
    assert [(shot.timecode, shot.frames) for shot in plan.new_shots] == [("01:00:02:14", 36)]
    assert (plan.sheet["timeline"]["duration_frames"], plan.sheet["picture"], plan.warnings) == (146, new, [])


def test_a_flashback_is_listed_with_no_cue_but_slow_motion_and_a_longer_still_are_not(movie):
    old = movie("old.mov", A, B, C, STILL, D)
    new = movie("new.mov", A, B, np.repeat(C, 2, axis=0), STILL, STILL, D, B[6:26])
    plan = conformed(sheet(50, frames=180), old, new)
    assert fates(plan) == [("unchanged", 50)]
    assert [(shot.timecode, shot.frames) for shot in plan.new_shots] == [("01:00:10:12", 20)]
    assert plan.new_shots[0].name == "the old shot at 01:00:01:12 (used again)"


def test_slipped_shots_keep_their_cuts_and_their_action(movie):
    slipped = [shot(seed, 48)[11:47] for seed in range(4)]
    plan = conformed(sheet(36, 38, 50, 72, 100), movie("1.mov", A, B, C, D), movie("2.mov", *slipped))
    assert fates(plan) == [("unchanged", 36), ("removed", None), ("moved", 45), ("unchanged", 72), ("moved", 95)]
    assert plan.warnings == []


def test_a_shot_that_played_twice_and_lost_its_neighbours_is_in_doubt(movie):
    plan = conformed(sheet(0, 10, 108, 118, frames=180), movie("1.mov", A, B, C, A, D), movie("2.mov", B, D, A, C))
    assert fates(plan) == [("review", 72), ("review", 82), ("review", 72), ("review", 82)]


def test_blank_frames_are_told_apart_by_their_colour(movie):
    white, blue = BLACK + 255, BLACK + np.uint8([0, 0, 200])
    plan = conformed(
        sheet(50, 120, frames=180), movie("1.mov", A, white, B, blue, C), movie("2.mov", A, blue, B, white, C)
    )
    assert [frame for _, frame in fates(plan)] == [122, 48]
    flashes = [movie(f"{at}.mov", A, BLACK[:at], white[:1], BLACK[at:], B) for at in (10, 22)]
    assert fates(conformed(sheet(46, frames=109), *flashes))[0] in (("moved", 58), ("review", 58), ("review", 46))


def test_another_reel_with_a_few_frames_in_common_is_in_doubt(movie):
    plan = conformed(sheet(10, 100, frames=108), movie("1.mov", A, B, C), movie("2.mov", C[22:], D, E, shot(8, 36)))
    assert (codes(plan)[0], [cue.status for cue in plan.cues]) == ("little_shared", ["review", "review"])


def test_a_lost_cue_returns_with_its_shot_and_going_back_restores_all(movie):
    first, second, third = movie("1.mov", A, B, C, D), movie("2.mov", A, C[5:], D), movie("3.mov", D, B[4:], A, C)
    original = sheet(10, 36, 50, 72, 74, 120)
    plan = conformed(original, first, second)
    assert [status for status, _ in fates(plan)] == ["unchanged", "removed", "removed", "moved", "removed", "moved"]
    assert conformed(plan.sheet, None, first).sheet["cues"] == original["cues"]
    Path(first).unlink()
    later = conformed(plan.sheet, None, third)
    assert fates(later) == [("moved", frame) for frame in (78, 36, 46, 104, 106, 12)]
    assert all(cue.get("enabled", True) for cue in later.sheet["cues"])


def test_a_lost_cue_is_in_doubt_on_a_home_that_never_saw_its_movie(movie, monkeypatch, tmp_path):
    plan = conformed(sheet(10, 50, 120), movie("1.mov", A, B, C, D), movie("2.mov", A, C, D))
    monkeypatch.setenv("HITPOINT_HOME", str(tmp_path / "elsewhere"))
    later = conformed(plan.sheet, None, movie("3.mov", A, C, B, D))
    assert (later.cues[1].status, later.sheet["cues"][1]["enabled"]) == ("review", False)


def test_a_reel_needs_only_the_new_movie(movie, home):
    old, new = movie("1.mov", A, B, C, D), movie("2.mov", B, C, D)
    create_reel({"reel": "R", "sheet": sheet(50, 120), "cut": old})
    Path(old).unlink()
    shutil.rmtree(home / "cache")
    assert fates(plan_conform({"reel": "R", "new_cut": new})) == [("moved", 14), ("moved", 84)]
    assert get_reel({"reel": "R"}).sheet["picture"] == new
    with pytest.raises(HitpointError, match="conformed already"):
        plan_conform({"reel": "R", "old_cut": movie("same length.mov", C, B, D), "new_cut": new})
    assert undo({"reel": "R"}).sheet["cues"][0]["at_frame"] == 50


def test_a_trimmed_still_is_in_doubt_unless_sound_settles_it(movie):
    cues = sheet(10, 36, 56, 90, frames=108)
    mute = conformed(cues, movie("1.mov", A, STILL, B), movie("2.mov", A, STILL[8:], B))
    assert [cue.status for cue in mute.cues] == ["unchanged", "unchanged", "review", "moved"]
    assert {mute.cues[2].new_timecode, *mute.cues[2].alternatives} >= {"01:00:02:08", "01:00:02:00"}
    old = movie("3.mov", A, STILL, B, sound=sound((0, 108)))
    for spans, place in ((((0, 36), (44, 108)), 48), (((0, 64), (72, 108)), 56)):
        plan = conformed(cues, old, movie(f"{place}.mov", A, STILL[8:], B, sound=sound(*spans)))
        assert fates(plan)[2] == ("moved" if place != 56 else "unchanged", place)


def test_music_that_stayed_put_does_not_settle_a_still(movie):
    old = movie("1.mov", A, STILL, B, sound=sound((0, 108)))
    new = movie("2.mov", A[12:], STILL[8:], B, sound=sound((0, 88)))
    assert [cue.status for cue in conformed(sheet(20, 56, frames=108), old, new).cues] == ["moved", "review"]


def test_slipped_sound_is_reported_and_cues_follow_the_picture(movie):
    old = movie("1.mov", A, B, C, D, sound=sound((0, 144)))
    plan = conformed(sheet(50, 120), old, movie("2.mov", A, B, C, D, sound=sound((0, 72), (69, 141))))
    assert fates(plan) == [("unchanged", 50), ("unchanged", 120)]
    assert codes(plan) == ["sound_slipped"]
    assert "3 frames late from 01:00:03:0" in plan.warnings[0].text


def test_an_explosion_that_comes_later_marks_its_shot(movie):
    def exploding(at):
        return np.array([with_glow(frame, 0.5, 0.5, 0.25) if at <= n < at + 8 else frame for n, frame in enumerate(B)])

    plan = conformed(sheet(10, 46, 80), movie("1.mov", A, exploding(10), C, D), movie("2.mov", A, exploding(20), C, D))
    assert fates(plan) == [("unchanged", 10), ("review", 46), ("unchanged", 80)]
    assert [(shot.timecode, shot.frames) for shot in plan.changed_shots] == [("01:00:01:12", 36)]
    assert codes(plan) == ["shots_look_different"]


def test_burnt_in_timecode_does_not_hold_a_still_in_place(movie):
    def burnt(name, *shots):
        return movie(name, disguised(np.concatenate(shots), ("timecode",), np.random.default_rng(0)))

    plan = conformed(sheet(20, 60), burnt("1.mov", A, STILL, C, D), burnt("2.mov", A[7:], STILL, C, D))
    assert fates(plan) == [("moved", 13), ("moved", 53)]


def test_lists_are_checked_against_their_movies(movie, tmp_path):
    shots = [("A", 100, 36), ("B", 100, 36), ("C", 100, 36), ("D", 100, 36)]
    lists = edl(tmp_path / "1.edl", *shots), edl(tmp_path / "2.edl", shots[0], ("B", 106, 30), *shots[2:])
    pictures = {"old_picture": movie("1.mov", A, B, C, D, timecode=None)}
    cues = sheet(10, 36, 50, 80, 120)
    right = conformed(cues, *lists, **pictures, new_picture=movie("2.mov", A, B[6:], C, D))
    assert (fates(right), right.warnings) == (fates(conformed(cues, *lists)), [])
    wrong = conformed(cues, *lists, **pictures, new_picture=movie("3.mov", A, B[:30], D, C))
    assert fates(wrong) == [("unchanged", 10), ("unchanged", 36), ("review", 50), ("review", 110), ("review", 78)]
    assert [cue.alternatives for cue in wrong.cues[2:]] == [["01:00:01:20"], ["01:00:03:02"], ["01:00:04:18"]]
    assert codes(conformed(cues, *lists, **pictures)) == ["lists_not_checked"]
    with pytest.raises(HitpointError, match="a list and the new cut a movie"):
        conformed(cues, lists[0], str(tmp_path / "2.mov"))
    assert fates(conformed(cues, lists[0], str(tmp_path / "2.mov"), **pictures)) == fates(right)


@pytest.mark.parametrize(("fps", "leader"), [("23.976", "00:59:58:00"), ("29.97df", "00:59:58;00")])
def test_a_leader_is_no_part_of_the_sheet(movie, fps, leader):
    rate = RATES[fps]
    old = movie("1.mov", A, B, C, D, fps=fps, timecode=rate.label(rate.frame(HOUR)))
    new = movie("2.mov", shot(9, 2 * rate.base), A, C, D, fps=fps, timecode=leader)
    plan = conformed(sheet(10, 80, fps=fps), old, new)
    assert fates(plan, rate) == [("unchanged", 10), ("moved", 44)]
    assert (plan.sheet["timeline"], plan.new_shots) == (sheet(frames=108, fps=fps)["timeline"], [])
    assert conformed(plan.sheet, None, old).warnings == plan.warnings == []


def test_guide_tracks_move_a_cue_to_the_sample(tmp_path):
    old = str(save(tmp_path / "1.wav", SOUND))
    new = str(save(tmp_path / "2.wav", 0.5 * np.delete(SOUND, np.s_[96_000 : 96_000 + 12_345])))
    cues = sheet(20, {"at_samples": 300_100}, {"at_seconds": 7.0}, 200, frames=240)
    plan = conformed(cues, old, new)
    assert [cue.status for cue in plan.cues] == ["unchanged", "moved", "moved", "moved"]
    _, samples, seconds, frames = plan.sheet["cues"]
    assert samples["at_samples"] == 300_100 - 12_345
    assert round(seconds["at_seconds"] * 48_000) == 336_000 - 12_345
    assert round(frames["at_frame"] * FRAME + frames["offset_ms"] * 48) == 400_000 - 12_345
    assert "picture" not in plan.sheet


def test_what_cannot_be_compared_is_refused_with_its_cause(movie, tmp_path):
    old = movie("old.mov", A, BLACK, B)
    for new, cause in (
        (movie("other.mov", C, BLACK, D), "have no picture in common"),
        (movie("pal.mov", A, B, fps="25"), "The new cut is at 25 fps, and the sheet at 24"),
        (str(save(tmp_path / "guide.wav", SOUND)), "old.* has no sound"),
    ):
        with pytest.raises(HitpointError, match=cause):
            conformed(sheet(10, frames=108), old, new)


def test_the_command_follows_two_movies_and_shows_the_frames_to_review(cli, movie, tmp_path, hit_file):
    old, new = movie("cut3.mov", A, STILL, B), movie("cut4.mov", A[6:], STILL[8:], B)
    cues = [{"at_frame": frame, "audio_path": "hit.wav", "sync": "start"} for frame in (56, 90)]
    (tmp_path / "reel1.yaml").write_text(yaml.safe_dump(sheet(*cues, frames=108) | {"defaults": {}}))
    done = cli.run("conform", tmp_path / "reel1.yaml", "--old", old, "--new", new, "--render", "-o", tmp_path / "out")
    assert "1 moved, 1 review" in done.stdout
    assert yaml.safe_load((tmp_path / "out" / "reel1.cut4.yaml").read_text())["picture"] == "../cut4.mov"
    assert Image.open(tmp_path / "out" / "review frames.jpg").width > 3 * 320
    assert "01:00:00:06 01:00:01:12 01:00:00:00 01:00:01:06" in (tmp_path / "out" / "changes.edl").read_text()
    track = max((tmp_path / "out").rglob("*.wav"), key=lambda path: len(read(path)))
    assert np.abs(read(track)[76 * FRAME :][: len(read(hit_file))]).argmax() == np.abs(read(hit_file)).argmax()


@pytest.mark.parametrize("with_lists", [False, True], ids=["movies", "lists and movies"])
@pytest.mark.parametrize(
    ("second", "events", "end"),
    [
        ([B[:-8]], [("B", 6, 28)], 64),
        ([LONG_B[6:]], [("B", 6, 42)], 78),
        ([B, E], [("B", 6, 36), ("E", 6, 36)], 72),
        ([E[:12], B], [("E", 6, 12), ("B", 6, 36)], 84),
    ],
    ids=["trimmed", "extended", "a shot after", "a shot before"],
)
def test_an_end_stays_on_the_cut_that_closes_its_shot(movie, tmp_path, second, events, end, with_lists):
    cues = sheet({"at_frame": 4, "ends": {"at_frame": 72}}, 120)
    old, new = movie("1.mov", A, B, C, D), movie("2.mov", A, *second, C, D)
    if with_lists:
        a, b, c, d = ((name, 6, 36) for name in "ABCD")
        lists = edl(tmp_path / "1.edl", a, b, c, d), edl(tmp_path / "2.edl", a, *events, c, d)
        plan = conformed(cues, *lists, old_picture=old, new_picture=new)
    else:
        plan = conformed(cues, old, new)
    assert (plan.cues[0].status, plan.sheet["cues"][0]["ends"]) == (
        "moved" if end != 72 else "unchanged",
        {"at_frame": end},
    )


def test_guide_tracks_move_an_edge_as_finely_as_its_unit_allows(tmp_path):
    old = str(save(tmp_path / "1.wav", SOUND))
    new = str(save(tmp_path / "2.wav", 0.5 * np.delete(SOUND, np.s_[96_000 : 96_000 + 12_345])))
    ends = [{"at_samples": 300_100}, {"at_seconds": 7.0}, {"at_frame": 200}]
    on_its_cue = {"at_seconds": 7.0, "starts": {"at_frame": 10}, "ends": {"at_frame": 168}}
    cues = sheet(*({"at_frame": 20, "ends": end} for end in ends), on_its_cue, frames=240)
    plan = conformed(cues, old, new)
    assert [cue.status for cue in plan.cues] == ["moved"] * 4
    samples, seconds, frames, top = (cue["ends"] for cue in plan.sheet["cues"])
    assert samples == {"at_samples": 300_100 - 12_345}
    assert round(seconds["at_seconds"] * 48_000) == 336_000 - 12_345
    assert frames == {"at_frame": 194}
    assert top == {"at_seconds": plan.sheet["cues"][3]["at_seconds"]} == seconds
    assert conformed(plan.sheet, new, old).sheet["cues"][0]["ends"] == ends[0]
