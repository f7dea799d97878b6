import pytest
from rebalances import edl, scene, sheet

from hitpoint.flows import (
    HitpointError,
    apply_ops,
    create_reel,
    get_reel,
    list_reels,
    redo,
    restore_checkpoint,
    revert_my_changes,
    save_checkpoint,
    undo,
)
from hitpoint.reels.rebalance_request import check_show_change
from hitpoint.reels.rebalancing import follow_show, plan_conform_show, record_show

A, B, C, D, E = map(scene, "ABCDE")


@pytest.fixture
def asked(tmp_path):
    """Reel One gives a scene to Two, which is split."""
    for hour, name, uses in ((1, "One", [A, B]), (2, "Two", [C, D, E])):
        data = sheet(name, hour, uses, {"at": 10}, {"at": 50})
        create_reel({"reel": name, "sheet": data, "cut": edl(tmp_path, f"old{hour}", uses, hour)})
    reels = [{"reel": "One"}, {"reel": "Two"}, {"name": "Three"}]
    cuts = [edl(tmp_path, f"new{hour}", uses, hour) for hour, uses in enumerate(([A], [B, C], [D, E]), 1)]
    return {"reels": [reel | {"new_cut": cut} for reel, cut in zip(reels, cuts, strict=True)]}


def state():
    reels = (get_reel({"reel": row.reel}) for row in list_reels().reels)
    return {reel.reel: (reel.sheet, reel.cut) for reel in reels if reel.sheet["cues"] or reel.cut}


def edit(reel, **op):
    apply_ops({"reel": reel, "ops": [op]})


def test_stored_reels_change_together_and_go_back_and_forth_together(asked):
    before = state()
    plan_conform_show(asked | {"dry_run": True})
    assert (state(), len(list_reels().reels)) == (before, 2)
    result = plan_conform_show(asked)
    after = state()
    assert [(reel.reel, reel.version) for reel in result.reels] == [("One", 2), ("Two", 2), ("Three", 2)]
    assert {name: [cue["at_timecode"] for cue in data["cues"]] for name, (data, _) in after.items()} == {
        "One": ["01:00:00:10"],
        "Two": ["02:00:02:10", "02:00:00:02"],
        "Three": ["03:00:00:02"],
    }
    assert undo({"reel": "Two"}).diff[-2:] == ["One: undone too", "Three: undone too"]
    assert state() == before
    redo({"reel": "Three"})
    assert state() == after
    undo({"reel": "One"})
    assert state() == before
    plan_conform_show(asked)
    assert state() == after


@pytest.mark.parametrize(
    "later",
    [
        {"type": "cue.set", "cue": "C002", "patch": {"gain_db": -3}},
        {"type": "cue.add", "patch": {"at_timecode": "03:00:01:00"}},
    ],
)
def test_later_work_in_one_reel_holds_the_rebalance_in_all(asked, later):
    before = state()
    plan_conform_show(asked)
    edit("Three", **later)
    held = state()
    with pytest.raises(HitpointError, match="later work holds it in Three"):
        undo({"reel": "One"})
    assert state() == held
    undo({"reel": "Three"})
    undo({"reel": "One"})
    assert state() == before
    edit("One", type="cue.move", cue="C002", by_frames=1)
    with pytest.raises(HitpointError, match="later work holds it in One"):
        redo({"reel": "Two"})


def test_a_rebalance_is_not_redone_over_a_cue_that_an_undo_brought_back(asked):
    edit("One", type="cue.remove", cue="C002")
    plan_conform_show(asked)
    undo({"reel": "One"})
    undo({"reel": "One"})
    with pytest.raises(HitpointError, match="later work holds it in One"):
        redo({"reel": "Two"})
    redo({"reel": "One"})
    assert redo({"reel": "Two"}).diff[-1] == "Three: redone too"


def test_a_checkpoint_or_a_revert_takes_back_no_part_of_a_rebalance(asked):
    save_checkpoint({"reel": "One", "name": "before"})
    plan_conform_show(asked)
    save_checkpoint({"reel": "One", "name": "after"})
    with pytest.raises(HitpointError, match="in two reels"):
        restore_checkpoint({"reel": "One", "name": "before"})
    with pytest.raises(HitpointError, match="in two reels"):
        revert_my_changes({"reel": "Two"})
    undo({"reel": "One"})
    with pytest.raises(HitpointError, match="in two reels"):
        restore_checkpoint({"reel": "One", "name": "after"})
    assert restore_checkpoint({"reel": "One", "name": "before"}).diff == []


def test_an_edit_during_the_conform_leaves_every_reel_as_it_was(asked):
    change = check_show_change({"reels": asked["reels"][::-1]})
    followed = follow_show(change)
    edit("One", type="cue.set", cue="C002", patch={"gain_db": -3})
    before = state()
    with pytest.raises(HitpointError, match=r"stale_version.*One changed during"):
        record_show(change, followed)
    assert (state(), len(list_reels().reels)) == (before, 2)


def test_a_new_reel_takes_no_other_reels_name_and_no_cue_leaves_for_a_plain_sheet(asked, tmp_path):
    create_reel({"reel": "three", "sheet": sheet("Other", 1, [A], {"at": 1})})
    before = state()
    with pytest.raises(HitpointError, match="already_exists: /reels/2/name"):
        plan_conform_show(asked)
    asked["reels"][1] |= {"reel": None, "sheet": before["Two"][0], "old_cut": str(tmp_path / "old2.edl")}
    with pytest.raises(HitpointError, match="only one of them is stored"):
        plan_conform_show(asked)
    assert state() == before


def test_a_stored_reel_is_joined_to_another_and_parted_again(asked, tmp_path):
    before = state()
    plan_conform_show({"reels": [{"reel": "One", "new_cut": edl(tmp_path, "all", [A, B, C, D, E])}, {"reel": "Two"}]})
    assert {name: len(data["cues"]) for name, (data, _) in state().items()} == {"One": 4}
    cuts = {"One": "old1.edl", "Two": "old2.edl"}
    plan_conform_show({"reels": [{"reel": name, "new_cut": str(tmp_path / cut)} for name, cut in cuts.items()]})
    assert state() == before


def test_cutdowns_of_a_stored_reel_are_new_reels(asked, tmp_path):
    before = state()
    cuts = {"30": [C, D], "15": [D]}
    plan_conform_show({"reels": [{"reel": "Two", "new_cut": edl(tmp_path, *cut, 2)} for cut in cuts.items()]})
    after = state()
    assert after.pop("Two 15")[0]["cues"][1]["at_timecode"] == "02:00:00:02"
    assert after.pop("Two 30")[0]["cues"] == before["Two"][0]["cues"]
    assert after == before
