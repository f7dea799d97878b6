import os
import re

import pytest

from hitpoint import flows as api
from hitpoint.clients.change_view import print_changes
from hitpoint.clients.sheet_text import changed_text
from hitpoint.reels.frames import get_frames
from hitpoint.reels.pictures import get_picture
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.handover import Handover
from hitpoint.schema.sheet_file import read_sheet
from hitpoint.store import handovers
from movies import shot, write_movie
from support import ROOT, sheet_of

REEL = {"reel": "Reel 1"}
CUE = {"at_seconds": 1, "direction": "a door"}


@pytest.fixture
def movie(tmp_path):
    (tmp_path / "cut 1.mov").write_bytes(b"It is not opened until a reference movie is asked for.")
    return tmp_path / "cut 1.mov"


def set_on_sheet(**patch):
    return api.apply_ops(REEL | {"ops": [{"type": "sheet.set", "patch": patch}]})


def picture_of(state):
    return {key: value for key, value in state.sheet.items() if key.startswith("picture")}


def test_a_reel_has_one_picture_which_an_op_sets_or_clears_and_undo_restores(movie, monkeypatch):
    monkeypatch.chdir(movie.parent)
    assert picture_of(api.create_reel(REEL | {"sheet": sheet_of(CUE, picture=movie.name)})) == {"picture": str(movie)}
    handed = handovers.receive(Handover(purpose="document", name="cut2.mov"), [b"2"], 1, 100).asset_id
    assert picture_of(set_on_sheet(picture_id=handed)) == {"picture_id": handed}
    assert picture_of(set_on_sheet(picture=None)) == {}
    os.utime(handovers.find(handed, "document").path.parent, (0, 0))
    handovers.sweep()
    assert picture_of(api.undo(REEL)) == {"picture_id": handed}
    assert handovers.find(handed, "document").path.read_bytes() == b"2"
    assert picture_of(api.undo(REEL)) == {"picture": str(movie)}
    movie.unlink()
    assert api.plan_cue_sheet(REEL).valid


def test_a_picture_that_is_missing_or_not_the_callers_is_refused(movie):
    api.create_reel(REEL | {"sheet": sheet_of(CUE)})
    with pytest.raises(HitpointError, match="no movie at") as missing:
        set_on_sheet(picture=str(movie.with_name("typo.mov")))
    assert missing.value.field == "/ops/0/patch/picture"
    with pytest.raises(HitpointError, match="one of `picture` and `picture_id`"):
        set_on_sheet(picture=str(movie), picture_id="0" * 64)
    with acting_as(Caller("agent")):
        with pytest.raises(HitpointError, match="opens no path"):
            set_on_sheet(picture=str(movie))
        with pytest.raises(HitpointError, match="opens no path"):
            api.plan_cue_sheet(REEL | {"picture": str(movie), "markers": []})


@pytest.mark.parametrize("first", ["", "picture: cut 1.mov\n"])
def test_a_saved_sheet_names_its_picture_from_its_own_folder(movie, first):
    path = movie.with_name("reel.yaml")
    path.write_text(f"# Mine\ntimeline: {{fps: 24}}\n{first}cues:\n  - {{at_frame: 5}}\n")
    before = read_sheet(path).data
    target = movie.parent / "new" / "reel.yaml"
    assert ("picture: ../cut 1.mov" in changed_text(path, before, before, target)) == bool(first)
    text = changed_text(path, before, before | {"picture": str(movie.with_name("cut 2.mov"))}, target)
    assert text.startswith("# Mine\n")
    assert "picture: ../cut 2.mov\n" in text


@pytest.mark.parametrize("written", ["", "markers: [edl]\n\n# The cues\n"])
def test_a_saved_sheet_gains_a_marker_in_place(tmp_path, written):
    path = tmp_path / "reel.yaml"
    path.write_text(f"timeline: {{fps: 24}}\n{written}cues:\n  - {{at_frame: 5}}\n")
    before = read_sheet(path).data
    text = changed_text(path, before, before | {"markers": ["edl", "movie"]}, path)
    assert (written.replace("edl", "edl, movie") or "markers: [edl, movie]\n") in text


@pytest.mark.parametrize("has_own", [False, True])
def test_a_cut_that_is_a_movie_becomes_the_picture_of_a_reel_with_none(movie, has_own):
    cut = write_movie(movie.with_name("cut.mov"), shot(0, 6))
    sheet = sheet_of(CUE, **({"picture": str(movie)} if has_own else {}))
    reel = api.create_reel(REEL | {"sheet": sheet, "cut": str(cut)})
    assert picture_of(reel) == {"picture": str(movie if has_own else cut)}


