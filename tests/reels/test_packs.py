"""What a pack carries, how two homes' reels meet, and what is refused. No flow runs here."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from packing import Homes, pack, tampered, unpack

from hitpoint import flows
from hitpoint.flows import HitpointError
from hitpoint.reels.packs.ordering import CUT_KEYS
from hitpoint.reels.packs.references import KEYS
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.cue_layer import CueLayer
from hitpoint.schema.cue_sheet import CueSheet
from hitpoint.schema.finish import FinishSettings
from hitpoint.schema.home import Home
from hitpoint.schema.show import ShowReel
from hitpoint.schema.take import Lineage, Take
from hitpoint.store import takes
from hitpoint.store.audio import take_audio
from support import burst, save, sheet_of

REEL = {"reel": "R 1"}
FIRST, SECOND = "20260101-120000-aaaaaa", "20260101-120001-bbbbbb"


@pytest.fixture
def homes(tmp_path, monkeypatch):
    return Homes(tmp_path, monkeypatch)


def stored_take(take_id, parent=None, seed=1):
    audio = burst(seconds=0.05, seed=seed)
    digest = take_audio().put(audio)
    sound = {"layers": {"body": digest}, "mix": digest, "frames": len(audio), "sample_rate": 48000, "hit_sample": 0}
    about = {"name": "Knock", "created": datetime.now(UTC), "source": "synth", "seed": seed, "variation": "A"}
    limiting = dict.fromkeys(Take.model_fields["limiting"].annotation.model_fields, 0)
    more = {"sound": {}, "family": "wood", "finish": FinishSettings(), "limiting": limiting}
    return takes.add(Take(take_id=take_id, lineage=Lineage(parent=parent, root=parent), **sound, **about, **more))


def edit(cue="A", **patch):
    return flows.apply_ops(REEL | {"ops": [{"type": "cue.set", "cue": cue, "patch": patch}]})


def cues(reel="R 1"):
    return {cue["id"]: cue for cue in flows.get_reel({"reel": reel}).sheet["cues"]}


@pytest.fixture
def anna(homes):
    """Her folder, in a home with a reel at version 2."""
    work = homes("anna")
    stored_take(FIRST)
    stored_take(SECOND, FIRST, seed=2)
    file = save(work / "porte é.wav", burst(seconds=0.05))
    sheet = sheet_of({"id": "A", "at_seconds": 1, "audio_path": file}, {"id": "B", "at_seconds": 2, "take_id": SECOND})
    flows.create_reel(REEL | {"sheet": sheet})
    edit(gain_db=-3)
    return work


@pytest.fixture
def sent(anna, tmp_path):
    return pack(tmp_path / "sent.zip", **REEL).path


def keys_in(model):
    schema = model.model_json_schema()
    tables = [schema, *schema.get("$defs", {}).values()]
    return {key: about for table in tables for key, about in table.get("properties", {}).items()}


def test_every_key_that_can_name_a_file_or_a_stored_thing_is_packed():
    def naming(keys):
        return {key for key, about in keys.items() if "4096" in json.dumps(about) or re.search("_id$|path|_file", key)}

    named = naming(keys_in(CueSheet) | keys_in(CueLayer))
    assert {"audio_path", "midi", "picture", "since", "sample_id"} <= named <= set(KEYS)
    assert naming(keys_in(ShowReel)) == {"path", *CUT_KEYS}


def test_a_reel_goes_there_and_back_and_names_its_own_files_again(homes, anna, sent, tmp_path):
    flows.set_memory(REEL | {"text": "Keep it dry"})
    ben = homes("ben")
    first = unpack(sent, ben / "in")
    assert ([row.outcome for row in first.reels], first.new_takes, first.new_files) == (["added"], 2, 1)
    assert Path(cues()["A"]["audio_path"]).read_bytes() == (anna / "porte é.wav").read_bytes()
    assert Path(cues()["A"]["audio_path"]).is_relative_to(ben / "in")
    assert takes.get(SECOND).lineage.parent == takes.get(FIRST).take_id
    before = homes.state()
    assert [row.outcome for row in unpack(sent, ben / "elsewhere").reels] == ["unchanged"]
    assert homes.state() == before

    flows.undo(REEL)
    assert "gain_db" not in cues()["A"]
    edit(audio_path=save(ben / "new.wav", burst(seconds=0.05, seed=5)))
    flows.set_memory(REEL | {"text": "Darker"})
    assert [(row.outcome, row.version) for row in unpack(sent, ben / "in").reels] == [("newer_here", 4)]
    back = pack(tmp_path / "back.zip", **REEL).path
    homes.lose("ben")

    homes("anna")
    result = unpack(back, anna / "back")
    assert ([(row.outcome, row.version) for row in result.reels], result.new_files) == ([("brought_forward", 4)], 1)
    assert Path(cues()["A"]["audio_path"]).is_file()
    assert [memory.text for memory in flows.get_notes(REEL).memories] == ["Keep it dry", "Darker"]
    flows.undo(REEL)
    assert cues()["A"]["audio_path"] == str(anna / "porte é.wav")


def test_a_reel_that_moved_on_in_both_homes_is_kept_and_can_have_a_twin(homes, anna, sent, tmp_path):
    edit(gain_db=-6)
    later = pack(tmp_path / "later.zip", **REEL).path
    ben = homes("ben")
    unpack(sent, ben)
    edit(gain_db=-9)
    before = homes.state()
    with pytest.raises(HitpointError, match="moved on in both homes since version 2") as refusal:
        unpack(later, ben / "later")
    assert "--as" in refusal.value.hint
    assert homes.state() == before
    unpack(later, ben / "later", as_name="Hers")
    assert (cues()["A"]["gain_db"], cues("Hers")["A"]["gain_db"]) == (-9, -6)


def test_a_note_follows_the_home_that_changed_it(homes, anna, tmp_path):
    goals = [flows.set_goal(REEL | {"words": words}).goal_id for words in ("His", "Hers", "Both")]
    sent = pack(tmp_path / "sent.zip", **REEL).path
    flows.set_goal(REEL | {"goal_id": goals[1], "status": "parked"})
    flows.set_goal(REEL | {"goal_id": goals[2], "status": "parked"})
    unpack(sent, homes("ben"))
    flows.set_goal(REEL | {"goal_id": goals[0], "status": "achieved"})
    flows.set_goal(REEL | {"goal_id": goals[2], "status": "achieved"})
    back = pack(tmp_path / "back.zip", **REEL).path
    result = unpack(back, homes("anna"))
    assert [goal.status for goal in flows.get_notes(REEL | {"include_past": True}).goals] == [
        "achieved",
        "parked",
        "parked",
    ]
    assert [(notice.code, goals[2] in notice.text) for notice in result.warnings] == [("changed_in_both", True)]


def test_a_movie_is_left_out_and_found_again_by_the_home_that_has_it(homes, anna, tmp_path):
    (movie := anna / "cut 1.mov").write_bytes(b"picture")
    flows.apply_ops(REEL | {"ops": [{"type": "sheet.set", "patch": {"picture": str(movie)}}]})
    for name, with_movies in (("ben", False), ("cleo", True)):
        sent = pack(tmp_path / f"to {name}.zip", with_movies=with_movies, **REEL)
        assert [notice.code for notice in sent.warnings] == ([] if with_movies else ["movie_left_out"])
        result = unpack(sent.path, homes(name))
        picture = Path(flows.get_reel(REEL).sheet["picture"])
        assert picture.is_file() == with_movies
        assert [str(picture) in notice.text for notice in result.warnings] == ([] if with_movies else [True])
        edit(name=name)
        back = pack(tmp_path / f"{name}.zip", **REEL).path
        homes("anna")
        assert unpack(back, anna).warnings == []
        assert flows.get_reel(REEL).sheet["picture"] == str(movie)


def test_a_sheet_keeps_its_name_and_comments_and_is_never_overwritten(homes, anna, tmp_path):
    text = "# Act one\ntimeline: {fps: 24, duration_seconds: 4}\ncues:\n"
    text += "  - {at_seconds: 1, audio_path: porte é.wav}  # door\n"
    (anna / "acte un.yaml").write_text(text, "utf-8")
    sent = pack(tmp_path / "sheet.zip", path=str(anna / "acte un.yaml")).path
    ben = homes("ben")
    assert unpack(sent, ben).sheets == [str(ben / "acte un.yaml")]
    written = (ben / "acte un.yaml").read_text("utf-8")
    assert re.search(r"# Act one\n.*audio_path: Files/\w{12}/porte é.wav} +# door", written, re.DOTALL)
    assert flows.plan_cue_sheet(ben / "acte un.yaml").name == "acte un"
    (ben / "acte un.yaml").write_text(f"{written}# mine\n", "utf-8")
    before = homes.state()
    with pytest.raises(HitpointError, match="differs from the one in the pack"):
        unpack(sent, ben)
    assert homes.state() == before


def test_a_link_in_the_folder_leads_no_file_out_of_it(homes, sent, tmp_path):
    ben = homes("ben")
    (tmp_path / "outside").mkdir()
    (ben / "Files").symlink_to(tmp_path / "outside")
    with pytest.raises(HitpointError, match="out of the folder"):
        unpack(sent, ben)
    assert not list((tmp_path / "outside").iterdir())


def cell(address, value):
    return lambda project, _: project["reels"][0]["cells"].update({address: value})


def take_key(number, **keys):
    return lambda project, _: project["takes"][number]["take"].update(keys)


def other_audio(project, members):
    name = f"takes/{project['takes'][0]['take']['mix']}.npy"
    members[name] = members[name][:-4] + b"\0\0\0\x3f"


def with_sheet(name, **keys):
    def change(project, members):
        project["sheets"] = [name]
        members[f"folder/{name}"] = json.dumps(sheet_of({"at_seconds": 1, "take_id": FIRST}, **keys)).encode()

    return change


def in_history(project, _):
    project["reels"][0]["steps"][1]["changes"].append(["cue/sound/A", {"audio_path": "/elsewhere.wav"}, None])


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (cell("cue/sound/A", {"audio_path": "../../x.wav"}), "outside the pack"),
        (cell("cue/audio_path/B", "/elsewhere.wav"), "outside the pack"),
        (cell("cue/layers/A", [{"sample_id": "smp-1"}]), "outside the pack"),
        (cell("cue/sound/A", {"asset_id": "a" * 64}), "outside the pack"),
        (cell("timeline/tempo", "/elsewhere.mid"), "outside the pack"),
        (cell("sheet/since", "/elsewhere"), "outside the pack"),
        (cell("cue/gain_db/A", "loud"), "the reel"),
        (in_history, "outside the pack"),
        (with_sheet("a.json", picture="/elsewhere.mov"), "outside the pack"),
        (with_sheet("settings.toml"), "no name for a sheet"),
        (lambda project, _: project["absent"].update({"Files/aaaaaaaaaaaa/..": None}), "leads out"),
        (lambda project, _: project["reels"][0]["steps"].pop(0), "not in order"),
        (
            lambda project, _: project["reels"][0]["records"].append({"kind": "goal", "name": "g", "record": {}}),
            "valid",
        ),
        (lambda project, _: project.update(format_version=2), "later Hitpoint"),
        (lambda project, _: project.pop("takes"), "not valid"),
        (lambda project, _: project["takes"].pop(0), "ancestors"),
        (take_key(0, mix="../../x"), "names no audio"),
        (take_key(0, frames=7), "does not fit"),
        (take_key(1, take_id="../x"), "no id"),
        (other_audio, "does not match its digest"),
    ],
)
def test_a_pack_with_a_false_record_is_refused_before_anything_is_written(homes, sent, tmp_path, change, says):
    false = tampered(sent, tmp_path / "false.zip", change)
    ben = homes("ben")
    with pytest.raises(HitpointError, match=says) as refusal:
        unpack(false, ben / "in")
    assert refusal.value.code == "invalid_pack"
    assert homes.state() == ([], {})


def test_a_take_is_never_replaced_by_another_of_its_id(homes, sent):
    ben = homes("ben")
    mine = stored_take(FIRST, seed=9)
    with pytest.raises(HitpointError, match="another take with the id"):
        unpack(sent, ben)
    assert takes.get(FIRST) == mine


def test_a_failure_in_the_last_step_leaves_no_row_and_a_second_try_succeeds(homes, sent, monkeypatch):
    ben = homes("ben")
    with monkeypatch.context() as patch:
        patch.setattr("hitpoint.store.reels.travel.write_records_in", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            unpack(sent, ben)
    assert homes.state()[0] == []
    assert unpack(sent, ben).new_takes == 2


def test_agents_are_bound_by_the_sharing_settings(homes, anna, sent, tmp_path):
    with acting_as(Caller("helper", sees_takes=False)):
        for request in (REEL, {"sheet": sheet_of({"at_seconds": 1, "take_id": FIRST, "enabled": False})}):
            with pytest.raises(HitpointError, match="takes_not_shared"):
                pack(None, **request)
    with acting_as(Caller("helper")):
        hidden = {"at_seconds": 1, "audio_path": str(anna / "porte é.wav"), "enabled": False}
        for request in ({"path": sent}, {"sheet": sheet_of(hidden)}, {"sheet": {"reels": [{"path": sent}]}}):
            with pytest.raises(HitpointError, match="opens no path"):
                pack(None, **request)
        with pytest.raises(HitpointError, match="opens no path"):
            unpack(sent, None)
        assert Path(pack(None, **REEL).path).parent == Home.current().root / "exports"


def test_a_missing_take_says_how_to_bring_it_over_and_offers_only_a_slip_of_the_hand(anna):
    def hint(take_id):
        with pytest.raises(HitpointError) as refusal:
            flows.plan_cue_sheet(sheet_of({"at_seconds": 1, "take_id": take_id}))
        return refusal.value.hint

    foreign = hint("20260101-120000-aaaa17")
    assert "hitpoint pack" in foreign
    assert "hitpoint unpack" in foreign
    assert "2026" not in foreign
    for typed in (SECOND[:-1], SECOND[:-1] + "c", SECOND + "c", SECOND.replace("-1", "-"), "bbbbbb"):
        assert hint(typed).startswith(f"Did you mean `{SECOND}`?")


def test_a_pack_of_the_first_version_still_unpacks(homes):
    unpack(Path(__file__).with_name("pack-version-1.zip"), homes("ben"))
    plan = flows.plan_cue_sheet(REEL | {"changes": True})
    assert (plan.new_sounds, len(plan.cues)) == (0, 2)
    assert [goal.words for goal in flows.get_notes(REEL).goals] == ["Tight"]
    assert cues()["A"]["gain_db"] == -3
    flows.undo(REEL)
    assert "gain_db" not in cues()["A"]
