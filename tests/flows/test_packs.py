"""A pack renders the same samples under the same take ids on another home, whatever that home has of its own."""

import json
from pathlib import Path

import numpy as np
import pytest
from packing import Homes

import midi_files
from hitpoint.flows import HitpointError
from hitpoint.schema.cue_sheet import CueDefaults
from hitpoint.schema.sheet_file import read_sheet
from hitpoint.sheets.conform.carrying import OldSheet, gather
from hitpoint.sounds.sources import synth
from movies import shot, write_movie
from support import burst, read, save, sheet_of

pytestmark = pytest.mark.slow

REEL = {"reel": "R"}
STYLES = """
["mine.base"]
direction = "{}"
["mine.lift"]
based_on = "mine.base"
"""
SHORT = {"length_s": 1}


@pytest.fixture
def homes(tmp_path, monkeypatch):
    return Homes(tmp_path, monkeypatch)


@pytest.fixture
def alter_engine(monkeypatch):
    def alter():
        synthesise = synth.synthesise
        monkeypatch.setattr(synth, "synthesise", lambda recipe, seed, **more: synthesise(recipe, seed=seed + 1, **more))

    return alter


def heard(result):
    return read(result.track.path).tobytes(), [getattr(cue.source, "take_id", None) for cue in result.cues]


def test_a_sheet_with_every_kind_of_source_is_the_same_on_a_home_that_differs(flows, homes, alter_engine, tmp_path):
    anna = homes("anna")
    (homes.home / "styles.toml").write_text(STYLES.format("a bright riser"))
    (homes.home / "settings.toml").write_text("default_session_rate = 44100")
    (anna / "library").mkdir()
    save(anna / "library" / "metal hit.wav", burst(seed=3))
    flows.add_samples({"path": str(anna / "library")})
    sample_id = flows.list_takes({"scope": "samples"}).samples[0].sample_id
    flows.set_sample({"sample_id": sample_id, "sync_s": 0.2})
    (anna / "door.wav").symlink_to(save(anna / "real.wav", burst(seed=4)))
    (anna / "score.mid").write_bytes(midi_files.midi([(0, midi_files.tempo(400_000))]))
    riser = flows.generate_impact({"style": "mine.lift", "variations": 1, **SHORT}).variations[0].take_id
    knock = flows.generate_impact({"direction": "a knock", "variations": 1, **SHORT}).variations[0].take_id
    darker = flows.adjust_take({"take_id": knock, "moves": ["darker"]}).take.take_id
    described = [
        {"id": "words", "at_seconds": 0.7, "direction": "a slam", "variations": 2, "pick": "B", **SHORT},
        {"id": "styled", "at_seconds": 2, "style": "mine.lift", "starts": {"at_seconds": 1}},
    ]
    sheet = sheet_of(
        *described,
        {"at_bar": "2", "take_id": darker},
        {"at_seconds": 3.5, "take_id": riser, "starts": {"at_seconds": 2.2}},
        {"at_seconds": 4, "sample_id": sample_id},
        {"at_seconds": 4.5, "layers": [{"audio_path": "door.wav"}, {"direction": "a thud", **SHORT}]},
        {"at_seconds": 5, "same_as": "words"},
        timeline={"tempo": "score.mid"},
    )
    (anna / "reel.json").write_text(json.dumps(sheet))
    packed = flows.pack({"path": str(anna / "reel.json")}, tmp_path / "reel.zip")
    assert (packed.generated, packed.takes, packed.warnings) == (5, 8, [])
    hers = heard(flows.render_cue_sheet(anna / "reel.json"))
    homes.lose("anna")

    ben = homes("ben")
    alter_engine()
    (homes.home / "styles.toml").write_text(STYLES.format("a wooden knock"))
    own = sheet_of(*described)
    his = heard(flows.render_cue_sheet(own))
    (path,) = flows.unpack({"path": packed.path}, ben).sheets
    result = flows.render_cue_sheet(path)
    assert (heard(result), result.generated) == (hers, 0)
    assert heard(flows.render_cue_sheet(own)) == his
    assert flows.get_take({"take_id": knock}).take_id == knock

    refitted = json.loads(Path(path).read_text())
    refitted["cues"] = [refitted["cues"][1] | {"starts": {"at_seconds": 0.5}}]
    (ben / "refitted.json").write_text(json.dumps(refitted))
    take_id = flows.render_cue_sheet(ben / "refitted.json").cues[0].source.take_id
    assert flows.get_take({"take_id": take_id}).kind == "riser"

    again = flows.pack({"path": path}, tmp_path / "again.zip")
    cleo = homes("cleo")
    with pytest.raises(HitpointError) as refusal:
        flows.render_cue_sheet(path)
    assert "hitpoint unpack" in refusal.value.hint
    assert heard(flows.render_cue_sheet(flows.unpack({"path": again.path}, cleo).sheets[0])) == hers


