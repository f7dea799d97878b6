import json
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from copy import deepcopy

import pytest

from hitpoint import flows as api
from hitpoint.reels.measure.clauses import judge
from hitpoint.reels.measure.evidence import ReelFacts
from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.sheet_file import read_sheet
from hitpoint.store.reels import reels
from support import ROOT, sheet_of

REEL = {"reel": "Reel 1"}
CUES = [
    {"id": "A", "name": "Door", "at_timecode": "01:00:01:00", "direction": "a door", "whoosh_s": 0},
    {"id": "B", "name": "Hit", "at_seconds": 2.51, "style": "cinematic.colossal", "finish": {"reverb": 0.2}},
    {"id": "C", "name": "Hit", "at_frame": 96, "same_as": "A"},
]


@pytest.fixture
def reel():
    return api.create_reel(REEL | {"sheet": sheet_of(*CUES)})


@pytest.fixture
def trailer():
    sheet = read_sheet(ROOT / "examples/trailer.yaml").data
    return api.create_reel(REEL | {"sheet": sheet, "cut": str(ROOT / "examples/trailer-cut1.edl")})


def conform_plan(**fields):
    return api.plan_conform(REEL | {"new_cut": str(ROOT / "examples/trailer-cut2.edl"), "dry_run": True, **fields}).plan


def conform(by="user", **fields):
    plan = conform_plan(**fields)
    with acting_as(Caller(by)):
        return api.apply_plan({"plan": plan})


def edit(*ops, by="user", **fields):
    with acting_as(Caller(by)):
        return api.apply_ops(REEL | {"ops": list(ops), **fields})


def as_agent(tool, **fields):
    with acting_as(Caller("agent")):
        return tool(REEL | fields)


def setting(cue, **patch):
    return {"type": "cue.set", "cue": cue, "patch": patch}


def gain(cue, db):
    return setting(cue, gain_db=db)


def add(**cue):
    return {"type": "cue.add", "patch": cue}


def remove(cue):
    return {"type": "cue.remove", "cue": cue}


def nudge(cue):
    return {"type": "cue.move", "cue": cue, "by_frames": 1}


def cues(state):
    return {cue["id"]: cue for cue in state.sheet["cues"]}


def refused(work, *arguments, **fields):
    with pytest.raises(HitpointError) as error:
        work(*arguments, **fields)
    return error.value


def test_a_stored_sheet_reads_back_and_cues_without_ids_keep_their_sounds(reel):
    assert (reel.version, reel.sheet) == (1, sheet_of(*CUES))
    bare = sheet_of(*({"at_seconds": 1, "direction": "thud", **more} for more in ({}, {"name": "N"}, {}, {"id": "X"})))
    stored = api.create_reel({"reel": "Bare", "sheet": bare}).sheet
    assert [cue["id"] for cue in stored["cues"]] == ["C001", "C002", "C003", "X"]
    assert list(check_sheet({"reel": "bare"})[0].described) == list(check_sheet(bare)[0].described)
    assert refused(api.create_reel, {"reel": "reel 1", "sheet": bare}).code == "already_exists"
    assert [row.cue_count for row in api.list_reels().reels] == [4, 3]


def test_each_op_and_its_diff(reel):
    edited = edit(
        {"type": "cue.set", "cue": "door", "patch": {"take_id": None, "gain_db": "-3", "whoosh_s": None}},
        {"type": "cue.set", "cue": "B", "patch": {"finish": {"drive": 0.1}}},
        {"type": "cue.add", "cue": {"id": "D", "at_samples": 240_001, "direction": "a bell"}},
        {"type": "cue.move", "cue": "A", "by_frames": -2},
        {"type": "time.insert", "at_timecode": "01:00:02:00", "frames": 12},
        {"type": "time.remove", "at_seconds": 4.25, "seconds": 0.5},
        {"type": "timeline.set", "patch": {"tail": "extend"}},
        by="agent",
        label="Tidy",
        reason="Asked for",
    )
    assert [cue.target for cue in check_sheet(REEL)[0].cues] == [44_000, 144_480, 240_001]
    assert edited.diff[0] == "A: position 01:00:01:00 → 01:00:00:22, whoosh_s 0 → unset, gain_db unset → -3"
    assert (cues(edited)["B"]["finish"], cues(edited)["C"]["enabled"]) == ({"reverb": 0.2, "drive": 0.1}, False)
    step = api.get_history(REEL).steps[0]
    assert (step.version, step.author, step.label, step.reason, step.diff) == (
        2,
        "agent",
        "Tidy",
        "Asked for",
        edited.diff,
    )
    assert api.get_reel(REEL | {"version": 1}).sheet == reel.sheet
    assert (edit(gain("A", -3)).version, edit(gain("A", -3)).diff) == (2, [])


