"""Stored reels whose cues have a start and an end, a pattern, an edit or layers."""

from dataclasses import replace

import pytest
from rebalances import edl, scene

from hitpoint import flows as api
from hitpoint.reels.options import check_proposal
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from support import read, sheet_of

REEL = {"reel": "Reel 1"}
A, B, C = map(scene, ("Arrival", "Bridge", "Chase"))
CUES = [
    {"id": "H", "at_frame": 96, "direction": "a thud"},
    {"id": "R", "at_frame": 96, "direction": "a riser", "starts": {"at_frame": 48}, "ends": {"at_frame": 96}},
    {"id": "D", "at_frame": 0, "direction": "a drone", "ends": {"at_seconds": 2.0}},
    {"id": "T", "at_frame": 24, "direction": "a tick", "repeat": {"every_frames": 12}, "ends": {"cue": "H"}},
]


@pytest.fixture
def reel(tmp_path):
    return api.create_reel(REEL | {"sheet": sheet_of(*CUES), "cut": edl(tmp_path, "old", [A, B, C])})


def edit(*ops, by="user", **fields):
    with acting_as(Caller(by)):
        return api.apply_ops(REEL | {"ops": list(ops), **fields})


def setting(cue, **patch):
    return {"type": "cue.set", "cue": cue, "patch": patch}


def cues(state):
    return {cue["id"]: cue for cue in state.sheet["cues"]}


def places(state):
    """The riser's start, top and end, and the drone's end."""
    riser, drone = cues(state)["R"], cues(state)["D"]
    return riser["starts"]["at_frame"], riser["at_frame"], riser["ends"]["at_frame"], drone["ends"]["at_seconds"]


def refused(call, *arguments, **keys):
    with pytest.raises(HitpointError) as caught:
        call(*arguments, **keys)
    return caught.value


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ({"type": "time.insert", "at_frame": 24, "frames": 12}, (60, 108, 108, 2.5)),
        ({"type": "time.insert", "at_frame": 48, "frames": 12}, (60, 108, 108, 2)),
        ({"type": "time.insert", "at_frame": 96, "frames": 12}, (48, 108, 108, 2)),
        ({"type": "time.remove", "at_frame": 36, "frames": 24}, (36, 72, 72, 1.5)),
        ({"type": "time.remove", "at_frame": 48, "frames": 12}, (48, 84, 84, 2)),
        ({"type": "cue.move", "cue": "R", "by_frames": -6}, (42, 90, 90, 2)),
        ({"type": "cue.move", "cue": "R", "at_frame": 100}, (48, 100, 100, 2)),
    ],
)
def test_time_ops_move_edges_as_they_do_positions(reel, op, expected):
    edited = edit(op)
    assert places(edited) == expected
    assert cues(edited)["T"]["ends"] == {"cue": "H"}
    assert api.undo(REEL).sheet == reel.sheet


def test_a_bed_stays_on_while_some_of_its_picture_is_left(reel, tmp_path):
    for frames, enabled in ((30, [True, True]), (48, [False, True])):
        left = cues(edit({"type": "time.remove", "at_frame": 0, "frames": frames}))
        assert [left[cue].get("enabled", True) for cue in "DT"] == enabled
        api.undo(REEL)
    plan = api.plan_conform(REEL | {"new_cut": edl(tmp_path, "new", [B, C])})
    assert {cue.id: cue.status for cue in plan.cues if cue.id in "DT"} == {"D": "removed", "T": "review"}
    api.plan_conform(REEL | {"new_cut": edl(tmp_path, "old", [A, B, C])})
    assert api.get_reel(REEL).sheet == reel.sheet


def test_each_key_of_a_shape_is_set_replaced_cleared_and_undone(reel, hit_file):
    edit({"type": "cue.add", "patch": {"id": "F", "at_frame": 10, "audio_path": hit_file}})
    steps = [
        ("T", "ends", {"at_frame": 90}, {"at_frame": 90}),
        ("T", "ends", {"cue": "R"}, {"cue": "R"}),
        ("T", "repeat", {"to_frames": 4}, {"every_frames": 12, "to_frames": 4}),
        ("T", "repeat", {"every_seconds": 0.5}, {"every_seconds": 0.5}),
        ("T", "repeat", None, None),
        ("F", "edit", {"reverse": True}, {"reverse": True}),
        ("F", "edit", {"semitones": -2}, {"reverse": True, "semitones": -2}),
        ("F", "edit", None, None),
        ("H", "layers", [{"audio_path": hit_file}], [{"audio_path": hit_file}]),
        ("H", "layers", None, None),
        *(("H", key, value, value) for key, value in (("kind", "braam"), ("pitch", "D1"), ("key", "D minor"))),
        *(("H", key, None, None) for key in ("kind", "pitch", "key")),
    ]
    sheets = [api.get_reel(REEL).sheet]
    for cue, key, value, expected in steps:
        edited = edit(setting(cue, **{key: value}))
        assert cues(edited)[cue].get(key) == expected
        assert edited.diff[0].startswith(f"{cue}: {key}")
        sheets.append(edited.sheet)
    assert [api.undo(REEL).sheet for _ in steps] == sheets[-2::-1]