def test_a_reel_keeps_its_past_sounds_its_offers_and_what_the_mixer_has(flows, homes, alter_engine, tmp_path):
    def edit(**patch):
        flows.apply_ops(REEL | {"ops": [{"type": "cue.set", "cue": "A", "patch": patch}]})

    anna = homes("anna")
    cues = [{"id": "A", "at_seconds": 1, "direction": "a knock", **SHORT}]
    cues.append({"id": "B", "at_seconds": 3, "audio_path": save(anna / "hit.wav", burst())})
    flows.create_reel(REEL | {"sheet": sheet_of(*cues)})
    first = heard(flows.render_cue_sheet(REEL))
    edit(direction="a slam")
    flows.save_checkpoint(REEL | {"name": "Slam"})
    flows.render_and_measure(REEL | {"save_as": "before"})
    variations = [{"label": words, "patch": {"direction": words}} for words in ("a thud", "a clang")]
    offer = flows.propose_variations(REEL | {"cue": "A", "variations": variations})
    second = heard(flows.render_cue_sheet(REEL))
    sent = flows.pack(REEL, tmp_path / "sent.zip").path

    ben = homes("ben")
    alter_engine()
    flows.unpack({"path": sent}, ben)
    assert flows.render_cue_sheet(REEL | {"changes": True}).changes.unchanged == ["A", "B"]
    assert heard(flows.render_cue_sheet(REEL)) == second
    flows.undo(REEL)
    assert heard(flows.render_cue_sheet(REEL)) == first
    flows.restore_checkpoint(REEL | {"name": "Slam"})
    flows.revert_my_changes(REEL)
    flows.undo(REEL)
    assert all(Path(option.path).is_relative_to(ben) for option in flows.list_proposals(REEL).proposals[0].options)
    flows.pick_variation({"proposal_id": offer.proposal_id, "pick": "B"})
    assert heard(flows.render_cue_sheet(REEL))[1][0] == offer.options[2].take_id
    edit(direction="a boom")
    last = heard(flows.render_cue_sheet(REEL))
    back = flows.pack(REEL, tmp_path / "back.zip").path
    homes.lose("ben")

    homes("anna")
    mine = heard(flows.render_cue_sheet(sheet_of(cues[0] | {"direction": "a boom"})))
    result = flows.unpack({"path": back}, anna)
    assert (result.reels[0].outcome, result.warnings) == ("brought_forward", [])
    assert flows.render_cue_sheet(REEL | {"changes": True}).changes.unchanged == ["A", "B"]
    assert heard(flows.render_cue_sheet(REEL)) == last
    assert mine[1][0] != last[1][0]
    assert flows.get_variation_result({"proposal_id": offer.proposal_id}).pick == "B"
    flows.unpack({"path": back, "as_name": "Twin"}, anna)
    assert [len(flows.list_proposals({"reel": name}).proposals) for name in ("R", "Twin")] == [1, 1]


