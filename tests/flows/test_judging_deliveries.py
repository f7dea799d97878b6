import json
import shutil
from pathlib import Path

import pytest
import soundfile

from hitpoint import flows as api
from hitpoint.reels.measure.evidence import find_clauses
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.measuring import Verify
from hitpoint.store.reels import records, reels
from support import burst, save, sheet_of

pytestmark = pytest.mark.slow
REEL = {"reel": "R"}
WORDS = {
    "loudness_lufs": "loudness at {} LUFS",
    "true_peak_dbtp": "true peak at {} dBTP",
    "loudness_range_lu": "LRA at {} LU",
    "max_momentary_lufs": "max momentary at {} LUFS",
    "max_short_term_lufs": "short-term loudness at {} LKFS",
    "leq_m_db": "Leq(m) at {} dB",
}


@pytest.fixture
def sheet(tmp_path):
    """It peaks well over full scale."""
    path = save(tmp_path / "hit.wav", burst(seconds=1, level=0.6, seed=1))
    cues = [{"id": f"C{at}", "at_seconds": at, "audio_path": path, "gain_db": db} for at, db in ((1, 12), (3, 4))]
    return lambda **output: sheet_of(*cues, output=output)


def clauses_of(figures):
    return [f"{words.format(getattr(figures, key))} within 0.03" for key, words in WORDS.items()]


def statuses(flows, request, *clauses):
    return [clause.status for clause in flows.verify_outcome(request | {"clauses": clauses}).clauses]


def refused(request):
    with pytest.raises(HitpointError) as error:
        find_clauses(Verify(clauses=None if "goal_id" in request else ["no clipping"], **request))
    return error.value


@pytest.mark.parametrize(
    "output", [{}, {"format": "FLAC", "bit_depth": 16, "preset": "atsc_a85"}, {"channels": "5.1", "two_pop": True}]
)
def test_a_reel_passes_the_figures_that_its_delivery_reports(flows, sheet, output):
    api.create_reel(REEL | {"sheet": sheet(**output)})
    placed = flows.render_and_measure(REEL).measures
    assert set(statuses(flows, REEL, *clauses_of(placed))) == {"pass"}
    track = flows.render_cue_sheet(REEL).track
    assert track.gain_db < -3
    found = flows.verify_outcome(REEL | {"clauses": [*clauses_of(track), "no clipping", "true peak at most -1 dBTP"]})
    assert [clause for clause in found.clauses if clause.status != "pass"] == []
    assert found.track == track.path
    assert set(statuses(flows, REEL | {"as_placed": True}, *clauses_of(placed))) == {"pass"}
    quiet = "silent from start to 01:00:00:12", "silent from 5 s to end", "silent from 0.5 to 01:00:01:01"
    assert statuses(flows, REEL | {"delivery": "last"}, *quiet) == ["pass", "pass", "fail"]


def test_an_edited_reel_is_not_judged_by_its_old_delivery(flows, sheet):
    api.create_reel(REEL | {"sheet": sheet()})
    flows.render_cue_sheet(REEL)
    clauses = "no clipping", "no cue above -0.99 dBTP"
    assert statuses(flows, REEL, *clauses) == ["pass", "fail"]
    assert statuses(flows, REEL | {"delivery": "last"}, *clauses) == ["pass", "pass"]
    api.apply_ops(REEL | {"ops": [{"type": "cue.set", "cue": "C3", "patch": {"gain_db": 0}}]})
    assert statuses(flows, REEL, *clauses) == ["fail", "fail"]
    assert statuses(flows, REEL | {"delivery": "last"}, *clauses) == ["pass", "unknown"]
    records.put(reels.head("R"), "goal", "g", {"clauses": ["no clipping"]})
    assert refused(REEL | {"delivery": "last", "goal_id": "g"}).field == "/goal_id"


def test_the_file_itself_is_measured_wherever_its_folder_went(flows, sheet, tmp_path):
    result = flows.render_cue_sheet(sheet())
    moved = {"delivery": str(shutil.move(result.folder, tmp_path / "moved"))}
    loudness = f"loudness at {result.track.loudness_lufs} LUFS"
    assert statuses(flows, moved, loudness, "every onset ok", "LRA below 5 dBTP") == ["pass", "unknown", "unknown"]
    path = tmp_path / "moved" / Path(result.track.path).name
    audio, rate = soundfile.read(path)
    soundfile.write(path, audio / 2, rate, "PCM_24")
    halved = f"loudness at {result.track.loudness_lufs - 6:.2f} LUFS"
    assert statuses(flows, moved, loudness, halved) == [
        "fail",
        "pass",
    ]
    with acting_as(Caller("agent")):
        assert "exports folder" in refused(moved).message
    soundfile.write(path, audio[:rate], rate)
    assert "length" in refused(moved).message
    path.unlink()
    assert (refused(moved).code, refused(moved).field) == ("not_found", "/delivery")
    (tmp_path / "moved/result.json").write_text("{")
    assert "damaged" in refused(moved).message
    assert [refused(one).code for one in ({}, {"delivery": "last"})] == ["invalid_request", "not_found"]


def test_a_clipped_file_fails_no_clipping(flows, sheet):
    result = flows.render_cue_sheet(sheet(normalize="none"))
    assert statuses(flows, {"delivery": result.folder}, "no clipping") == ["fail"]


def test_a_two_pop_and_its_leader_change_no_figure(flows, sheet):
    plain, popped = (flows.render_cue_sheet(sheet(two_pop=pop)).track for pop in (False, True))
    for key in ("leq_m_db", "loudness_lufs", "max_momentary_lufs"):
        assert getattr(popped, key) == getattr(plain, key)


def test_a_leader_that_is_no_whole_number_of_meter_blocks_is_judged_as_it_was_reported(flows, sheet):
    popped = sheet(two_pop="00:59:58:01")
    result = flows.render_cue_sheet(popped)
    assert result.track.head_samples % 4800
    assert set(statuses(flows, {"delivery": result.folder}, *clauses_of(result.track))) == {"pass"}


def test_a_cue_s_level_has_its_group_s_gain(flows, sheet):
    api.create_reel(REEL | {"sheet": sheet() | {"defaults": {"group": "doors"}, "groups": {"Doors": {"gain_db": -20}}}})
    flows.match_levels(REEL | {"target_lufs": -35})
    found = flows.render_and_measure(REEL | {"cues": ["C1"]}).measures
    assert [found.hit_loudness_lufs, found.max_momentary_lufs] == pytest.approx([-35, -35], abs=0.1)


def test_the_command_line_judges_a_folder_or_a_job(cli, sheet, tmp_path):
    (tmp_path / "sheet.json").write_text(json.dumps(sheet(loudness_lufs=-30)))
    job = json.loads(cli.run("render", tmp_path / "sheet.json", "--json").stdout)
    for delivery, lufs, code in ((job["job_id"], -30, 0), (job["result"]["folder"], -23, 1)):
        found = cli.run("judge", delivery, f"loudness at {lufs} LUFS")
        assert found.returncode == code
        assert "The delivered track is -30 LUFS." in found.stdout
