"""Which sound a cue gets, where it lands, and the checks on that."""

import dataclasses
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from hitpoint.delivery import audio as delivery_audio
from hitpoint.delivery.arrangement import Arrangement
from hitpoint.schema.errors import HitpointError
from hitpoint.store import takes
from hitpoint.store.audio import take_audio
from hitpoint.store.passages import hashed
from support import LEAD, burst, clips_at_their_stamps, read, save, sheet_of

THUD = {"style": "sub-minimal.dry-punch", "length_s": 1, "whoosh_s": 0.3, "gain_db": -6}


def first_sound(path):
    return int(np.flatnonzero(read(path)[:, 0])[0])


def test_after_a_picture_change_the_same_sounds_are_in_their_new_places(render):
    def cut(name, *seconds):
        cues = [THUD | {"id": "A"}, THUD | {"name": "B"}, THUD, {"same_as": "A"}]
        placed = (cue | {"at_seconds": 3 * at} for cue, at in zip(cues, seconds, strict=True))
        return render(sheet_of(*placed, name=name, timeline={"duration_seconds": 20}))

    old, new = cut("Cut 1", 0.5, 2, 3.5, 4.9), cut("Cut 2", 3.5, 0.5, 4.9, 2)
    ids = [cue.source.take_id for cue in old.cues]
    assert (len(set(ids)), ids[3]) == (3, ids[0])
    assert [cue.source.take_id for cue in new.cues] == ids
    assert [(r.generated, r.reused, r.renders) for r in (old, new)] == [(3, 3, 0), (0, 3, 0)]
    for before, after in zip(old.cues, new.cues, strict=True):
        a, b = (read(r.track.path)[c.hit_sample - 14400 :][:62400] for r, c in ((old, before), (new, after)))
        assert a.any()
        assert np.array_equal(a, b)
    assert {(cue.onset_check.status, cue.onset_check.measured_on) for cue in new.cues} == {("ok", "attack_layers")}


def test_an_unchanged_sheet_gives_identical_samples_whatever_is_cached(render, hit_file, home):
    cues = [THUD | {"at_seconds": 1, "finish": {"max_tail_s": 0.5}}, {"at_seconds": 1.1, "audio_path": hit_file}]
    sheet = sheet_of(*cues, output={"bit_depth": 16}, defaults={"gain_db": 12})
    first, cached = render(sheet), render(sheet)
    shutil.rmtree(home / "cache" / "audio")
    without_audio = render(sheet)
    shutil.rmtree(home / "cache")
    for again in (cached, without_audio, render(sheet)):
        assert np.array_equal(read(again.track.path), read(first.track.path))
        assert (again.generated, again.cues[0].source.take_id) == (0, first.cues[0].source.take_id)


