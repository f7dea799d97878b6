import pytest

from hitpoint.reels.proposals import pick_variation
from hitpoint.schema.errors import HitpointError
from hitpoint.sounds.adjust.meanings import waiting_words
from hitpoint.store import takes


@pytest.fixture
def door(flows):
    sound = {"direction": "a heavy steel door slams", "length_s": 1, "whoosh_s": 0, "seed": 7, "variations": 1}
    return {"take_id": flows.generate_impact(sound).variations[0].take_id}


def test_a_word_is_offered_once_and_the_pick_is_remembered(flows, door):
    def plan(*moves, **fields):
        planned = flows.plan_adjustment(door | {"moves": moves, **fields}).plan
        return planned.name.partition(" · ")[2], " ".join(planned.notes)

    assert "both ways" in plan("Warmer")[1]
    assert (takes.count(), waiting_words()) == (1, {})
    assert plan("warm", "brighter")[0] == "heavier + softer + brighter"
    stuck = plan("tight", set={"body_low_db": 0, "reverb": 0.1})
    assert ("can move nothing" in stuck[1], "both ways" in stuck[1]) == (True, False)
    with pytest.raises(HitpointError, match="no reading 'C'"):
        plan("warm", reading="C")

    offer = flows.adjust_take(door | {"moves": ["tight"]})
    a, b = offer.readings
    assert (a.take, takes.count()) == (offer.take, 3)
    assert [r.take.name.partition(" · ")[2] for r in (a, b)] == ["shorter tail + punchier", "less boomy"]
    assert f"hitpoint reel pick {offer.proposal_id}" in offer.summary
    name, notes = plan("tighter")
    assert (name, offer.proposal_id in notes, "both ways" in notes) == ("shorter tail + punchier", True, False)

    flows.create_reel({"reel": "R", "sheet": {"timeline": {"duration_seconds": 1}}})
    assert offer.proposal_id in flows.get_briefing({"reel": "R"}).proposals[0]

    pick_variation({"proposal_id": offer.proposal_id, "pick": "B"})
    assert plan("tighter") == ("less boomy", '"tight" is read as less boom, which the user picked.')
    assert plan("tight", reading="a")[0] == "shorter tail + punchier"
    assert plan("tight")[0] == "less boomy"
