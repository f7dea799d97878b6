import hashlib

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.cue_sheet import Cue, CueDefaults, CueSheet, Timeline
from hitpoint.schema.errors import Faults, HitpointError
from hitpoint.sheets.cue_sounds import source_cues
from hitpoint.sheets.describing import describe_plan
from support import save, sheet_of

HIT = {"at_seconds": 1, "style": "cinematic.colossal"}


def plan(sheet):
    return check_sheet(sheet)[0]


def faults(sheet):
    with pytest.raises(HitpointError) as refusal:
        plan(sheet)
    assert all(fault.hint for fault in refusal.value.faults)
    return {fault.field: fault for fault in refusal.value.faults}


def identities(*cues, **fields):
    return [cue.source.identity for cue in plan(sheet_of(*cues, **fields)).cues]


def test_all_four_positions_and_one_rounding():
    places = [{"at_timecode": "1:00:02:00"}, {"at_frame": 48}, {"at_seconds": 2.002}, {"at_samples": 96096}]
    places += [{"at_seconds": 0.00001, "offset_ms": 0.01}]  # 0.48 of a sample, twice
    sheet = sheet_of(*places, defaults={"direction": "thud"}, timeline={"fps": 23.976})
    assert [cue.target for cue in plan(sheet).cues] == [96096] * 4 + [1]


def test_a_track_may_cross_midnight():
    timeline = {"fps": 25, "start_timecode": "23:59:58:00", "end_timecode": "00:00:03:00"}
    planned = plan({"timeline": timeline, "cues": [{"at_timecode": "00:00:01:00", "direction": "thud"}]})
    assert (planned.length, planned.cues[0].target) == (5 * 48000, 3 * 48000)


def test_every_fault_is_listed_at_once_and_none_twice():
    sheet = sheet_of(
        {"at_timcode": "01:00:01:00", "direction": "thud"},
        {**HIT, "gain_db": 40, "finish": {"max_tail": 1}},
        {"at_seconds": 1, "style": "cinematic.colosal"},
        {"at_timecode": "01:01:00;00", "same_as": "C01"},
        {"at_seconds": 1, "audio_path": "/nowhere/x.wav"},
        "thud",
        timeline={"fps": "29.97df"},
        markers=["edl", "xml"],
        tail="extend",
    )
    found = faults(sheet)
    assert {field: fault.hint for field, fault in found.items()} == {
        "/markers/1": "Use edl, resolve_markers, wav_cues, aaf, aaf_linked, reaper, midi, movie or review_movie.",
        "/tail": "`tail` belongs under `timeline`.",
        "/cues/0/at_timcode": "Did you mean `at_timecode`?",
        "/cues/1/gain_db": "Use -60 to 12 dB.",
        "/cues/1/finish/max_tail": "Did you mean `max_tail_s`?",
        "/cues/2/style": "Did you mean `cinematic.colossal`?",
        "/cues/3/at_timecode": "01:00:59;29 is followed by 01:01:00;02.",
        "/cues/3/same_as": "Did you mean `C001`?",
        "/cues/4/audio_path": "A relative path starts at the sheet's own folder.",
        "/cues/5": "Write it as `key: value` lines, or as a JSON object.",
    }


FAULTY = [
    (sheet_of({"style": "cinematic.colossal"}), "/cues/0"),
    (sheet_of({"at_seconds": 1}), "/cues/0"),
    (sheet_of(HIT | {"at_frame": 3}), "/cues/0/at_frame"),
    (sheet_of(HIT | {"take_id": "x"}), "/cues/0/take_id"),
    (sheet_of(HIT | {"at_seconds": 6}), "/cues/0/at_seconds"),
    (sheet_of(HIT | {"at_seconds": True}), "/cues/0/at_seconds"),
    (sheet_of(HIT | {"gain_db": float("nan")}), "/cues/0/gain_db"),
    (sheet_of(HIT | {"at_seconds": 0, "offset_ms": -1}), "/cues/0/offset_ms"),
    (sheet_of({"at_timecode": "00:59:59:23", "direction": "x"}), "/cues/0/at_timecode"),
    (sheet_of(HIT | {"variations": 1, "pick": "B"}), "/cues/0/pick"),
    (sheet_of(HIT | {"sync_at_s": 60}), "/cues/0/sync_at_s"),
    (sheet_of(HIT | {"id": "A"}, HIT | {"id": "A"}), "/cues/1/id"),
    (sheet_of({"id": "A", "at_seconds": 1, "same_as": "A"}), "/cues/0/same_as"),
    (sheet_of({"at_seconds": 1, "take_id": "20260101-000000-abcdef"}), "/cues/0/take_id"),
    (sheet_of(), "/cues"),
    (sheet_of(*[HIT | {"name": "one sound"}] * 501), "/cues"),
    (sheet_of(*[HIT] * 101), "/cues"),
    (sheet_of(HIT, timeline={"duration_seconds": 10801}), "/timeline/duration_seconds"),
    (sheet_of(HIT, timeline={"duration_frames": 9}), "/timeline/duration_frames"),
    (sheet_of(HIT, timeline={"fps": None}), "/timeline/fps"),
    (sheet_of(HIT, timeline={"fps": 26}), "/timeline/fps"),
    (sheet_of(HIT, output={"format": "MP3"}), "/output/format"),
    (sheet_of(HIT, output={"format": "FLAC", "bit_depth": "32f"}), "/output/bit_depth"),
    (sheet_of(HIT, output={"format": "AIFF", "channels": "5.1"}), "/output/format"),
    (sheet_of(HIT, markers=["edl"], stems="none"), "/markers/0"),
    (sheet_of(HIT, markers=["wav_cues"], output={"format": "AIFF"}), "/markers/0"),
    *((sheet_of(HIT, destination=path), "/destination") for path in ("../x", "/tmp", "a/b/c/d", "a\\b", "", "a/./b")),
    ({"cues": [HIT]}, "/timeline"),
]