def test_a_file_edited_under_the_same_name_is_rendered_anew(render, hit_file):
    sheet, before = sheet_of({"at_seconds": 1, "audio_path": hit_file}), Path(hit_file).stat()
    first = read(render(sheet).track.path)
    save(hit_file, -burst())
    os.utime(hit_file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert np.array_equal(read(render(sheet).track.path), -first)


def test_a_take_is_placed_by_id_at_another_rate_and_does_not_change(render):
    first = render(sheet_of(THUD | {"at_seconds": 1, "whoosh_s": 0}))
    take = takes.get(first.cues[0].source.take_id)
    again = render(sheet_of({"at_seconds": 2, "take_id": take.take_id}, timeline={"sample_rate": 96000}))
    assert (again.generated, again.reused, again.renders) == (0, 0, 1)
    assert (again.cues[0].hit_sample, again.cues[0].onset_check.status) == (192_000, "ok")
    assert (takes.get(take.take_id), len(take.layers)) == (take, 4)


def test_both_variations_are_made_and_the_pick_is_placed(render):
    cue = THUD | {"id": "A", "at_seconds": 1}
    only_a, picked_b = render(sheet_of(cue)), render(sheet_of(cue | {"variations": 2, "pick": "B"}))
    source = picked_b.cues[0].source
    assert source.variations == {"A": only_a.cues[0].source.take_id, "B": source.take_id}
    assert picked_b.generated == 1
    assert not np.array_equal(read(only_a.track.path), read(picked_b.track.path))


@pytest.mark.parametrize(
    ("fields", "attack", "status"),
    [
        ({}, 48000, "ok"),
        ({"offset_ms": -12.5}, 47400, "ok"),
        ({"sync": "start"}, 48000 + LEAD, "n/a"),
        ({"sync_at_s": 0.25}, 48000 + LEAD - 12000, "n/a"),
    ],
)
def test_sync_points(render, hit_file, fields, attack, status):
    result = render(sheet_of({"at_seconds": 1, "audio_path": hit_file, "gain_db": -20, **fields}))
    assert (first_sound(result.track.path), result.cues[0].onset_check.status) == (attack, status)
    assert read(result.track.path)[attack, 0] == pytest.approx(0.03, abs=1e-6)


def test_a_mono_file_at_another_rate_lands_on_its_cue_with_its_tail_cut(render, tmp_path):
    path = save(tmp_path / "mono.flac", burst(rate=44100, seconds=2)[:, :1], 44100, "PCM_24")
    track = read(render(sheet_of({"at_seconds": 1, "audio_path": path, "finish": {"max_tail_s": 0.25}})).track.path)
    assert np.array_equal(track[:, 0], track[:, 1])
    assert abs(int(np.abs(track[:, 0]).argmax()) - 48000) <= 24
    assert 59_900 < np.flatnonzero(track[:, 0])[-1] < 60_000


def test_a_lead_in_before_the_track_is_cut_and_the_hit_stays(render):
    cue = THUD | {"id": "A"}
    whole, early = (render(sheet_of(cue | {"at_seconds": at})) for at in (1, 0.1))
    assert (early.cues[0].hit_sample, early.cues[0].lead_truncated_s, early.cues[0].placement_check) == (
        4800,
        0.2,
        "ok",
    )
    assert [(warning.code, warning.cue) for warning in early.warnings] == [("lead_truncated", "A")]
    track = read(early.track.path)
    assert np.array_equal(track[96:48000], read(whole.track.path)[43296:91200])
    assert not track[0].any()
    assert np.array_equal(clips_at_their_stamps(early), track)


def test_a_tail_is_cut_at_the_end_or_extends_the_track(render, hit_file):
    cue = {"at_seconds": 5.9, "audio_path": hit_file}
    cut, extended = (render(sheet_of(cue, timeline={"tail": tail})) for tail in ("truncate", "extend"))
    assert (len(read(cut.track.path)), [warning.code for warning in cut.warnings]) == (288_000, ["tail_truncated"])
    assert not read(cut.track.path)[-1].any()
    assert (len(read(extended.track.path)), extended.track.end_timecode) == (308_000, "01:00:06:10")
    assert extended.warnings == []


def test_a_tail_extends_the_track_by_30_seconds_at_most(render, tmp_path):
    path = save(tmp_path / "long.wav", burst(rate=8000, seconds=40), 8000)
    result = render(sheet_of({"at_seconds": 5, "audio_path": path}, timeline={"tail": "extend"}, stems="none"))
    assert (result.track.duration_seconds, result.warnings[0].code) == (36, "tail_truncated")


def test_a_disabled_cue_is_silent_but_can_lend_its_sound(render, hit_file):
    off = {"id": "Off", "at_seconds": 99, "audio_path": hit_file, "enabled": False}
    result = render(sheet_of(off, {"id": "On", "at_seconds": 2, "same_as": "Off"}))
    assert (result.disabled, [cue.id for cue in result.cues], first_sound(result.track.path)) == (
        ["Off"],
        ["On"],
        96000,
    )
    assert not read(render(sheet_of(off)).track.path).any()


def test_a_bad_sound_stops_the_job_or_is_skipped(render, hit_file, tmp_path, home):
    (tmp_path / "text.wav").write_text("not audio")
    nan = save(tmp_path / "nan.wav", np.full((4800, 2), np.nan))
    paths = {"Good": hit_file, "NaN": nan, "Text": str(tmp_path / "text.wav"), "Gone": str(tmp_path / "gone.wav")}
    cues = [{"id": name, "at_seconds": 1, "audio_path": path} for name, path in paths.items()]
    with pytest.raises(HitpointError) as refusal:
        render(sheet_of(*cues[:2]))
    assert (refusal.value.code, refusal.value.field) == ("unsupported_audio", "/cues/1/audio_path")
    with pytest.raises(HitpointError):
        render(sheet_of(*cues[1:], on_cue_error="skip"))
    assert not (home / "exports").exists()
    result = render(sheet_of(*cues, {"id": "Copy", "at_seconds": 2, "same_as": "Gone"}, on_cue_error="skip"))
    assert [cue.id for cue in result.cues] == ["Good"]
    assert {cue.id: cue.code for cue in result.failed} == {
        **dict.fromkeys(("NaN", "Text"), "unsupported_audio"),
        **dict.fromkeys(("Gone", "Copy"), "not_found"),
    }


def test_a_dry_run_gives_targets_and_an_estimate_and_makes_nothing(render, home):
    plan = render(sheet_of(THUD | {"at_seconds": 2.5, "variations": 2}, dry_run=True))
    assert (plan.cues[0].target_timecode, plan.new_sounds) == ("01:00:02:12", 2)
    assert 0 < plan.estimate_s.low < plan.estimate_s.high
    assert (takes.count(), (home / "exports").exists()) == (0, False)


@pytest.mark.parametrize("shift", [1, -1, 2000])
@pytest.mark.parametrize("sync", ["hit", "start"])
def test_the_placement_check_catches_a_mixer_that_misplaces_a_sound(render, hit_file, monkeypatch, shift, sync):
    honest = Arrangement.voice

    def misplace(layout, cue, gain_db):
        voice, by = honest(layout, cue, gain_db), shift * (cue.id == "C002")
        return dataclasses.replace(voice, origin=voice.origin + by, start=voice.start + by, stop=voice.stop + by)

    monkeypatch.setattr(Arrangement, "voice", misplace)
    cues = ({"at_seconds": at, "audio_path": hit_file, "sync": sync} for at in (1, 3))
    result = render(sheet_of(*cues, stems="none"))
    assert [cue.placement_check for cue in result.cues] == ["ok", "failed"]
    assert [warning.code for warning in result.warnings] == ["placement_failed"]


def test_the_placement_check_catches_a_clip_that_is_a_sample_late(render, hit_file, monkeypatch):
    honest = delivery_audio.AudioWriter._write_clip

    def late(writer, cue, slot, data, *rest):
        return honest(writer, cue, slot, [hashed(bytes(6) + b"".join(block.data for block in data)[:-6])], *rest)

    monkeypatch.setattr(delivery_audio.AudioWriter, "_write_clip", late)
    assert render(sheet_of({"at_seconds": 1, "audio_path": hit_file})).cues[0].placement_check == "failed"


def test_the_onset_check_catches_a_take_whose_hit_is_not_at_its_attack(render):
    take = takes.get(render(sheet_of(THUD | {"at_seconds": 1})).cues[0].source.take_id)
    for name, early in (("near", 480), ("far", 4800)):
        takes.add(take.model_copy(update={"take_id": name, "hit_sample": take.hit_sample - early}))
    near, far = render(sheet_of(*({"at_seconds": 1, "take_id": name} for name in ("near", "far")))).cues
    assert (near.onset_check.status, near.onset_check.measured_offset_ms) == ("review", pytest.approx(10, abs=1))
    assert (far.onset_check.status, far.onset_check.measured_offset_ms) == ("review", None)


def test_a_swell_with_no_attack_is_for_review(render, tmp_path):
    swell = 0.1 * np.random.default_rng(0).normal(size=(96000, 2)) * np.hanning(96000)[:, None]
    check = render(sheet_of({"at_seconds": 3, "audio_path": save(tmp_path / "s.wav", swell)})).cues[0].onset_check
    assert (check.status, check.measured_offset_ms, check.measured_on) == ("review", None, "file")


def test_a_hit_that_may_not_be_on_the_main_attack_is_for_review_unless_the_user_set_it(render, tmp_path):
    cue = {"at_seconds": 1, "audio_path": save(tmp_path / "two.wav", np.r_[burst(level=0.3), burst(level=0.5)])}
    result = render(sheet_of(cue, cue | {"sync_at_s": 0.7}))
    found, chosen = (cue.onset_check for cue in result.cues)
    assert (found.status, found.measured_offset_ms) == ("review", pytest.approx(0, abs=0.1))
    assert found.reason == "The sound is 4 dB louder 0.60 s after its HIT."
    assert found.reason in Path(result.files.report_csv).read_text()
    assert chosen.status == "n/a"


@pytest.mark.slow
def test_a_direction_that_was_not_understood_warns_as_in_generate_each_time(flows, render):
    sound = {"direction": "flurbing zorp", "length_s": 1, "whoosh_s": 0}
    expected = [(note.code, note.text) for note in flows.generate_impact(sound | {"variations": 1}).warnings]
    sheet = sheet_of(sound | {"at_seconds": 1})
    flows.create_reel({"reel": "Odd", "sheet": sheet})
    for result in (render(sheet), render(sheet), flows.plan_cue_sheet({"reel": "Odd"})):
        assert [(note.code, note.text) for note in result.warnings] == expected != []


def test_a_take_plays_without_its_layers_and_is_named_if_its_mix_is_lost(render, home):
    sheet = sheet_of(THUD | {"at_seconds": 1})
    take = takes.get(render(sheet).cues[0].source.take_id)
    take_audio().path(take.layers["body"]).unlink()
    shutil.rmtree(home / "cache")
    assert render(sheet).cues[0].onset_check.measured_on == "mix"
    take_audio().path(take.mix).unlink()
    with pytest.raises(HitpointError, match=take.take_id):
        render(sheet)