@pytest.mark.parametrize(
    ("op", "code", "field", "said"),
    [
        (gain("A", 40), "invalid_request", "/ops/1/patch/gain_db", "-60 to 12 dB"),
        (gain("Hit", 1), "ambiguous", "/ops/1/cue", "B (at 2.51), C (at 96)"),
        (gain("Dor", 1), "not_found", "/ops/1/cue", "Door"),
        ({"type": "cue.remove", "cue": "A"}, "invalid_request", "/ops/1", "Cue C"),
        (
            {"type": "cue.move", "cue": "A", "at_seconds": 99},
            "invalid_request",
            "/ops/1/at_seconds",
            "outside the track",
        ),
        ({"type": "timeline.set", "patch": {"duration_seconds": 3}}, "invalid_request", "/ops/1", "Cue C"),
        ({"type": "cue.set", "cue": "A", "patch": {"take_id": "x"}}, "not_found", "/ops/1/patch/take_id", "no take"),
        (
            {"type": "cue.set", "cue": "A", "patch": {"audio_path": "/a"}},
            "invalid_request",
            "/ops/1/patch/audio_path",
            "no path",
        ),
        (gain("A", 1) | {"author": "user"}, "invalid_request", "/ops/1/author", "Unknown key"),
        ({"type": "cut.set", "patch": {"cutid": "x"}}, "invalid_request", "/ops/1/patch/cutid", "cut_id"),
        ({"type": "cut.set", "patch": {"cut_id": False}}, "invalid_request", "/ops/1/patch/cut_id", "not text"),
        (add(id=["x"], at_seconds=1, same_as="A"), "invalid_request", "/ops/1/patch/id", "not text"),
        (setting("C", length_s=2), "invalid_request", "/ops/1/patch/length_s", "Set it on A"),
    ],
)
def test_a_bad_op_is_named_and_nothing_changes(reel, op, code, field, said):
    error = refused(edit, gain("B", -1), op, by="agent")
    assert (error.code, error.field) == (code, field)
    assert said in f"{error.message} {error.hint}"
    assert api.get_reel(REEL) == reel


def test_a_bad_value_is_refused_though_a_later_op_reads_it(reel):
    shift = {"type": "time.insert", "at_seconds": 0, "seconds": 1}
    assert refused(edit, {"type": "sheet.set", "patch": {"defaults": 3}}, shift).field == "/ops/0/patch/defaults"


def test_a_stale_writer_is_caught_and_a_plan_waits_until_what_it_changes_is_touched(reel):
    plans = [edit(gain("A", db), dry_run=True).plan for db in (-5, -6)]
    assert api.get_reel(REEL) == reel
    edit(gain("B", -1), by="agent", base_version=1)
    assert "agent's" in refused(edit, gain("A", -2), base_version=1).message
    assert api.validate_plan({"plan": json.loads(json.dumps(plans[1]))}).valid
    assert cues(api.apply_plan({"plan_id": plans[0]["plan_id"]}))["A"]["gain_db"] == -5
    (fault,) = api.validate_plan({"plan": plans[1]}).faults
    assert (fault.code, "plan again" in fault.suggested_fix) == ("stale_version", True)


def test_an_agent_never_takes_back_the_user_s_edit_even_of_the_same_value(reel):
    edit(
        gain("A", -3),
        gain("B", -3),
        {"type": "cue.add", "patch": {"id": "N", "at_frame": 9, "same_as": "A"}},
        by="agent",
    )
    for op in (gain("A", -6), gain("A", -3), gain("N", 1)):
        edit(op)
    undone = as_agent(api.undo)
    assert [cue.get("gain_db") for cue in undone.sheet["cues"]] == [-3, None, None, 1]
    assert sorted(undone.skipped) == ["A gain_db: user changed it afterwards", "N: user changed it afterwards"]
    assert refused(as_agent, api.undo).code == "nothing_to_change"


