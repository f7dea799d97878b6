"""A proposal tells what is true now, whatever has been taken back since its pick."""

import pytest

from hitpoint.schema import limits
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.proposals import Option
from hitpoint.store.reels import proposal_rows
from support import sheet_of

REEL = {"reel": "R"}


@pytest.fixture
def offered(flows, hit_file):
    flows.create_reel(REEL | {"sheet": sheet_of({"id": "A", "at_seconds": 1, "audio_path": hit_file})})
    variations = [{"label": f"{gain} dB", "patch": {"gain_db": gain}} for gain in (-3, -9)]
    return flows.propose_variations(REEL | {"cue": "A", "variations": variations})


def test_a_pick_that_is_taken_back_waits_again(flows, offered):
    named = {"proposal_id": offered.proposal_id}

    def standing():
        (listed,) = flows.list_proposals(REEL).proposals
        read = flows.get_variation_result(named)
        assert (listed.status, listed.pick) == (read.status, read.pick)
        return read.status, read.pick, flows.get_reel(REEL).sheet["cues"][0].get("gain_db")

    waiting = ("pending", None, None)
    flows.save_checkpoint(REEL | {"name": "Before"})
    flows.pick_variation(named | {"pick": "A"})
    flows.undo(REEL)
    assert standing() == waiting
    flows.redo(REEL)
    assert standing() == ("picked", "A", -3)
    flows.restore_checkpoint(REEL | {"name": "Before"})
    assert standing() == waiting
    flows.undo(REEL)
    assert standing() == ("picked", "A", -3)
    flows.revert_my_changes(REEL)
    assert standing() == waiting

    flows.pick_variation(named | {"pick": "B"})
    assert standing() == ("picked", "B", -9)
    flows.undo(REEL)
    flows.pick_variation(named | {"pick": "original"})
    assert standing() == ("declined", "original", None)
    with pytest.raises(HitpointError, match="The pick was original"):
        flows.pick_variation(named | {"pick": "A"})
    flows.redo(REEL)
    assert standing() == ("picked", "B", -9)


def test_a_words_pick_stays_listed_and_follows_its_meaning(flows, offered):
    readings = [Option(key="A", label="darker"), Option(key="B", label="fuller")]
    for name, key in (("first", "A"), ("second", "B")):
        about = {"proposal_id": name, "reel": None, "word": "warm", "options": readings}
        proposal_rows.save(offered.model_copy(update=about))
        flows.pick_variation({"proposal_id": name, "pick": key})
    for number in range(limits.LISTED_CUES):
        proposal_rows.save(offered.model_copy(update={"proposal_id": f"later-{number}", "status": "declined"}))
    assert [one.pick for one in flows.list_proposals().proposals if one.word] == ["B", "B"]
