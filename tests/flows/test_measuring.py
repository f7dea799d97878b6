import json
import tracemalloc
from pathlib import Path

import numpy as np
import pyloudnorm
import pytest

from hitpoint import flows as api
from hitpoint.delivery.levels import passage_memory
from hitpoint.dsp.mix import Mixer, Voice
from hitpoint.dsp.survey import cropped, survey
from hitpoint.reels.measure.clauses import FORMS, judge, verdict
from hitpoint.reels.measure.selection import select
from hitpoint.reels.options import check_proposal
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.measuring import Judged
from hitpoint.schema.proposals import Option
from hitpoint.store import state, takes
from hitpoint.store.reels import proposal_rows, records, reels
from support import ROOT, band_db, burst, read, save, sheet_of, sine, stamp, true_peak_db

REEL = {"reel": "R"}
SHORT = {"whoosh_s": 0, "length_s": 1, "finish": {"reverb": 0}}


@pytest.fixture
def reel(tmp_path, hit_file):
    long = save(tmp_path / "long.wav", burst(seconds=1, level=0.6, seed=1))
    cues = [
        {"id": "A", "name": "Door", "at_seconds": 1, "audio_path": hit_file, "gain_db": -6},
        {"id": "B", "at_timecode": "01:00:03:00", "audio_path": long},
    ]
    return api.create_reel(REEL | {"sheet": sheet_of(*cues, stems="none", output={"bit_depth": "32f"})})


def refused(work, request):
    with pytest.raises(HitpointError) as error:
        work(request)
    return error.value


def hit_loudness(audio, hit):
    meter = pyloudnorm.Meter(48000, filter_class="DeMan")
    audio = np.pad(audio, ((9600, 28800), (0, 0)))
    return max(meter.integrated_loudness(audio[at : at + 19200]) for at in range(hit, hit + 19200, 1200))


def test_measures_and_previews_agree_with_the_delivered_track(flows, reel):
    track = read(flows.render_cue_sheet(REEL).track.path)
    found = flows.render_and_measure(REEL | {"save_as": "before"})
    meter, now = pyloudnorm.Meter(48000, filter_class="DeMan"), found.measures
    assert now.loudness_lufs == pytest.approx(meter.integrated_loudness(track), abs=0.05)
    assert now.true_peak_dbtp == pytest.approx(true_peak_db(track), abs=0.3)
    assert now.bands_db["mid"] == pytest.approx(band_db(track, 500, 2000) - band_db(track, 0, 24001), abs=0.05)
    side, mid = np.square(track @ [[1, 1], [-1, 1]]).sum(0)
    assert now.width_db == pytest.approx(10 * np.log10(side / mid), abs=0.01)
    hits = {"A": hit_loudness(track, 48000), "B": hit_loudness(track, 144000)}
    assert {cue.id: cue.hit_loudness_lufs for cue in found.cues} == pytest.approx(hits, abs=0.1)

    ops = [{"type": "cue.set", "cue": "B", "patch": {"gain_db": -6}}]
    planned = REEL | {"plan_id": api.apply_ops(REEL | {"ops": ops, "dry_run": True}).plan["plan_id"]}
    file = flows.render_preview(planned | {"from_timecode": "01:00:03:06", "to_seconds": 5}).file
    np.testing.assert_allclose(read(file.path), track[156000:240000] * 10 ** (-6 / 20), atol=1e-6)
    assert stamp(file.path) == 3600 * 48000 + 156000
    after = flows.render_and_measure(planned | {"baseline": "before"})
    assert [(cue.id, cue.delta_lu) for cue in after.cues] == [("B", -6), ("A", 0)]
    assert "true peak -6.0 dB" in after.changes


def test_a_long_mix_is_measured_in_flat_memory_and_bands_are_where_they_say():
    tone = sine(100, 0.1, seconds=2)
    voices = [Voice(lambda a, b: tone[a:b].copy(), "t", at, at, at + 96000, 1) for at in range(0, 120 * 48000, 96000)]
    frames = 600 * 48000
    tracemalloc.start()
    found = survey(cropped(Mixer(voices, 2), 0, frames), frames, 48000, passage_memory(), lambda *_: None).measures
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # What sounds is 46 MB.
    assert (found.bands_db["low"], found.width_db, found.correlation, found.true_peak_dbtp) == (0, -60, 1, -20)