def test_the_user_s_undo_and_redo_are_choices_that_an_agent_leaves_alone(reel):
    edit({"type": "cue.add", "patch": {"id": "N", "at_frame": 9, "direction": "x", "source": "samples"}}, by="agent")
    edit({"type": "cue.remove", "cue": "N"}, by="agent")
    api.undo(REEL)
    edit(gain("A", -3), by="agent")
    api.undo(REEL)
    kept = api.redo(REEL).sheet
    assert (as_agent(api.revert_my_changes).sheet, as_agent(api.undo).sheet) == (kept, kept)
    assert refused(as_agent, api.redo).code == "nothing_to_change"


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        (nudge("A"), nudge("A")),
        (gain("A", -1), remove("C")),
        (add(id="N", at_frame=9, same_as="A"), gain("N", -2)),
        (nudge("B"), {"type": "timeline.set", "patch": {"start_timecode": "00:59:59:00"}}),
    ],
)
@pytest.mark.parametrize("goes_back", ["user", "agent"])
def test_a_step_that_was_undone_and_redone_does_not_hold_the_next_redo(reel, theirs, mine, goes_back):
    edit(theirs, gain("C", -1), by="agent")
    last = edit(mine)
    api.undo(REEL)
    for _ in range(2):
        with acting_as(Caller(goes_back)):
            assert api.undo(REEL).sheet == reel.sheet
            api.redo(REEL)
    redone = api.redo(REEL)
    assert (redone.sheet, redone.skipped) == (last.sheet, [])


def test_a_conform_is_redone_after_the_move_before_it(trailer):
    edit(nudge("C7"), by="agent")
    last = conform()
    for step in (api.undo, api.undo, api.redo, api.redo):
        now = step(REEL)
    assert (now.sheet, now.cut) == (last.sheet, last.cut)


def test_a_step_that_comes_back_after_an_undo_holds_its_redo(trailer):
    edit(add(id="N", at_seconds=80, same_as="A1"), by="agent")
    as_agent(api.undo)
    conform()
    api.undo(REEL)
    for step in (api.redo, api.undo, api.redo):
        as_agent(step)
    assert "agent placed N" in refused(api.redo, REEL).message


def test_an_agent_s_redo_leaves_alone_what_the_user_has_redone(reel):
    edit(gain("A", -1))
    edit(gain("A", -2), by="agent")
    as_agent(api.undo)
    api.undo(REEL)
    api.redo(REEL)
    assert "user changed it afterwards" in refused(as_agent, api.redo).message


def test_a_start_that_the_user_has_placed_a_cue_by_is_kept(reel):
    edit({"type": "timeline.set", "patch": {"start_timecode": "00:59:59:00"}}, by="agent")
    edit({"type": "cue.add", "patch": {"at_seconds": 5, "same_as": "A"}})
    assert as_agent(api.undo).skipped == ["timeline start_timecode: user placed a cue by it afterwards"]


def test_what_later_work_depends_on_is_kept(reel):
    edit({"type": "timeline.set", "patch": {"duration_seconds": 20}}, gain("A", -1), by="agent")
    edit({"type": "cue.add", "patch": {"at_seconds": 15, "same_as": "A"}})
    reverted = as_agent(api.revert_my_changes)
    assert (reverted.diff, reverted.skipped[0][:20]) == (["A: gain_db -1 → unset"], "timeline: later work")


def test_a_checkpoint_restores_all_for_the_user_and_only_its_own_for_an_agent(reel):
    api.save_checkpoint(REEL | {"name": "Mix 1"})
    edit(gain("A", -1), by="agent")
    edit(gain("B", -2))
    assert refused(api.save_checkpoint, REEL | {"name": "Mix 1"}).code == "already_exists"
    assert as_agent(api.restore_checkpoint, name="Mix 1").diff == ["A: gain_db -1 → unset"]
    assert api.restore_checkpoint(REEL | {"name": "Mix 1"}).sheet == reel.sheet


