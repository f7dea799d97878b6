"""Which group a cue is in, and a group's gain in a sheet, a stored reel and a show."""

import numpy as np
import pytest
from rebalances import entries, scene, sheet

from hitpoint import flows as api
from hitpoint.reels.rebalancing import plan_conform_show
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.sound_kinds import KINDS
from support import burst, read, save, sheet_of

REEL = {"reel": "R"}


def planned(*cues, **fields):
    return api.plan_cue_sheet(sheet_of(*({"at_seconds": 3} | cue for cue in cues), **fields))


def groups_of(*cues, **fields):
    return [cue.group for cue in planned(*cues, **fields).cues]


def set_groups(groups, by="user"):
    with acting_as(Caller(by)):
        return api.apply_ops(REEL | {"ops": [{"type": "sheet.set", "patch": {"groups": groups}}]})


def test_a_described_cue_goes_by_its_kind_and_subs_have_their_own_group():
    by_kind = ["Hits", "Whooshes", "Risers", "Reverses", "Braams", "Drones", "Downers", "Ticks"]
    assert groups_of(*({"kind": kind} for kind in KINDS)) == by_kind
    words = {"sub boom": "Subs", "steel door slam": "Hits", "trailer hit with deep sub": "Hits", "clock tick": "Ticks"}
    assert groups_of(*({"direction": text} for text in words)) == list(words.values())


def test_a_file_goes_by_its_name(tmp_path):
    names = {
        "Door_Slam_03": "Hits",
        "BoomHit": "Hits",
        "Sub Drop 2": "Subs",
        "DSGNWhsh_Fast_AB": "Whooshes",
        "slow rise": "Risers",
        "reverse cymbal": "Reverses",
        "BRAAAM big": "Braams",
        "dark drone": "Drones",
        "downer": "Downers",
        "clock": "Ticks",
        "clock smash": "Hits",
        "rubble": "Debris",
        "ZOOM0001": "Effects",
    }
    cues = [{"audio_path": save(tmp_path / f"{name}.wav", burst())} for name in names]
    assert dict(zip(names, groups_of(*cues), strict=True)) == names


def test_a_sample_goes_by_its_category_in_the_library(flows, tmp_path):
    (tmp_path / "Kit" / "Debris").mkdir(parents=True)
    save(tmp_path / "Kit" / "Debris" / "01.wav", burst())
    flows.add_samples({"path": str(tmp_path / "Kit")})
    (sample,) = flows.list_takes({"scope": "samples"}).samples
    assert groups_of({"sample_id": sample.sample_id}) == ["Debris"]


def test_same_as_layers_and_defaults():
    cues = [
        {"id": "door", "direction": "door", "group": "Doors"},
        {"same_as": "door"},
        {"same_as": "door", "group": "ticks"},
        {"id": "sub", "layers": [{"direction": "sub boom"}, {"kind": "whoosh"}]},
        {"same_as": "sub", "kind": "reverse"},
    ]
    assert groups_of(*cues) == ["Doors", "Doors", "Ticks", "Subs", "Reverses"]
    assert groups_of(*cues, defaults={"group": "FX"}) == ["Doors", "Doors", "Ticks", "FX", "FX"]


def test_a_take_is_in_the_group_of_the_cue_that_made_it(render):
    short = {"at_seconds": 2, "length_s": 1, "whoosh_s": 0, "finish": {"reverb": 0}}
    cues = render(sheet_of(short | {"direction": "sub boom"}, short | {"kind": "tick"}, stems="none")).cues
    assert [cue.group for cue in cues] == groups_of(*({"take_id": cue.source.take_id} for cue in cues))
    assert [cue.group for cue in cues] == ["Subs", "Ticks"]


def test_names_that_look_alike_are_one_group_in_any_order():
    cues = [{"kind": "hit", "group": name} for name in ("tür  1", "Tu\u0308r 1", "TÜR\n1")]
    assert len({*groups_of(*cues), *groups_of(*reversed(cues))}) == 1


def test_a_group_that_no_cue_is_in_gets_a_warning():
    off = {"kind": "hit", "group": "Doors", "enabled": False}
    (warning,) = planned({"kind": "hit"}, off, groups={"Hit": {"gain_db": -3}, "doors": {}, "HITS": {}}).warnings
    assert (warning.code, warning.text) == ("unused_group", "No cue is in the group 'Hit'. Did you mean `Hits`?")


