import json

import pytest

from hitpoint import flows as api
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.store import state
from hitpoint.store.reels import records, reels
from support import sheet_of

REEL = {"reel": "Notes"}
WORDS = "  make it HIT,\nbut not the döor "
DOUBT = {"cut": "x", "frame": 1, "left_at": 3601 * 24, "review": True}
SHEET = sheet_of({"id": "A", "name": "Door", "at_seconds": 1, "direction": "a door", "was": DOUBT})


@pytest.fixture(autouse=True)
def reel():
    api.create_reel(REEL | {"sheet": SHEET})
    return reels.head("Notes")


def call(tool, by="user", **fields):
    with acting_as(Caller(by)):
        return tool(REEL | fields)


def refused(tool, by="user", **fields):
    before = call(api.get_notes, include_past=True)
    with pytest.raises(HitpointError) as error:
        call(tool, by, **fields)
    assert call(api.get_notes, include_past=True) == before
    return error.value.field


def test_an_agent_adds_to_the_user_s_goal_and_takes_nothing_from_it(reel):
    goal = {"goal_id": call(api.set_goal, words=WORDS, clauses=["every onset ok"]).goal_id}
    assert refused(api.set_goal, **goal, words="louder") == "/words"
    assert refused(api.set_goal, **goal, decision="No sub") == "/reason"
    assert refused(api.set_goal, "bot", **goal, clauses=["other"]) == "/clauses"
    assert refused(api.set_goal, "bot", **goal, status="abandoned") == "/status"
    verdict = {"verdict": "achieved", "version": 1, "open_clauses": []}
    records.put(reel, "verdict", goal["goal_id"], verdict)
    added = call(api.set_goal, "bot", **goal, clauses=["every onset ok", "more"], decision="No sub", reason="Dialogue")
    assert (added.words, added.author, added.changed_by, added.decisions[0].author) == (WORDS, "user", "bot", "bot")
    assert refused(api.set_goal, "bot", **goal, status="achieved") == "/status"
    records.put(reel, "verdict", goal["goal_id"], verdict)
    call(api.set_goal, "bot", **goal, status="achieved")
    assert (call(api.get_briefing).goals, len(call(api.get_notes, include_past=True).goals)) == ([], 1)


def test_only_the_user_ends_the_user_s_memories():
    mine = call(api.set_memory, text="No whooshes", kind="preference").memory_id
    guess = call(api.set_memory, "bot", text="Likes sub").memory_id
    assert refused(api.set_memory, "bot", text="Whooshes", supersedes=mine) == "/supersedes"
    assert refused(api.set_memory, "bot", retire=mine) == "/retire"
    assert call(api.set_memory, text="Short whooshes", supersedes=mine).kind == "preference"
    assert call(api.set_memory, "bot", retire=guess).status == "retired"
    assert refused(api.set_memory, retire=mine) == "/retire"
    assert [memory.text for memory in call(api.get_notes).memories] == ["Short whooshes"]


def test_the_briefing_tells_where_the_work_stands(reel):
    goal = call(api.set_goal, words=WORDS, clauses=["a", "b"], decision="No sub", reason="Dialogue").goal_id
    records.put(reel, "verdict", goal, {"verdict": "partial", "version": 1, "open_clauses": ["b"]})
    state.put("meaning warm", "darker top")
    call(api.apply_ops, "bot", ops=[{"type": "cue.set", "cue": "A", "patch": {"gain_db": -1}}], label="Softer")
    found = call(api.get_briefing)
    aim = found.goals[0]
    assert (aim.words, aim.verdict, aim.verdict_version, aim.open_clauses) == (WORDS, "partial", 1, ["b"])
    assert (found.steps, found.to_review) == (["2 bot: Softer", "1 user: Created"], ["A Door"])
    assert (found.meanings, found.decisions) == ({"warm": "darker top"}, [f"{goal}, by user: No sub (why: Dialogue)"])


@pytest.mark.parametrize("letter", ["x", "💥"])
def test_the_briefing_is_short_and_repeatable_whatever_is_stored(reel, letter):
    long = letter * 1000
    call(api.set_memory, text="The user's own")
    for _ in range(12):
        goal = call(api.set_goal, letter * 80, words=4 * long, clauses=[long] * 9, decision=long, reason=long).goal_id
        records.put(reel, "verdict", goal, {"verdict": "failed", "version": 1, "open_clauses": [long] * 9})
        call(api.set_memory, letter * 80, text=long)
    found = call(api.get_briefing)
    assert len(json.dumps(found.model_dump(), indent=2)) < 6000
    assert found == call(api.get_briefing, "bot")
    assert (found.goals[0].goal_id, len(found.goals) + found.left_out["goals"]) == (goal, 12)
    assert found.memories[0].endswith("The user's own")


def test_the_verbs(cli):
    cli.call("create_reel", REEL | {"sheet": sheet_of({"at_bar": "2|3", "direction": "x"}, timeline={"tempo": 120})})
    cli.run("reel", "goal", "Notes", "Hit harder", "--clause", "every onset ok")
    cli.run("reel", "remember", "Notes", "No whooshes", "--kind", "constraint")
    told = cli.run("reel", "briefing", "Notes").stdout
    assert all(text in told for text in ("Hit harder", "must hold: every onset ok", "constraint by user: No whooshes"))
    assert "bar 2|3" in cli.run("reel", "show", "Notes").stdout
