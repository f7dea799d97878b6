"""A removed cue that is settled as left out, and a conform that names the version it saw."""

import pytest
from rebalances import edl, scene, sheet

from hitpoint import flows
from hitpoint.schema.errors import HitpointError

A, B, C, D, E = map(scene, "ABCDE")


@pytest.fixture
def conform(home, tmp_path):
    """The reel has lost the shot of its cue `b`."""
    cues = [{"id": name, "at": 48 * n + 5} for n, name in enumerate("abcd")]
    data = sheet("Reel", 1, [A, B, C, D], *cues)
    flows.create_reel({"reel": "Reel", "sheet": data, "cut": edl(tmp_path, "first", [A, B, C, D])})

    def to(*shots, **more):
        path = edl(tmp_path, f"cut{flows.get_reel({'reel': 'Reel'}).version}", shots)
        return {cue.id: cue for cue in flows.plan_conform({"reel": "Reel", "new_cut": path, **more}).cues}

    assert to(A, C, D)["b"].status == "removed"
    return to


def leave_out(cue):
    op = {"type": "cue.set", "cue": cue, "patch": {"was": {"left_out": True}}}
    return flows.apply_ops({"reel": "Reel", "ops": [op]})


def warnings():
    return [notice.code for notice in flows.plan_cue_sheet({"reel": "Reel"}).warnings]


def cue_b():
    return flows.get_reel({"reel": "Reel"}).sheet["cues"][1]


def test_it_stays_off_with_no_warning_until_that_is_undone(conform):
    assert warnings() == ["cues_removed"]
    assert leave_out("b").diff == ["b: left out"]
    assert (warnings(), cue_b()["enabled"]) == ([], False)
    flows.undo({"reel": "Reel"})
    assert warnings() == ["cues_removed"]


def test_it_stays_settled_through_later_cuts_and_returns_with_its_shot(conform):
    leave_out("b")
    assert conform(E, A, C, D)["b"].reason == "It was left out, and its picture is still out of the cut."
    assert (warnings(), cue_b()["enabled"]) == ([], False)
    assert conform(E, A, C, B, D)["b"].new_timecode == "01:00:06:05"
    assert "enabled" not in cue_b()
    assert conform(E, A, C, D)["b"].status == "removed"
    assert warnings() == ["cues_removed"]


def test_it_settles_a_doubted_removal(conform):
    short = scene("F", 12)
    assert conform(A, short)["c"].status == "review"
    leave_out("c")
    assert flows.get_reel({"reel": "Reel"}).to_review == ["d"]
    assert [line.split()[0] for line in flows.get_briefing({"reel": "Reel"}).to_review] == ["d"]
    assert conform(E, A, short)["c"].status == "removed"


def test_only_a_removed_cue_can_be_left_out(conform):
    with pytest.raises(HitpointError, match="only a cue that a conform removed"):
        leave_out("a")


def test_a_conform_of_another_version_is_refused(conform, tmp_path):
    with pytest.raises(HitpointError, match="at version 2, not 1"):
        conform(A, B, C, D, base_version=1)
    assert conform(A, B, C, D, base_version=2)["b"].status == "moved"
    with pytest.raises(HitpointError, match="Only a stored reel"):
        flows.plan_conform({"sheet": sheet("Plain", 1, [A]), "new_cut": edl(tmp_path, "a", [A]), "base_version": 1})