@pytest.mark.parametrize(
    ("op", "said"),
    [
        ({"type": "cue.remove", "cue": "H"}, "Cue T ends on cue H, so that cannot be removed."),
        (setting("D", ends={"cue": "D"}), "nothing would sound"),
        ({"type": "cue.move", "cue": "H", "at_frame": 10}, "Cue T: It ends at 01:00:00:10, before its cue"),
        (setting("R", starts={"at_frame": 100}), "after its cue"),
        (setting("R", starts="soon"), "Cue R"),
        (setting("T", repeat={"every_beats": 1}), "needs a tempo"),
        (setting("H", layers=[{"audio_path": "/no/such/file.wav"}]), "file.wav"),
        ({"type": "time.insert", "at_frame": 60, "seconds": 29}, "the longest is 30 s"),
    ],
)
def test_an_op_that_would_leave_a_cue_unplayable_is_refused(reel, op, said):
    assert said in refused(edit, op).message
    assert api.get_reel(REEL).version == 1


@pytest.mark.parametrize(
    ("op", "field"),
    [
        ({"type": "cue.remove", "cue": "H"}, "/ops/0"),
        ({"type": "cue.move", "cue": "D", "at_frame": 60}, "/ops/0/at_frame"),
        ({"type": "cue.move", "cue": "T", "by_frames": 90}, "/ops/0/by_frames"),
        ({"type": "time.insert", "at_frame": 60, "seconds": 29}, "/ops/0/seconds"),
        (setting("D", ends={"cue": "D"}), "/ops/0/patch/ends"),
    ],
)
def test_a_refusal_points_at_a_key_that_the_op_has(reel, op, field):
    assert refused(edit, op).field == field


def test_a_cue_that_an_edge_names_is_not_taken_back(reel):
    edit({"type": "cue.add", "patch": {"id": "N", "at_frame": 120, "direction": "a thud"}}, by="agent")
    edit(setting("D", ends={"cue": "N"}))
    with acting_as(Caller("agent")):
        back = api.revert_my_changes(REEL)
    assert "N" in cues(back)
    assert back.skipped[0].startswith("N: later work depends on it")


def test_an_agent_may_keep_the_users_file_in_a_layer_but_name_no_other(reel, hit_file):
    own = {"audio_path": hit_file}
    assert refused(edit, setting("H", layers=[own]), by="agent").field == "/ops/0/patch/layers/0/audio_path"
    edit(setting("H", layers=[own]))
    assert len(cues(edit(setting("H", layers=[own, {"direction": "a braam"}]), by="agent"))["H"]["layers"]) == 2
    variations = [{"label": "same", "patch": {"layers": [own]}}, {"label": "none", "patch": {"layers": None}}]
    with acting_as(Caller("agent")):
        error = refused(check_proposal, REEL | {"cue": "H", "variations": variations})
    assert error.field == "/variations/0/patch/layers/0/audio_path"


def test_a_conform_of_edges_is_one_step_that_a_later_edge_holds(reel, tmp_path):
    asked = REEL | {"new_cut": edl(tmp_path, "new", [replace(A, frames=60), replace(B, frames=120), C])}
    plan = api.plan_conform(asked | {"dry_run": True}).plan
    nudge = edit(setting("D", ends={"at_frame": 40}), dry_run=True).plan
    edit(setting("R", starts={"at_frame": 50}))
    assert refused(api.apply_plan, {"plan": plan}).code == "stale_version"
    api.undo(REEL)
    with acting_as(Caller("agent")):
        assert places(api.apply_plan({"plan": plan})) == (60, 180, 180, 2.5)
    assert refused(api.apply_plan, {"plan": nudge}).code == "stale_version"
    assert api.get_briefing(REEL).to_review == ["R", "T"]
    edit({"type": "time.insert", "at_frame": 0, "frames": 1})
    assert api.get_reel(REEL).to_review == ["R", "T"]
    api.undo(REEL)
    edit(setting("H", ends={"at_frame": 200}))
    with acting_as(Caller("agent")):
        assert "user placed H against that cut" in api.revert_my_changes(REEL).skipped[0]
    api.undo(REEL)
    assert api.plan_conform(REEL | {"new_cut": edl(tmp_path, "old", [A, B, C])}).counts["review"] == 0
    assert api.get_reel(REEL).sheet == reel.sheet


def test_the_provenance_of_a_cue_that_has_only_layers_is_that_of_its_first(reel, hit_file):
    edit({"type": "cue.add", "patch": {"id": "L", "at_frame": 10, "layers": [{"audio_path": hit_file}]}})
    assert api.provenance_report(REEL).cues[-1].source == "file"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cue", "patches", "seconds"),
    [
        ("R", [{"starts": {"at_frame": 72}}, {"direction": "a tonal riser"}], [2, 1, 2]),
        ("D", [{"ends": {"at_frame": 24}}, {"layers": [{"direction": "a braam"}]}], [2, 1, 2]),
        ("T", [{"repeat": {"to_frames": 3}}, {"key": "D minor"}], [3, 3, 3]),
    ],
)
def test_alternatives_are_heard_in_their_shape_and_a_pick_applies(flows, reel, cue, patches, seconds):
    variations = [{"label": f"option {n}", "patch": patch} for n, patch in enumerate(patches)]
    offered = flows.propose_variations(REEL | {"cue": cue, "variations": variations})
    assert [len(read(option.path)) / 48000 for option in offered.options] == pytest.approx(seconds, abs=0.45)
    assert offered.proposal_id in api.get_briefing(REEL).proposals[0]
    api.pick_variation({"proposal_id": offered.proposal_id, "pick": "A"})
    ((key, value),) = patches[0].items()
    assert cues(api.get_reel(REEL))[cue][key].items() >= value.items()