def test_only_the_sounds_that_can_reach_a_range_are_made(flows):
    cues = [{"id": f"C{n}", "at_seconds": 1 + 4 * n, "direction": "a thud", **SHORT} for n in range(120)]
    cues[0]["finish"] = {"reverb": 0.5, "tail_s": 8}
    api.create_reel(REEL | {"sheet": sheet_of(*cues, timeline={"duration_seconds": 600})})
    assert [cue.id for cue in select(reels.head("R"), None, 8 * 48000, 10 * 48000).plan.cues] == ["C0", "C2"]
    assert flows.render_preview(REEL | {"from_seconds": 20, "to_seconds": 23}).cue_count == takes.count() == 1
    gap = flows.render_and_measure(REEL | {"from_seconds": 590, "spectrogram": True})
    assert (gap.cue_count, gap.measures.loudness_lufs, takes.count()) == (0, None, 1)


def test_a_cue_compared_with_its_own_file_differs_by_its_gain(flows, reel, hit_file):
    request = REEL | {"cues": ["door"], "audio_path": hit_file}
    found = flows.compare_to_reference(request)
    assert (found.deltas.loudness_lufs, found.deltas.hit_loudness_lufs) == pytest.approx((-6, -6), abs=0.02)
    assert max(map(abs, found.deltas.bands_db.values())) < 0.02
    with acting_as(Caller("agent")):
        assert "no path" in refused(flows.compare_to_reference, request).message


def test_matched_levels_do_not_stack(flows, reel):
    dry = flows.match_levels(REEL | {"dry_run": True})
    assert (dry.version, len(dry.plan["ops"])) == (1, 2)
    first, again = flows.match_levels(REEL), flows.match_levels(REEL)
    assert (first.version, first.off_target, again.version, again.changed) == (2, 0, 2, 0)
    assert max(cue.true_peak_dbtp for cue in first.cues) == pytest.approx(-1, abs=0.02)
    track = read(flows.render_preview(REEL).file.path)
    assert [hit_loudness(track, at) for at in (48000, 144000)] == pytest.approx([first.target_lufs] * 2, abs=0.1)
    held = flows.match_levels(REEL | {"target_lufs": 0, "ceiling_db": -6})
    assert (held.off_target, max(cue.true_peak_dbtp for cue in held.cues) <= -6) == (2, True)


def test_a_plan_keeps_the_take_that_was_open(flows, reel):
    (take,) = flows.generate_impact({"direction": "a thud", "variations": 1, **SHORT}).variations
    api.open_take({"take_id": take.take_id})
    ops = [{"type": "cue.set", "cue": "A", "patch": {"take_id": "open"}}]
    plan = api.apply_ops(REEL | {"ops": ops, "dry_run": True}).plan
    state.put(takes.OPEN, "")
    assert api.apply_plan({"plan": plan}).sheet["cues"][0]["take_id"] == take.take_id


def change(cue, **patch):
    api.apply_ops(REEL | {"ops": [{"type": "cue.set", "cue": cue, "patch": patch}]})


def test_a_plan_of_levels_is_stale_once_a_sound_that_it_measured_changes(flows, reel):
    change("B", same_as="A")
    plan = {"plan_id": flows.match_levels(REEL | {"cues": ["B"], "target_lufs": -40, "dry_run": True}).plan_id}
    change("B", name="Echo", at_seconds=2)
    assert api.validate_plan(plan).valid
    change("A", finish={"max_tail_s": 0.1})
    assert refused(api.apply_plan, plan).code == "stale_version"


