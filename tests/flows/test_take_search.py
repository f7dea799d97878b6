"""What a search of takes finds."""

import sqlite3
from contextlib import closing

import pytest

from hitpoint import flows as api
from hitpoint.schema import limits
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.store.database import MIGRATIONS
from support import sheet_of


def found(search):
    return {take.take_id for take in api.list_takes({"search": search}).takes}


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
    assert {search: found(search) for search in expected} == expected
    assert flows.list_takes({"search": "vault steel", "favorite": False, "kind": "hit"}).total == 1


def test_an_agent_finds_no_name_of_the_users_cues_while_sharing_is_off(flows):
    agent = Caller("agent", sees_takes=False)
    with acting_as(agent):
        cue = {"name": "Theirs", "at_seconds": 1, "direction": "a knock", "length_s": 1}
        take_id = flows.render_cue_sheet(sheet_of(cue)).cues[0].source.take_id
    flows.render_cue_sheet(sheet_of({"name": "Spoiler", "at_seconds": 1, "take_id": take_id}))
    assert found("spoiler") == {take_id}
    with acting_as(agent):
        assert (found("theirs"), found("spoiler")) == ({take_id}, set())


@pytest.mark.slow
def test_the_takes_of_a_store_of_format_1_are_found_too(cli, home):
    """A job's stored result names only its first cues, so the others' names come from its sheet or its reel."""
    asked = {"direction": "a knock", "length_s": 1, "variations": 1}
    knock = cli.call("generate_impact", asked)["result"]["variations"][0]["take_id"]
    adjusted = cli.call("adjust_take", {"take_id": knock, "moves": ["more_reverb"], "name": "Plain"})["result"]["take"]
    count = limits.LISTED_CUES + 2
    sheets = {
        word: sheet_of(*({"name": f"{word} {n};", "at_frame": n, "take_id": knock} for n in range(count)), stems="none")
        for word in ("Tür", "Hatch")
    }
    cli.call("render_cue_sheet", sheets["Tür"])
    cli.call("create_reel", {"reel": "Of format 1", "sheet": sheets["Hatch"]})
    cli.call("render_cue_sheet", {"reel": "of FORMAT 1"})
    home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home / "hitpoint.db")) as db:
        db.executescript(";".join([*MIGRATIONS[0], "PRAGMA user_version = 1"]))
        db.execute("ATTACH ? AS used", (str(cli.home / "hitpoint.db"),))
        with db:
            for table in ("takes", "jobs", "reels", "reel_records"):
                columns = ", ".join(column[1] for column in db.execute(f"PRAGMA main.table_info({table})"))
                db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM used.{table}")
            db.execute("UPDATE main.takes SET words = take_id")

    names = [f'"{word} {n};"' for word in ("tur", "hatch") for n in range(count)]
    assert [name for name in names if found(name) != {knock}] == []
    assert found(f'"more reverb" {adjusted["take_id"]}') == {adjusted["take_id"]}