def test_an_edit_that_an_undo_had_to_keep_can_be_taken_back_once_it_is_free(reel):
    edit({"type": "cue.set", "cue": "C", "patch": {"name": "First"}}, by="agent")
    edit(gain("A", -1), by="agent")
    edit(gain("A", -2))
    held = as_agent(api.undo)
    assert (held.version, held.diff, held.skipped) == (4, [], ["A gain_db: user changed it afterwards"])
    assert as_agent(api.undo).diff == ["C: name First → Hit"]
    api.undo(REEL)
    assert as_agent(api.undo).sheet == reel.sheet

    edit(gain("A", -1), gain("B", -1), by="agent")
    edit(gain("A", -2))
    assert as_agent(api.undo).diff == ["B: gain_db -1 → unset"]
    as_agent(api.redo)
    assert [api.undo(REEL).diff for _ in range(3)] == [
        ["B: gain_db -1 → unset"],
        ["A: gain_db -2 → -1"],
        ["A: gain_db -1 → unset"],
    ]


def test_a_reverted_change_holds_nothing_until_the_revert_is_undone(reel):
    edit(gain("A", -1), by="agent")
    edit(gain("A", -2))
    api.revert_my_changes(REEL)
    api.undo(REEL)
    edit(gain("A", -1))
    assert as_agent(api.revert_my_changes).skipped == ["A gain_db: user changed it afterwards"]
    edit(gain("A", -3))
    api.revert_my_changes(REEL)
    assert as_agent(api.revert_my_changes).sheet == reel.sheet


@pytest.mark.parametrize(
    ("back", "op", "why"),
    [
        (api.undo, nudge("C7"), "user placed C7"),
        (api.revert_my_changes, add(id="N", at_seconds=80, same_as="A1"), "user placed N"),
        (api.undo, remove("C7"), "C7: user changed it"),
    ],
)
def test_a_conform_goes_back_whole_or_not_at_all(trailer, back, op, why):
    conform(by="agent")
    before, held = edit(op), as_agent(back)
    assert (held.version, len(held.skipped), why in held.skipped[0]) == (before.version, 1, True)
    api.undo(REEL)
    edit(gain("C7", -1))
    undone = as_agent(back)
    assert (undone.cut, cues(undone)["C7"]) == (trailer.cut, cues(trailer)["C7"] | {"gain_db": -1})


def test_no_cue_comes_back_at_its_place_in_another_cut(trailer):
    edit(remove("C7"), by="agent")
    conform()
    assert as_agent(api.undo).skipped == ["C7: its earlier place was against another cut"]
    api.undo(REEL)
    conform(by="agent")
    edit(add(id="N", at_seconds=80, same_as="A1"), by="agent")
    before = edit(gain("N", -1))
    reverted = as_agent(api.revert_my_changes)
    assert (reverted.sheet, reverted.cut) == (before.sheet, before.cut)


def test_a_cue_that_is_brought_back_keeps_its_authors(reel):
    def authors():
        return {cue.id: (cue.added_by, cue.changed_by) for cue in api.provenance_report(REEL).cues}

    edit(remove("B"), gain("A", -5), by="agent")
    as_agent(api.revert_my_changes)
    assert authors() == dict.fromkeys("ABC", ("user", []))
    edit(add(id="Z", at_seconds=5, direction="glass"), by="agent")
    edit(gain("Z", -1), by="Bo")
    api.save_checkpoint(REEL | {"name": "k"})
    edit(remove("Z"))
    edit(add(id="Z", at_seconds=4, direction="anvil"))
    for going_back, expected in (
        (lambda: api.restore_checkpoint(REEL | {"name": "k"}), ("agent", ["Bo"])),
        (lambda: api.undo(REEL), ("user", [])),
        (lambda: api.redo(REEL), ("agent", ["Bo"])),
    ):
        going_back()
        assert authors()["Z"] == expected


def test_authors_are_read_on_from_the_last_step_seen_and_never_from_another_home(reel, tmp_path, monkeypatch):
    def editors():
        return api.provenance_report(REEL).cues[0].changed_by

    assert editors() == []
    edit(gain("A", -1), by="agent")
    asked, since = [], reels.since
    monkeypatch.setattr(reels, "since", lambda reel, version: asked.append(version) or since(reel, version))
    assert (editors(), asked) == (["agent"], [1])

    monkeypatch.setenv("HITPOINT_HOME", str(tmp_path / "other"))
    api.create_reel(REEL | {"sheet": sheet_of(*CUES)})
    edit(gain("A", -1))
    assert editors() == ["user"]