def test_a_pick_is_refused_once_its_cue_is_not_the_one_that_was_heard(flows, reel, hit_file):
    variations = [{"label": f"{s} s", "patch": {"finish": {"max_tail_s": s}}} for s in (0.1, 0.2)]
    offered = flows.propose_variations(REEL | {"cue": "B", "variations": variations})
    pick = {"proposal_id": offered.proposal_id, "pick": "A"}
    change("B", audio_path=hit_file)
    assert refused(api.pick_variation, pick).code == "stale_version"
    api.undo(REEL)
    for op in ({"type": "cue.remove", "cue": "B"}, {"type": "cue.add", "patch": reel.sheet["cues"][1]}):
        api.apply_ops(REEL | {"ops": [op]})
    assert refused(api.pick_variation, pick).code == "stale_version"
    api.undo(REEL)
    api.undo(REEL)
    change("B", gain_db=-2, at_seconds=2)
    assert api.pick_variation(pick).status == "picked"


def test_clauses_are_judged_and_a_goal_keeps_its_verdict(flows, reel):
    expected = {
        "no cue above \u221214 LUFS": "pass",
        "No cue above -30 LUFS.": "fail",
        "every cue between -60 and -14 LUFS": "pass",
        "every cue at least -30 LUFS": "fail",
        "Door is below -9 dBTP": "pass",
        "B louder than Door by 6 LU": "pass",
        "B quieter than A": "fail",
        "cues within 2 LU of each other": "fail",
        "loudness at -5 LUFS": "fail",
        "true peak at most -1 dBTP": "pass",
        "every onset ok": "pass",
        "silent from 01:00:02:00 to 2.5 s": "pass",
        "silent from 5 to the end": "pass",
        "silent from 01:00:02:00 to 01:00:03:01": "fail",
        "A lands at 01:00:01:00": "pass",
        "A at 01:00:01:01": "fail",
        "silent from 9 to 10": "unknown",
        "Window below -3 dBTP": "unknown",
        "no cue above -14 LUFS and it feels huge": "unknown",
    }
    head = reels.head("R")
    records.put(head, "goal", "g", {"clauses": list(expected)})
    found = flows.verify_outcome(REEL | {"goal_id": "g"})
    assert {clause.clause: clause.status for clause in found.clauses} == expected
    assert FORMS[0] in found.clauses[-1].evidence
    still_open = [clause for clause, status in expected.items() if status != "pass"]
    assert records.of(head, "verdict") == {"g": {"verdict": "partial", "version": 1, "open_clauses": still_open}}


def test_verdicts_and_that_every_form_offered_is_read():
    class Unplugged:
        def __getattr__(self, name):
            raise HitpointError("not_found", "Asked.")

    assert {judge(form, Unplugged()).evidence for form in FORMS} == {"Asked."}
    cases = {"pass pass": "achieved", "fail unknown": "failed", "pass fail": "partial", "unknown": "partial"}
    for statuses, expected in cases.items():
        assert verdict([Judged(clause="", status=one, evidence="") for one in statuses.split()]) == expected


