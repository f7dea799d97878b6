"""From a cue with an `edit` to the sound that is placed."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from hitpoint.dsp.finish.chain import NEW_TAKE
from hitpoint.dsp.synth.kind import LayeredSound
from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.cue_sheet import Cue
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.own_file import OwnFile
from hitpoint.schema.take import Take
from hitpoint.sheets.cue_edits import sound_order
from hitpoint.sounds import placeable, take_audio
from hitpoint.sounds.onsets import check_onset
from hitpoint.store import user_files
from support import LEAD, RATE, burst, plain_layers, save, sheet_of, sine

FRAMES = len(burst())


def plan(*cues, **fields):
    return check_sheet(sheet_of(*({"at_seconds": 3} | cue for cue in cues), **fields))[0]


def rendered(cue, source):
    order = sound_order(cue, source, RATE, "")
    sound = placeable.render(order)
    return sound.load(), sound.sync_sample, check_onset(order, sound).status


def played(path, *, stored_sync_s=None, **cue):
    planned = plan({"audio_path": path} | cue).cues[0]
    assert isinstance(planned.source, OwnFile)
    file = placeable.UserFile(replace(planned.source, sync_s=stored_sync_s), user_files.digest(planned.source.path))
    audio, sync, status = rendered(planned.cue, file)
    assert len(audio) <= planned.seconds * RATE + 2
    return audio, sync, status


@pytest.fixture
def three_hits(tmp_path):
    return save(tmp_path / "three.wav", np.concatenate([burst(seed=seed) for seed in range(3)]))


@pytest.fixture
def take():
    kept = take_audio.keep(LayeredSound(plain_layers(), LEAD), RATE, NEW_TAKE, {})
    about = {"take_id": "t", "name": "t", "seed": 0, "variation": "A", "sound": {}, "family": "f", "source": "synth"}
    return Take(**dict(kept) | about, created=datetime.now(UTC))


@pytest.mark.parametrize("cue", [{}, {"edit": {"stretch": 1}}, {"finish": {"reverb": 0, "tail_s": 3, "sub_level": 2}}])
def test_a_file_that_is_asked_for_no_change_keeps_its_samples_even_over_the_ceiling(tmp_path, cue):
    audio, sync, status = played(save(tmp_path / "hot.wav", burst(level=1)), **cue)
    assert np.array_equal(audio, burst(level=1))
    assert (sync, status) == (LEAD, "ok")


def test_cuts_in_a_tone_do_not_click(tmp_path):
    tone = sine(100, 0.5, phase=np.pi / 2)
    audio, _, _ = played(save(tmp_path / "tone.wav", tone), edit={"in_s": 0.2, "out_s": 0.5})
    assert len(audio) == 14_400
    assert np.array_equal(audio[96:-240], tone[9696:23_760])
    assert np.abs(np.diff(np.pad(audio[:, 0], 1))).max() < 0.01


def test_a_cut_on_the_attack_does_not_blunt_it(hit_file):
    audio, sync, status = played(hit_file, edit={"in_s": 0.1})
    assert np.array_equal(audio, burst(lead=0))
    assert (sync, status) == (0, "ok")


@pytest.mark.parametrize("number", [1, 2, 3])
def test_one_hit_of_several_by_its_number(three_hits, number):
    audio, sync, status = played(three_hits, edit={"hit": number})
    assert np.array_equal(audio[sync:][:24_000], burst(seed=number - 1, lead=0))
    assert status == "ok"
    assert len(audio) < FRAMES + 0.04 * RATE


@pytest.mark.parametrize("rate", [RATE, 44_100])
@pytest.mark.parametrize("edit", [{"stretch": 0.6}, {"stretch": 1.9, "in_s": 0.033}, {"semitones": -5, "out_s": 0.4}])
def test_the_attack_stays_on_the_sync_sample(tmp_path, edit, rate):
    """A change of rate makes an attack ring a few samples early, with an edit or without."""
    path = save(tmp_path / "hit.wav", burst(rate=rate, lead=rate // 10), rate)
    _, plain_sync, _ = played(path, edit=edit | {"stretch": 1, "semitones": 0})
    rings = LEAD - edit.get("in_s", 0) * RATE - plain_sync
    audio, sync, status = played(path, edit=edit)
    assert sync == round(plain_sync * edit.get("stretch", 1))
    late = np.argmax(np.abs(audio[:, 0]) > 0.12) - sync
    assert late == (0 if rate == RATE else pytest.approx(rings / 2 ** (edit.get("semitones", 0) / 12), abs=1))
    assert status == "ok"


def test_a_reversed_sound_lands_by_its_former_attack(hit_file):
    audio, sync, status = played(hit_file, edit={"reverse": True})
    assert np.array_equal(audio, burst()[::-1])
    assert (audio[sync - 1, 0], audio[sync:].any(), status) == (np.float32(0.3), False, "ok")
    wet, wet_sync, status = played(hit_file, edit={"reverse": True}, finish={"reverb": 0.5})
    assert (wet_sync, wet[sync + RATE // 2 :].any(), status) == (sync, True, "ok")


@pytest.mark.parametrize("edit", [{"reverse": True}, {"stretch": 1.5}, {"out_s": 1.7}])
def test_a_doubtful_hit_stays_doubtful(tmp_path, edit):
    path = save(tmp_path / "growing.wav", np.concatenate([burst(level=level) for level in (0.3, 0.5, 0.3)]))
    assert played(path, edit=edit)[2] == "review"


def test_a_fade_over_the_attack_is_for_review(tmp_path):
    path = save(tmp_path / "long.wav", burst(lead=0, seconds=2))
    audio, _, status = played(path, edit={"fade_in_s": 0.5})
    assert audio[12_000] == pytest.approx(burst(lead=0, seconds=2)[12_000] / 2, rel=1e-3)
    assert status == "review"


def test_a_suck_in_swells_out_of_its_reverb_and_ends_on_the_cue(hit_file):
    audio, sync, status = played(hit_file, kind="reverse", finish={"reverb": 0.6})
    levels = [np.abs(part).max() for part in np.array_split(audio, 6)]
    assert (sync, status, levels) == (len(audio), "ok", sorted(levels))
    assert (len(audio) > RATE, audio[0, 0], audio[-1, 0]) == (True, 0, 0)
    assert len(played(hit_file, kind="reverse", length_s=0.25)[0]) == 12_000


def test_a_suck_in_of_a_slow_attack_tops_out_on_the_cue(tmp_path):
    tone = np.pad(sine(200, 0.5), ((LEAD, 0), (0, 0)))
    shape = np.interp(np.arange(len(tone)), [LEAD, LEAD + 0.17 * RATE, len(tone)], [0.55, 1, 0])
    path = save(tmp_path / "slow.wav", tone * shape[:, None].astype(np.float32))
    audio, sync, status = played(path, kind="reverse")
    frames_db = 10 * np.log10(np.square(audio[-12 * 1920 :]).reshape(12, -1).mean(1))
    assert (sync, status, audio[-1, 0]) == (len(audio), "ok", 0)
    assert frames_db[-1] > frames_db.max() - 1
    assert np.abs(np.diff(audio[-2000:, 0])).max() < 0.015
    assert len(played(path, kind="reverse", sync_at_s=LEAD / RATE)[0]) > len(audio) + 0.15 * RATE


def test_same_as_shares_an_edit_and_a_suck_in_but_defaults_reverse_no_file(hit_file):
    cues = [{"id": "A", "audio_path": hit_file, "edit": {"stretch": 2}}, {"id": "B", "same_as": "A", "kind": "reverse"}]
    planned = plan(*cues, {"same_as": "B", "edit": {"semitones": 1}}, defaults={"kind": "reverse", "length_s": 1}).cues
    orders = [sound_order(cue.cue, placeable.UserFile(cue.source, ""), RATE, "") for cue in planned]
    assert [(order.suck_in, order.suck_in_s) for order in orders] == [(False, None), (True, None), (True, None)]
    assert [(order.edit.stretch, order.edit.semitones) for order in orders] == [(2, 0), (2, 0), (2, 1)]
    assert not any(cue.notices for cue in planned)


@pytest.mark.parametrize(
    ("cue", "stored_sync_s", "sync"),
    [
        ({"sync_at_s": 0.3}, 0.2, 24_000),
        ({}, 0.2, 14_400),
        ({}, 0.55, 4800),
        ({"sync": "start"}, 0.2, 0),
        ({"sync": "end"}, 0.2, 38_400),
    ],
)
def test_sync_points_count_in_the_unedited_file(hit_file, cue, stored_sync_s, sync):
    edit = {"in_s": 0.05, "out_s": 0.45, "stretch": 2}
    assert played(hit_file, edit=edit, stored_sync_s=stored_sync_s, **cue)[1] == sync


@pytest.mark.parametrize(
    "finish",
    [{name: 0.3} for name in ("reverb", "drive", "width", "ember", "punch", "body_level", "body_tone", "body_low_db")],
)
def test_each_control_changes_a_file_and_leaves_its_attack_in_place(hit_file, finish):
    audio, sync, status = played(hit_file, finish=finish)
    assert (sync, status, audio[: LEAD - 100].any()) == (LEAD, "ok", False)
    assert np.abs(audio[:FRAMES] - burst()).max() > 1e-4
    assert not plan({"audio_path": hit_file, "finish": finish}).cues[0].notices


def test_the_controls_of_other_layers_are_named(hit_file):
    (notice,) = plan({"audio_path": hit_file, "finish": {"sub_level": 2, "drive": 1}}).cues[0].notices
    assert notice.text.endswith(": finish.sub_level.")


def test_a_take_is_edited_as_it_sounds(take):
    def of(**cue):
        return rendered(Cue.model_validate({"take_id": "t"} | cue), take)

    mix = take_audio.load_mix(take)
    audio, sync, status = of(edit={"reverse": True})
    assert np.allclose(audio, mix[::-1], atol=1e-3)
    assert (sync, status) == (len(mix) - LEAD, "ok")
    audio, sync, status = of(edit={"stretch": 0.5, "in_s": 0.05}, finish={"max_tail_s": 0.5})
    assert (sync, len(audio), status) == (1200, 25_200, "ok")
    audio, sync, status = of(kind="reverse")
    assert np.allclose(audio[-4800:-48], mix[LEAD + 48 : LEAD + 4800][::-1], atol=1e-3)
    assert (sync, status) == (len(audio), "ok")


def test_an_edited_take_is_checked_without_its_whoosh(take):
    order = sound_order(Cue.model_validate({"take_id": "t", "edit": {"in_s": 0.02}}), take, RATE, "")
    check = check_onset(order, placeable.render(order))
    assert (check.status, check.measured_on) == ("ok", "attack_layers")
    misplaced = replace(order, source=take.model_copy(update={"hit_sample": LEAD + 480}))
    check = check_onset(misplaced, placeable.render(misplaced))
    assert (check.status, check.measured_offset_ms) == ("review", pytest.approx(-10, abs=0.5))


@pytest.mark.parametrize(
    ("cue", "field", "cause"),
    [
        ({"edit": {"in_s": 0.5, "out_s": 0.2}}, "edit/out_s", "starts at 0.5 s and ends at 0.2 s"),
        ({"edit": {"in_s": 2}}, "edit/in_s", "1.800 s long"),
        ({"edit": {"in_s": 1.8}}, "edit/in_s", "starts at 1.8 s"),
        ({"edit": {"out_s": 1.81}}, "edit/out_s", "1.800 s long"),
        ({"edit": {"hit": 4}}, "edit/hit", "has 3 hits."),
        ({"edit": {"hit": 2, "out_s": 0.5}}, "edit/hit", "has 1 hit between"),
        ({"edit": {"hit": 1, "fade_in_s": 1}}, "edit/fade_in_s", "longer than the edited sound"),
        ({"edit": {"hit": 2}, "sync_at_s": 0.1}, "sync_at_s", "outside the part"),
        ({"edit": {"reverse": True}, "kind": "reverse"}, "edit/reverse", "already"),
        ({"sync": "end", "at_seconds": 0}, "at_seconds", "very start"),
        ({"kind": "reverse", "at_seconds": 0}, "at_seconds", "very start"),
        ({"sync": "end", "at_seconds": 6.001}, "at_seconds", "outside the track"),
    ],
)
def test_the_plan_refuses_what_cannot_be_done(three_hits, cue, field, cause):
    with pytest.raises(HitpointError) as refusal:
        plan({"audio_path": three_hits} | cue)
    (fault,) = refusal.value.faults
    assert fault.field == f"/cues/0/{field}"
    assert cause in fault.message