@pytest.mark.parametrize(("sheet", "field"), FAULTY, ids=[field for _, field in FAULTY])
def test_one_fault_is_blamed_on_its_own_field(sheet, field):
    assert list(faults(sheet)) == [field]


@pytest.mark.parametrize("way_out", ["WAV", "FLAC"])
def test_a_track_too_large_for_aiff_is_refused_and_another_format_is_the_way_out(way_out):
    timeline = {"duration_seconds": 3 * 3600, "sample_rate": 96000}
    assert way_out in faults(sheet_of(HIT, timeline=timeline, output={"format": "AIFF"}))["/output/format"].hint
    assert plan(sheet_of(HIT, timeline=timeline, output={"format": way_out})).length == 3 * 3600 * 96000


@pytest.mark.parametrize(
    ("shape", "rate", "cause"),
    [
        ((400, 1), 4000, "4000 Hz"),
        ((40, 1), 8000, "0.005 s"),
        ((4_808_000, 1), 8000, "601"),
    ],
)
def test_a_file_outside_the_limits_is_refused(tmp_path, shape, rate, cause):
    path = save(tmp_path / "odd.wav", np.zeros(shape), rate)
    fault = faults(sheet_of({"at_seconds": 1, "audio_path": path}))["/cues/0/audio_path"]
    assert fault.code == "unsupported_audio"
    assert cause in fault.message


def test_a_cue_s_own_fields_win_and_same_as_shares_the_finish():
    defaults = {"direction": "thud", "gain_db": -6, "finish": {"max_tail_s": 2, "fade_out_s": 1}}
    cues = [{"at_seconds": 1, "same_as": "B"}, HIT | {"id": "B", "gain_db": 0, "finish": {"max_tail_s": 1}}]
    copy, owner = plan(sheet_of(*cues, defaults=defaults)).cues
    assert (copy.source, copy.cue.gain_db, owner.cue.gain_db) == (owner.source, -6, 0)
    assert (copy.cue.finish.max_tail_s, copy.cue.finish.fade_out_s, owner.source.sound.direction) == (1, 1, None)


def test_a_sound_is_known_by_id_then_name_then_ordinal():
    with_id, with_name = HIT | {"id": "A", "name": "Door"}, HIT | {"name": "Door"}
    assert identities(with_id) == identities(with_id | {"name": "Gate", "at_seconds": 2, "gain_db": -3}, name="Other")
    assert identities(with_name) == identities(HIT | {"direction": "x"}, with_name | {"whoosh_s": 0.6})[1:]
    assert identities(HIT, HIT) == identities(HIT | {"length_s": 2}, HIT, HIT)[1:]
    assert identities(HIT, HIT)[1:] == identities(HIT | {"enabled": False}, HIT)
    assert len(set(identities(with_id, with_name, HIT, HIT, with_id | {"id": "B"}, with_name | {"seed": 1}))) == 6


def test_the_identity_of_a_stored_take_never_changes():
    stated = rb'["{\"style\": \"cinematic.colossal\", \"whoosh_s\": 0.0}", ["id", "C1"], "A"]'
    assert identities(HIT | {"id": "C1", "whoosh_s": 0}) == [hashlib.sha256(stated).hexdigest()]


KEYS = st.sampled_from(sorted({*Cue.model_fields, *Timeline.model_fields, *CueSheet.model_fields}))
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just("01:00:01:00"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)
CHANGES = st.dictionaries(KEYS, JUNK, max_size=2)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(CHANGES, CHANGES, CHANGES)
def test_junk_gives_a_plan_or_a_refusal_and_never_a_crash(top, timeline, cue):
    try:
        assert plan(sheet_of(HIT | cue, timeline=timeline) | top).length > 0
    except HitpointError as error:
        assert all(fault.field and fault.hint for fault in error.faults)


def test_words_that_were_not_understood_warn_once_for_each_sound():
    cues = [
        {"id": "A", "direction": "flurbing zorp"},
        {"id": "B", "same_as": "A"},
        {"id": "C", "direction": "metal slam", "avoid": "zorp"},
        {"id": "D", "direction": "metal slam"},
        {"id": "E", "direction": "zorp", "enabled": False},
    ]
    warnings = describe_plan(plan(sheet_of(*(cue | {"at_seconds": 1} for cue in cues)))).warnings
    assert [(warning.cue, warning.code) for warning in warnings] == [
        ("A", "direction"),
        ("A", "unknown_words"),
        ("C", "unknown_words"),
    ]
    assert warnings[1].text == "Not understood, so ignored: flurbing, zorp."


def test_the_finish_in_defaults_leaves_a_file_dry_and_the_cue_s_own_does_not():
    defaults = CueDefaults.model_validate({"finish": {"reverb": 0.4, "max_tail_s": 2}})
    layers = [{"audio_path": "a.wav"}, {"direction": "slam"}]
    written = [{"id": "A", "audio_path": "a.wav"}, {"same_as": "A"}, {"layers": layers, "finish": {"drive": 0.5}}]
    file, same, layered = source_cues([Cue.model_validate(cue) for cue in written], defaults, Faults())
    assert file.cue.finish.given == same.cue.finish.given == {"max_tail_s": 2}
    assert [layer.cue.finish.given for layer in layered.layers] == [
        {"drive": 0.5, "max_tail_s": 2},
        {"drive": 0.5, "max_tail_s": 2, "reverb": 0.4},
    ]