def test_a_reel_is_conformed_only_from_its_own_cut(trailer, tmp_path):
    old = str(shutil.copy(ROOT / "examples/trailer-cut1.edl", tmp_path / "renamed.edl"))
    once = conform(old_cut=old)
    error = refused(conform, old_cut=old)
    assert (error.field, "trailer-cut2" in error.message) == ("/old_cut", True)
    assert conform().sheet == once.sheet


def test_a_cue_awaits_review_until_it_is_moved(trailer):
    def waiting():
        clause = judge("no cue needs review", ReelFacts(reels.head("Reel 1"), meters=None))
        return clause.status, len(api.get_briefing(REEL).to_review), api.get_reel(REEL).to_review

    conform()
    edit(setting("C6", offset_ms=90))
    assert waiting() == ("fail", 1, ["C6"])
    edit(nudge("C6"))
    assert waiting() == ("pass", 0, [])


def test_a_reel_gives_the_times_of_its_cues_in_bars(reel):
    edit({"type": "timeline.set", "patch": {"tempo": 120}}, setting("A", at_bar="2|2"))
    assert api.get_reel(REEL).bar_seconds == {"A": 2.5}
    assert api.get_reel(REEL | {"version": 1}).bar_seconds == {}


def test_an_automatic_id_is_never_given_twice(reel):
    new = add(at_seconds=1, same_as="A")
    edit(new)
    edit(remove("C004"))
    edit(new)
    api.undo(REEL)
    assert list(cues(edit(new))) == ["A", "B", "C", "C006"]


def test_a_plan_keeps_to_the_cues_of_its_preview_and_applies_once(reel):
    preview = edit(gain("Door", -5), add(at_seconds=1, same_as="B"), dry_run=True)
    edit(setting("A", name="Gate"), setting("B", name="Door"))
    assert api.apply_plan({"plan": preview.plan}).diff == preview.diff
    adding = edit(add(at_seconds=2, same_as="B"), dry_run=True).plan
    api.apply_plan({"plan": adding})
    assert refused(api.apply_plan, {"plan": adding}).code == "stale_version"


@pytest.mark.parametrize(
    ("op", "since"),
    [
        (gain("C", -1), [remove("C"), add(id="C", at_seconds=1, direction="anvil")]),
        (setting("A", name="Door", gain_db=-1), [setting("A", name="Gate")]),
        ({"type": "time.insert", "at_seconds": 2, "seconds": 1}, [add(at_seconds=3, same_as="A")]),
        ({"type": "time.insert", "at_seconds": 2, "seconds": 1}, [setting("B", anchor="fixed")]),
        (add(at_seconds=3, same_as="A"), [{"type": "timeline.set", "patch": {"start_timecode": "00:59:59:00"}}]),
    ],
)
def test_a_plan_that_would_no_longer_do_what_it_showed_is_stale(reel, op, since):
    plan = edit(op, dry_run=True).plan
    for later in since:
        edit(later)
    assert refused(api.apply_plan, {"plan": plan}).code == "stale_version"
    for _ in since:
        api.undo(REEL)
    assert api.validate_plan({"plan": plan}).valid


def test_a_conform_s_plan_rests_on_what_cues_follow_and_a_new_cue_s_on_the_cut(trailer):
    plan, adding = conform_plan(), edit(add(at_seconds=80, same_as="A1"), dry_run=True).plan
    for op in (setting("C7", anchor="fixed"), {"type": "sheet.set", "patch": {"defaults": {"anchor": "fixed"}}}):
        edit(op)
        assert refused(api.apply_plan, {"plan": plan}).code == "stale_version"
        api.undo(REEL)
    edit(gain("C7", -1))
    api.apply_plan({"plan": plan})
    assert refused(api.apply_plan, {"plan": adding}).code == "stale_version"