@pytest.mark.parametrize("stored", [False, True])
def test_a_sheet_that_asked_for_movies_still_renders_after_a_conform_by_lists(movie, stored):
    cuts = {f"{side}_cut": str(ROOT / "examples" / f"trailer-cut{n}.edl") for side, n in (("old", 1), ("new", 2))}
    timeline = {"fps": "23.976", "start_timecode": "01:00:00:00", "duration_seconds": 90}
    sheet = sheet_of(CUE, picture=str(movie), markers=["Movie", "reaper", "review_movie"], timeline=timeline)
    if stored:
        api.create_reel(REEL | {"sheet": sheet})
    plan = api.plan_conform(cuts | (REEL if stored else {"sheet": sheet}))
    assert (plan.sheet["markers"], picture_of(plan)) == (["reaper"], {})
    assert "and `review_movie`" in next(notice.text for notice in plan.warnings if notice.code == "picture_cleared")
    assert api.plan_cue_sheet(REEL if stored else plan.sheet).valid
    if stored:
        assert api.undo(REEL).sheet["markers"] == ["movie", "reaper", "review_movie"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "is_said"), [("cut3", True), ("cut4", False), ("Reel 1", False)])
def test_a_sheet_that_is_named_like_the_old_cut_is_pointed_out(tmp_path, name, is_said):
    cuts = {key: tmp_path / f"{stem}.mov" for key, stem in (("old_cut", "cut3"), ("new_cut", "cut4"))}
    for path in cuts.values():
        write_movie(path, shot(0, 48))
    plan = api.plan_conform({key: str(path) for key, path in cuts.items()} | {"sheet": sheet_of(CUE, name=name)})
    assert ("named_like_old_cut" in [notice.code for notice in plan.warnings]) == is_said


def test_a_movie_given_as_the_sheet_is_named_as_one(movie):
    with pytest.raises(HitpointError, match=r"cut 1\.mov is a movie, and no cue sheet") as refused:
        read_sheet(movie)
    assert "hitpoint import" in refused.value.hint


@pytest.mark.slow
def test_a_movies_shots_are_named_in_whole_sentences(tmp_path, capsys):
    a, b, c, d = (list(shot(seed, 24)) for seed in range(4))
    cuts = {"old_cut": a + b + c, "new_cut": a + c + d}
    asked = {key: str(write_movie(tmp_path / f"{key}.mov", frames)) for key, frames in cuts.items()}
    sheet = sheet_of(CUE | {"at_seconds": 1.5}, timeline={"fps": "24", "start_timecode": "01:00:00:00"})
    print_changes(api.plan_conform(asked | {"sheet": sheet}).model_dump())
    printed = capsys.readouterr().out
    assert re.search(r"The old shot at 01:00:01:00 was cut\.", printed)
    assert re.search(r"with no cue +a new shot at 01:00:02:00\n", printed)


def test_a_new_list_alone_is_told_why_the_picture_is_no_old_cut(movie):
    asked = {"sheet": sheet_of(CUE, picture=str(movie)), "new_cut": str(ROOT / "examples" / "trailer-cut2.edl")}
    with pytest.raises(HitpointError, match="needs the cut that the sheet fits") as refused:
        api.plan_conform(asked)
    assert (refused.value.field, "only if the new cut has a movie" in refused.value.hint) == ("/old_cut", True)


@pytest.mark.slow
def test_a_movie_that_was_saved_over_is_pointed_out_until_the_reel_is_conformed(tmp_path):
    def is_warned():
        result = api.render_cue_sheet(REEL | {"markers": ["movie"]})
        is_said = "picture_not_the_cut" in [notice.code for notice in result.warnings]
        for notes in (get_frames(REEL).notes, get_picture(REEL).picture.notes):
            assert any("has changed since the reel's cut" in note for note in notes) == is_said
        return is_said

    a, b, c = (list(shot(seed, 24)) for seed in range(3))
    movie = str(write_movie(tmp_path / "current.mov", a + b + c))
    sheet = sheet_of(CUE | {"at_seconds": 2.5}, timeline={"fps": "24", "duration_seconds": 3})
    api.create_reel(REEL | {"sheet": sheet, "cut": movie})
    assert not is_warned()
    write_movie(tmp_path / "current.mov", a + c + b)
    assert is_warned()
    api.plan_conform(REEL | {"new_cut": movie})
    assert not is_warned()


def test_the_history_names_a_file_that_lies_deep(tmp_path):
    (folder := tmp_path / ("Turnovers " * 8).strip()).mkdir()
    (movie := folder / "cut 2.mov").touch()
    api.create_reel(REEL | {"sheet": sheet_of(CUE)})
    assert set_on_sheet(picture=str(movie)).diff[0].endswith("cut 2.mov")


@pytest.mark.slow
@pytest.mark.parametrize(("new", "is_said"), [("current.mov", True), ("cut 2.mov", False)])
def test_a_sheet_that_is_conformed_to_its_own_picture_is_told_so(tmp_path, new, is_said):
    for name in ("current.mov", "cut 2.mov"):
        write_movie(tmp_path / name, shot(0, 48))
    sheet = sheet_of(CUE, picture=str(tmp_path / "current.mov"))
    plan = api.plan_conform({"sheet": sheet, "new_cut": str(tmp_path / new)})
    assert ("same_file" in [notice.code for notice in plan.warnings]) == is_said