def test_options_are_level_matched_and_only_the_user_s_pick_changes_the_reel(flows, reel, hit_file):
    tight = {"label": "Tight", "patch": {"finish": {"max_tail_s": 0.1}}}
    request = REEL | {"cue": "B", "variations": [tight, {"label": "As the door", "patch": {"same_as": "A"}}]}
    with acting_as(Caller("agent")):
        own = request | {"variations": [tight, {"label": "File", "patch": {"audio_path": hit_file}}]}
        assert refused(check_proposal, own).field == "/variations/1/patch/audio_path"
        loud = request | {"variations": [{"label": "Loud", "patch": {"gain_db": 40}}, tight]}
        assert refused(check_proposal, loud).field == "/variations/0/patch/gain_db"
        offered = flows.propose_variations(request)
        pick = {"proposal_id": offered.proposal_id, "pick": "a"}
        assert "Only the user" in refused(api.pick_variation, pick).message
    heard = [hit_loudness(read(one.path), round(one.hit_s * 48000)) for one in offered.options]
    assert heard == pytest.approx([offered.options[0].hit_loudness_lufs] * 3, abs=0.15)
    assert api.get_reel(REEL) == reel
    with acting_as(Caller("agent", sees_takes=False)):
        assert api.list_proposals().proposals == []
        assert refused(api.get_variation_result, {"proposal_id": offered.proposal_id}).code == "takes_not_shared"
    assert api.pick_variation(pick) == api.pick_variation(pick)
    assert refused(api.pick_variation, pick | {"pick": "B"}).message == "The pick was A."
    assert [(step.author, step.label) for step in api.get_history(REEL).steps[:-1]] == [("user", "Picked A: Tight")]
    assert api.undo(REEL).sheet == reel.sheet

    readings = [Option(key="A", label="darker"), Option(key="B", label="fuller")]
    proposal_rows.save(
        offered.model_copy(update={"proposal_id": "w", "reel": None, "word": "warm", "options": readings})
    )
    proposal_rows.save(offered.model_copy(update={"proposal_id": "again"}))
    assert api.pick_variation({"proposal_id": "again", "pick": "original"}).status == "declined"
    assert [one.status for one in api.list_proposals().proposals] == ["pending", "pending", "declined"]
    for key, meaning in (("A", "darker"), ("B", "fuller")):
        api.pick_variation({"proposal_id": "w", "pick": key})
        assert state.get("meaning warm") == meaning
    assert api.get_reel(REEL).sheet == reel.sheet


@pytest.mark.slow
def test_an_agent_takes_a_reel_from_creation_to_delivery_over_mcp(agent, cli):
    def run(tool, **arguments):
        answer = agent.call("run_tool", {"name": tool, "arguments": reel | arguments})
        return answer["result"] if "job_id" in answer else answer

    reel, examples = {"reel": "All the way"}, ROOT / "examples"
    cues = [
        {"id": "K", "at_timecode": "01:00:08:14", "direction": "a thud", **SHORT},
        {"id": "T", "at_timecode": "01:01:15:00", "same_as": "K"},
    ]
    sheet = {"timeline": {"fps": "23.976", "start_timecode": "01:00:00:00", "end_timecode": "01:01:30:00"}}
    run("create_reel", sheet=sheet | {"cues": cues}, cut=str(examples / "trailer-cut1.edl"))
    run("render_and_measure")
    run("apply_ops", ops=[{"type": "cue.set", "cue": "K", "patch": {"gain_db": -4}}], label="Softer")
    answer = agent.do(
        "call_tool", "run_tool", {"name": "render_and_measure", "arguments": reel | {"spectrogram": True}}
    )
    assert answer.content[1].mime_type == "image/png"
    assert answer.structured_content["result"]["cues"][0]["delta_lu"] == -4

    variations = [{"label": f"{s} s", "patch": {"finish": {"max_tail_s": s}}} for s in (0.3, 0.6)]
    offered = run("propose_variations", cue="T", variations=variations, reason="It rings into the next shot")
    assert all(Path(option["path"]).is_relative_to(cli.home / "exports") for option in offered["options"])
    named = {"proposal_id": offered["proposal_id"]}
    agent.refused("run_tool", {"name": "pick_variation", "arguments": named | {"pick": "A"}})
    picking = cli.start("reel", "pick", offered["proposal_id"], "B", "--json")
    picked = agent.call("run_tool", {"name": "get_variation_result", "arguments": named | {"wait_s": 30}})
    assert picked["pick"] == json.loads(picking.communicate()[0])["pick"] == "B"

    before = run("get_reel")
    moved = run("conform_cue_sheet", new_cut=str(examples / "trailer-cut2.edl"))["cues"][-1]
    assert moved["status"] == "moved"
    clauses = [f"T at {moved['new_timecode']}", "every onset ok", "T louder than K", "silent from start to 5 s"]
    assert run("verify_outcome", clauses=clauses)["verdict"] == "achieved"
    assert run("render_cue_sheet")["cues"][-1]["target_timecode"] == moved["new_timecode"]
    undone = run("undo")
    assert (undone["sheet"], undone["cut"]) == (before["sheet"], before["cut"])
    assert undone["sheet"]["cues"][-1]["finish"] == {"max_tail_s": 0.6}