@pytest.mark.parametrize(
    ("tempo", "expected"),
    [
        ({"bpm": 90}, [{"bpm": 90, "meter": "3/4", "at_seconds": 1}, {"bar": 9, "bpm": 60}]),
        (90, [{"bpm": 90, "meter": "3/4", "at_seconds": 1}, {"bar": 9, "bpm": 60}]),
        (
            {"meter": None, "at_timecode": "01:00:02:00"},
            [{"bpm": 120, "at_timecode": "01:00:02:00"}, {"bar": 9, "bpm": 60}],
        ),
        ([{"bpm": 90}], [{"bpm": 90}]),
        (None, None),
    ],
)
def test_a_tempo_merges_into_the_first_change_and_a_list_replaces_the_map(reel, tempo, expected):
    for value in ([{"bpm": 120, "meter": "3/4", "at_seconds": 1}, {"bar": 9, "bpm": 60}], tempo):
        edited = edit({"type": "timeline.set", "patch": {"tempo": value}})
    assert edited.sheet["timeline"].get("tempo") == expected


def random_op(rng, sheet):
    cue = rng.choice([cue["id"] for cue in sheet["cues"]] + ["Gone"])
    return rng.choice(
        [
            gain(cue, rng.choice([-6, -3, None, 99])),
            {
                "type": "cue.set",
                "cue": cue,
                "patch": {"finish": {"drive": rng.choice([0.1, None])}, "name": rng.choice("xy")},
            },
            {
                "type": "cue.set",
                "cue": cue,
                "patch": rng.choice([{"direction": "thud"}, {"same_as": rng.choice("ABC")}]),
            },
            {
                "type": "cue.add",
                "patch": {"id": rng.choice("ABCDEF"), "at_frame": rng.randrange(170), "direction": "tap"},
            },
            {"type": "cue.remove", "cue": cue},
            {"type": "cue.move", "cue": cue, "by_frames": rng.randint(-30, 30)},
            {
                "type": rng.choice(["time.insert", "time.remove"]),
                "at_frame": rng.randrange(100),
                "frames": rng.randint(1, 20),
            },
        ]
    )


def fields_of(sheet):
    """A cue's source is one field, whichever keys give it: to set `same_as` is also to drop `direction`."""
    found = {("timeline", key): value for key, value in sheet["timeline"].items()}
    for cue in sheet["cues"]:
        source = {key: cue[key] for key in ("direction", "style", "same_as") if key in cue}
        found |= {(cue["id"], key): value for key, value in cue.items() if key not in source}
        found[cue["id"], "source"] = source
    return found


def seeds(*quick, more):
    return [*quick, *(pytest.param(seed, marks=pytest.mark.slow) for seed in more if seed not in quick)]


@pytest.mark.parametrize("seed", seeds(0, 1, 2, 3, 4, 34, more=range(200)))
def test_two_authors_at_random(reel, seed):
    """`theirs` is what each author wrote last, and the other has not overwritten by an edit of their own."""
    rng, now, theirs, seen = random.Random(seed), reel, {"Ann": {}, "Bo": {}}, set()
    for _ in range(70):
        author, other = rng.sample(sorted(theirs), 2)
        action, before = rng.choice(["edit"] * 5 + ["edit and undo", "undo", "revert"]), deepcopy(now.sheet)
        with acting_as(Caller(author)):
            try:
                if "edit" in action:
                    now = api.apply_ops(REEL | {"ops": [random_op(rng, before) for _ in range(rng.randint(1, 2))]})
                else:
                    now = (api.undo if action == "undo" else api.revert_my_changes)(REEL)
            except HitpointError:
                after = api.get_reel(REEL)
                assert (after.sheet, after.version) == (before, now.version)
                seen.add("refused")
                continue
            if action == "edit and undo" and now.diff:
                assert api.undo(REEL).sheet == before
                edited, now = now.sheet, api.redo(REEL)
                assert now.sheet == edited
        old, new = fields_of(before), fields_of(now.sheet)
        written = {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}
        if "edit" in action:
            theirs[author] |= written
            loser = other
        else:
            assert {key: new.get(key) for key in theirs[other]} == theirs[other]
            loser = author
            seen |= {action} if written else set()
        whole = {cue for cue, key in written if key == "id"}
        theirs[loser] = {
            key: value for key, value in theirs[loser].items() if key not in written and key[0] not in whole
        }
        if now.sheet["cues"]:
            check_sheet(REEL)
    assert seen == {"refused", "undo", "revert"}