@pytest.mark.parametrize(
    ("groups", "field"),
    [
        ({"Hits": {}, "hits": {}}, "/groups"),
        ({"\0": {}}, "/groups"),
        ({"Hits": {"color": "reddish"}}, "/groups/Hits/color"),
        ({"a/b": {"gain_db": 13}}, "/groups/a~1b/gain_db"),
        ({"Hits": -3}, "/groups/Hits"),
        ({"Hits": {"gain": -3}}, "/groups/Hits/gain"),
        (["Hits"], "/groups"),
    ],
)
def test_bad_groups_are_refused(groups, field):
    with pytest.raises(HitpointError) as refusal:
        planned({"kind": "hit"}, groups=groups)
    assert [fault.field for fault in refusal.value.faults] == [field]


@pytest.mark.slow
def test_a_groups_gain_is_in_the_mix_and_in_what_is_measured(flows, hit_file):
    cues = [{"at_seconds": at, "audio_path": hit_file, "gain_db": -2} for at in (1, 3)]
    cues[1]["group"] = "Doors"
    api.create_reel(REEL | {"sheet": sheet_of(*cues, groups={"doors": {"gain_db": -6}}, output={"bit_depth": "32f"})})
    result = flows.render_cue_sheet(REEL)
    track = read(result.track.path)
    assert np.abs(track[96000:192000] - track[:96000] * 10 ** (-6 / 20)).max() < 1e-6
    assert [cue.gain_db for cue in result.cues] == [-2, -2]
    hit, door = (cue.hit_loudness_lufs for cue in sorted(flows.render_and_measure(REEL).cues, key=lambda cue: cue.id))
    assert door == pytest.approx(hit - 6, abs=0.011)

    plan = flows.match_levels(REEL | {"target_lufs": hit, "dry_run": True})
    assert {cue.id: cue.gain_db for cue in plan.cues} == pytest.approx({"C001": -2, "C002": 4}, abs=0.011)
    set_groups({"doors": {"gain_db": -5}})
    with pytest.raises(HitpointError, match="gain_db"):
        api.apply_plan({"plan_id": plan.plan_id})


def test_a_reel_keeps_and_undoes_each_key_of_a_group():
    name = "FX 5.1/Doors"
    made = api.create_reel(REEL | {"sheet": sheet_of({"at_seconds": 1, "kind": "hit"}, groups={name: {"gain_db": -1}})})
    assert made.sheet["groups"] == {name: {"gain_db": -1}}
    assert set_groups({name: {"gain_db": -4}}, by="agent").diff == [f"sheet: groups.{name}.gain_db -1 → -4"]
    set_groups({name: {"color": "#102030"}})
    with acting_as(Caller("agent")):
        assert api.undo(REEL).sheet["groups"] == {name: {"gain_db": -1, "color": "#102030"}}
    with pytest.raises(HitpointError, match="one group"):
        set_groups({name.lower(): {"gain_db": 1}})
    assert "groups" not in set_groups({name: None}).sheet


def test_a_cue_takes_its_group_to_another_reel(tmp_path):
    a, b, c = map(scene, ("Arrival", "Bridge", "Chase"))
    old = [[a, b], [c]]
    last = a.frames + 5
    door = {"id": "door", "at": 1, "direction": "door", "group": "Doors"}
    cues = door, {"id": "again", "at": last, "same_as": "door"}, {"id": "tick", "at": last, "direction": "clock tick"}
    sheets = [
        sheet("One", 1, old[0], *cues, groups={"Doors": {"gain_db": -3}}),
        sheet("Two", 2, old[1], {"id": "own", "at": 1, "direction": "door"}, defaults={"group": "FX"}),
    ]
    result = plan_conform_show({"reels": entries(tmp_path, sheets, old, [[a], [b, c]]), "dry_run": True})
    one, two = result.reels
    assert one.sheet["groups"] == {"Doors": {"gain_db": -3}}
    groups = {cue.id: cue.group for cue in api.plan_cue_sheet(two.sheet).cues}
    assert groups == {"own": "FX", "again": "Doors", "tick": "Ticks"}
    assert "group_gains_differ" in {warning.code for warning in two.warnings}