def test_a_reel_is_conformed_from_its_packed_cut_without_the_old_movie(flows, homes, tmp_path):
    anna = homes("anna")
    shots = [shot(seed, 24) for seed in range(4)]
    write_movie(anna / "old.mov", np.concatenate(shots), timecode="01:00:00:00")
    write_movie(tmp_path / "new.mov", np.concatenate([shots[0], *shots[2:]]), timecode="01:00:00:00")
    cue = {"id": "A", "at_timecode": "01:00:03:06", "audio_path": save(anna / "hit.wav", burst())}
    sheet = sheet_of(cue, timeline={"duration_seconds": 4})
    flows.create_reel(REEL | {"sheet": sheet, "cut": str(anna / "old.mov")})
    sent = flows.pack(REEL, tmp_path / "sent.zip").path
    homes.lose("anna")
    flows.unpack({"path": sent}, homes("ben"))
    with pytest.raises(HitpointError, match=r"There is no movie at .*old\.mov"):
        flows.plan_cue_sheet(REEL | {"markers": ["movie"]})
    result = flows.conform_cue_sheet(REEL | {"new_cut": str(tmp_path / "new.mov")})
    assert [(cue.status, cue.new_timecode) for cue in result.cues] == [("moved", "01:00:02:06")]

    lean = flows.pack(REEL, tmp_path / "for Cleo")
    assert Path(lean.path).parent == tmp_path / "for Cleo"
    assert [notice.code for notice in lean.warnings] == ["movie_left_out"]
    flows.conform_cue_sheet(REEL | {"new_cut": str(write_movie(tmp_path / "last.mov", np.concatenate(shots[2:])))})
    full = flows.pack(REEL | {"with_movies": True}, tmp_path / "full.zip")
    cleo = homes("cleo")
    assert (full.warnings, flows.unpack({"path": full.path}, cleo).warnings) == ([], [])
    assert [path.name for path in cleo.rglob("*.mov")] == ["last.mov"]
    flows.undo(REEL)
    result = flows.conform_cue_sheet(REEL | {"new_cut": str(tmp_path / "last.mov")})
    assert [cue.new_timecode for cue in result.cues] == ["01:00:01:06"]


def test_a_show_brings_its_sheets_its_reels_and_its_last_delivery(flows, homes, alter_engine, tmp_path):
    anna = homes("anna")
    for number in (1, 2):
        (anna / str(number)).mkdir()
        save(anna / str(number) / "hit.wav", burst(seed=number))
        sheet = sheet_of({"at_seconds": 1, "audio_path": "hit.wav"}, name=f"Reel {number}")
        (anna / str(number) / "reel.yaml").write_text(json.dumps(sheet))
    flows.create_reel(REEL | {"sheet": sheet_of({"id": "A", "at_seconds": 1, "direction": "a knock", **SHORT})})
    text = "name: Film\nreels: [1/reel.yaml, 2/reel.yaml, {reel: R}]\n"
    (anna / "film.yaml").write_text(text)
    hers = [heard(reel.result) for reel in flows.render_show(anna / "film.yaml", anna / "mix").reels]
    (anna / "film.yaml").write_text(f"{text}since: mix\n")
    sent = flows.pack({"path": str(anna / "film.yaml")}, tmp_path / "film.zip").path
    homes.lose("anna")
    alter_engine()
    unpacked = flows.unpack({"path": sent, "rename": {"r": "Hers"}}, homes("ben"))
    results = [reel.result for reel in flows.render_show(unpacked.show).reels]
    assert list(map(heard, results)) == hers
    assert [len(result.changes.unchanged) for result in results] == [1, 1, 1]


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_show_brings_what_its_since_says_and_not_a_later_trial(flows, homes, tmp_path, is_stored):
    def show(*names, **more):
        reels = [{"reel": name} if is_stored else f"{name}.json" for name in names]
        (anna / "film.json").write_text(json.dumps({"reels": reels, **more}))
        return anna / "film.json"

    def keep(name, gain_db):
        sheet = sheet_of({"id": "A", "at_seconds": 1, "audio_path": hit, "gain_db": gain_db}, name=name)
        (anna / f"{name}.json").write_text(json.dumps(sheet))
        return sheet

    anna = homes("anna")
    hit = save(anna / "hit.wav", burst())
    for name in ("Kept", "Gone", "New"):
        flows.create_reel({"reel": name, "sheet": keep(name, -6)})
    flows.render_show(show("Kept", "Gone"), anna / "mix")
    keep("Kept", -9)
    flows.apply_ops({"reel": "Kept", "ops": [{"type": "cue.set", "cue": "A", "patch": {"gain_db": -9}}]})
    flows.render_show(show("Kept", "New"), anna / "trial")
    sent = flows.pack({"path": str(show("Kept", "New", since="mix"))}, tmp_path / "film.zip").path
    homes.lose("anna")
    result = flows.render_show(flows.unpack({"path": sent}, homes("ben")).show)
    kept, new = (reel.result for reel in result.reels)
    assert (kept.changes.changed, new.changes, result.removed_reels) == (["A"], None, ["Gone"])