@pytest.mark.parametrize("seed", seeds(2, 3, more=range(60)))
def test_as_many_redos_as_undos_bring_the_reel_back(reel, seed):
    rng = random.Random(seed)
    for _ in range(30):
        action = rng.choice(["edit"] * 7 + ["undo", "redo", "revert_my_changes", "there and back", "there and back"])
        before = api.get_reel(REEL)
        with acting_as(Caller(rng.choice(["user", "user", "Ann", "Bo"]))):
            with suppress(HitpointError):
                if action == "edit":
                    api.apply_ops(REEL | {"ops": [random_op(rng, before.sheet) for _ in range(rng.randint(1, 2))]})
                elif action == "there and back":
                    for _ in range(rng.randint(2, 6)):
                        api.undo(REEL)
                else:
                    getattr(api, action)(REEL)
            if action == "there and back":
                undos = api.get_reel(REEL).version - before.version
                assert [api.redo(REEL).skipped for _ in range(undos)] == [[]] * undos
                assert api.get_reel(REEL).sheet == before.sheet


@pytest.mark.slow
def test_a_kill_in_mid_edit_loses_no_confirmed_edit(reel):
    code = (
        "import itertools; from hitpoint.schema.reels import Edit; from hitpoint.reels.edits import edit_reel\n"
        "for n in itertools.count(1):\n"
        "    ops = [{'type': 'cue.set', 'cue': cue, 'patch': {'name': str(n)}} for cue in 'AB']\n"
        "    print(edit_reel(Edit(reel='Reel 1', ops=ops)).version, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as writer:
        confirmed = [writer.stdout.readline() for _ in range(20)]
        writer.kill()
        last = int([*confirmed, *writer.stdout][-1])
    after = api.get_reel(REEL)
    assert after.version in (last, last + 1)
    assert cues(after)["A"]["name"] == cues(after)["B"]["name"] == str(after.version - 1)
    assert api.get_reel(REEL | {"version": 1}).sheet == reel.sheet


@pytest.mark.slow
def test_a_reel_on_the_command_line_from_cut_to_cut(cli, tmp_path):
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")

    def run(*arguments):
        done = cli.run("reel", *arguments, cwd=folder)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("create", "Teaser", "trailer.yaml", "--cut", "trailer-cut1.edl")
    (folder / "trailer-cut1.edl").unlink()
    assert "A2: gain_db -7 → -2" in run("set", "Teaser", "hatch shuts", "gain_db=-2", "--plan", "louder.yaml")
    plan = json.loads(run("conform", "Teaser", "--new", "trailer-cut2.edl", "--dry-run", "--json"))["result"]["plan"]
    assert "version 2" in run("apply", "louder.yaml")
    assert "version 3" in run("apply", plan["plan_id"])
    shown = run("show", "Teaser")
    assert ("01:00:07:20" in shown, shown.count("review"), "trailer-cut2" in shown) == (True, 1, True)
    run("accept", "Teaser", "C6")
    assert "review" not in run("show", "Teaser")
    run("undo", "Teaser")
    assert "Conform to trailer-cut2" in run("history", "Teaser")
    run("undo", "Teaser")
    run("export", "Teaser", "-o", "out.yaml")
    assert [cue.target for cue in check_sheet(folder / "out.yaml")[0].cues] == [
        cue.target for cue in check_sheet(folder / "trailer.yaml")[0].cues
    ]


@pytest.mark.parametrize(("key", "value"), [("keep_gain", True), ("changes", True), ("since", "sent")])
def test_a_new_reel_says_which_keys_it_does_not_keep(key, value):
    sheet = {"timeline": {"fps": "24", "duration_seconds": 5}, "cues": []}
    reel = api.create_reel({"reel": "Following", "sheet": sheet | {key: value}})
    assert key not in reel.sheet
    assert reel.not_kept == [key]
    assert api.create_reel({"reel": "Plain", "sheet": sheet | {"keep_gain": False}}).not_kept == []


def test_a_reel_with_no_cue_is_refused_in_plain_words():
    api.create_reel({"reel": "Empty", "sheet": {"timeline": {"fps": "24", "duration_seconds": 5}, "cues": []}})
    assert refused(api.plan_cue_sheet, {"reel": "Empty"}).message == "`cues` is empty."
