"""What a search of takes finds."""

from hitpoint.schema.caller import Caller, acting_as
from support import sheet_of


def found(flows, search):
    return {take.take_id for take in flows.list_takes({"search": search, "scope": None}).takes}


def test_a_search_finds_cue_names_sound_words_and_phrases(flows):
    sound = {"direction": "a steel door slams", "length_s": 1}
    cue = {"id": "gate-1", "name": "Érin's exit", "at_seconds": 1, **sound}
    door = flows.render_cue_sheet(sheet_of(cue)).cues[0].source.take_id
    wetter = flows.adjust_take({"take_id": door, "moves": ["more reverb"], "name": "Door of steel"}).take.take_id
    warm = {one.take.take_id for one in flows.adjust_take({"take_id": door, "moves": ["warmer"]}).readings}
    flows.render_cue_sheet(sheet_of({"name": "Vault", "at_seconds": 1, "take_id": wetter}))
    expected = {
        "erin's": {door},
        "gate-1": {door},
        '"erin\'s exit" slams': {door},
        '"exit erin"': set(),
        "vault": {wetter},
        "steel -vault -warm": {door},
        "warm": warm,
        "more_reverb": {wetter},
        "“more reverb”": {wetter},
        '"of steel': {wetter},
        '"steel of"': set(),
        'door -"of steel"': {door, *warm},
        '- "" -""': {door, wetter, *warm},
    }
    assert {search: found(flows, search) for search in expected} == expected
    assert flows.list_takes({"search": "vault steel", "favorite": False, "kind": "hit"}).total == 1


def test_an_agent_finds_no_name_of_the_users_cues_while_sharing_is_off(flows):
    agent = Caller("agent", sees_takes=False)
    with acting_as(agent):
        cue = {"name": "Theirs", "at_seconds": 1, "direction": "a knock", "length_s": 1}
        take_id = flows.render_cue_sheet(sheet_of(cue)).cues[0].source.take_id
    flows.render_cue_sheet(sheet_of({"name": "Spoiler", "at_seconds": 1, "take_id": take_id}))
    assert found(flows, "spoiler") == {take_id}
    with acting_as(agent):
        assert (found(flows, "theirs"), found(flows, "spoiler")) == ({take_id}, set())