def test_the_command_and_an_agent_pack_and_unpack(cli, agent, hit_file, tmp_path):
    sheet = sheet_of({"id": "A", "at_seconds": 1, "audio_path": hit_file}, name="Agent's")
    packed = agent.result("pack", {"sheet": sheet})
    unpacked = agent.result("unpack", {"path": packed["path"]})
    assert Path(unpacked["sheets"][0]).is_relative_to(cli.home / "exports")
    assert cli.run("render", unpacked["sheets"][0], "--dry-run").returncode == 0

    agent.call("create_reel", {"reel": "Travels", "sheet": sheet})
    assert "Pack" in cli.run("pack", "--reel", "Travels", "-o", "à lui.zip", cwd=tmp_path).stdout
    assert "exists already" in cli.run("pack", "--reel", "Travels", "-o", "à lui.zip", cwd=tmp_path).stderr
    assert "already here" in cli.run("unpack", "à lui.zip", cwd=tmp_path).stdout
    assert "added at version 1" in cli.run("unpack", "à lui.zip", "in", "--as", "Twin é", cwd=tmp_path).stdout
    (cue,) = cli.call("get_reel", {"reel": "Twin é"})["sheet"]["cues"]
    assert Path(cue["audio_path"]).is_relative_to(tmp_path / "in")


def test_a_cue_keeps_its_packed_take_when_a_rebalance_moves_it_to_another_sheet(flows, homes, alter_engine, tmp_path):
    homes("anna")
    cue = {"id": "A", "at_seconds": 1, "direction": "a knock", "layers": [{"direction": "a thud", **SHORT}], **SHORT}
    hers = heard(flows.render_cue_sheet(sheet_of(cue)))
    sent = flows.pack({"sheet": sheet_of(cue)}, tmp_path / "sent.zip").path
    alter_engine()
    sheet = read_sheet(Path(flows.unpack({"path": sent}, homes("ben")).sheets[0])).data
    old = OldSheet(sheet["cues"], CueDefaults(**sheet["defaults"]))
    assert heard(flows.render_cue_sheet(sheet_of(*gather([(old, 0)], None, CueDefaults()).cues))) == hers


@pytest.mark.parametrize("is_stored", [False, True])
def test_the_gain_from_before_a_conform_is_kept_on_the_other_home(flows, homes, tmp_path, is_stored):
    anna = homes("anna")
    for name, seconds in (("old", 6), ("new", 3)):
        event = f"001  A  V  C  00:00:00:00 00:00:0{seconds}:00 01:00:00:00 01:00:0{seconds}:00"
        (anna / f"{name}.edl").write_text(f"TITLE: {name}\n{event}\n")
    quiet, loud = (save(anna / f"{level}.wav", burst(level=level)) for level in (0.1, 0.8))
    cues = [{"id": "A", "at_seconds": 1, "audio_path": quiet}, {"id": "B", "at_seconds": 4, "audio_path": loud}]
    subject = {"sheet": sheet_of(*cues, output={"loudness_lufs": -30})}
    if is_stored:
        flows.create_reel(REEL | subject)
        subject = REEL
    conformed = flows.conform_cue_sheet(subject | {"old_cut": str(anna / "old.edl"), "new_cut": str(anna / "new.edl")})
    sent = flows.pack(REEL if is_stored else {"sheet": conformed.sheet}, tmp_path / "sent.zip").path
    hers = flows.render_cue_sheet((REEL if is_stored else conformed.sheet) | {"keep_gain": True})
    samples = heard(hers)
    afresh = flows.render_cue_sheet(conformed.sheet)
    homes.lose("anna")
    sheets = flows.unpack({"path": sent}, homes("ben")).sheets
    assert hers.track.gain_db != afresh.track.gain_db
    his = REEL if is_stored else read_sheet(Path(sheets[0])).data
    assert heard(flows.render_cue_sheet(his | {"keep_gain": True})) == samples
