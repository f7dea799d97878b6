"""The finish, the card, the check and the sound words, on each kind that is not a hit."""

import tracemalloc
from datetime import UTC, datetime
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import signal

from hitpoint.dsp.card import measure_card
from hitpoint.dsp.filters import low_pass
from hitpoint.dsp.finish import blocks
from hitpoint.dsp.finish.chain import NEW_TAKE, finish_sound, finish_stems
from hitpoint.dsp.synth.kind import LayeredSound
from hitpoint.schema.adjust import Adjust
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.finish import Finish, FinishSettings, Limiting
from hitpoint.schema.sound import SoundFields
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.schema.take import Take
from hitpoint.sounds import placeable, take_audio
from hitpoint.sounds.adjust import checks
from hitpoint.sounds.adjust.guard import guard, last_guard
from hitpoint.sounds.adjust.moves import plan_moves
from hitpoint.sounds.adjust.subject import Subject
from hitpoint.sounds.design import Design
from hitpoint.sounds.idle_controls import idle_notices
from hitpoint.sounds.making import variation_seed
from hitpoint.sounds.onsets import check_onset
from hitpoint.sounds.sources import source_named
from support import RATE

OTHERS = [kind for kind in KINDS if kind != "hit"]
NOISE = np.random.default_rng(1).normal(0, 0.05, (2 * RATE, 2)).astype(np.float32)
TIME = np.arange(2 * RATE)[:, None] / RATE
SHAPES = {
    "whoosh": ("rush", np.exp(-8 * abs(TIME - 1)), RATE),
    "riser": ("climb", TIME**3 * (TIME < 1), RATE),
    "drone": ("bed", TIME >= 0, 0),
}


@cache
def made(kind, seed=1, **fields):
    design = Design(SoundFields(kind=kind, direction=kind, length_s=1.5, **fields), seed, RATE, {})
    result = source_named("synth").make(design)
    return result.sound, design.finish_for(result)


def card_of(sound, settings):
    finished = finish_sound(sound.layers, sound.hit_sample, RATE, settings)
    return measure_card(finished.audio, sound.hit_sample, RATE, finished.limiting, sound.kind)


def plan(kind, *moves, **fields):
    sound, settings = made(kind)
    subject = Subject(settings, frozenset(sound.layers), card_of(sound, settings))
    return plan_moves(Adjust.model_validate({"take_id": "x", "moves": moves, **fields}), subject)


def checked(kind, early_s=0, **finish):
    layer, shape, point = SHAPES[kind]
    delay = round(max(early_s, 0) * RATE)
    audio = np.pad(NOISE * shape, ((delay, 0), (0, 0))).astype(np.float32)
    sound = LayeredSound({layer: audio}, point + delay - round(early_s * RATE), kind)
    kept = take_audio.keep(sound, RATE, FinishSettings(), {})
    about = {"take_id": "t", "name": "t", "seed": 0, "variation": "A", "sound": {}, "family": kind, "source": "synth"}
    order = placeable.SoundOrder(Take(**dict(kept) | about, created=datetime.now(UTC)), RATE, finish, None)
    return check_onset(order, placeable.render(order))


@pytest.mark.parametrize(("kind", "early_s"), [*product(SHAPES, (0, 0.1)), ("whoosh", -0.1), ("riser", -0.1)])
def test_a_peak_top_or_start_is_measured_against_the_cue(kind, early_s):
    status = "review" if early_s else "ok"
    check = checked(kind, early_s)
    assert (check.status, check.point) == (status, KINDS[kind].sync)
    assert check.measured_offset_ms == pytest.approx(1000 * early_s, abs=25)
    assert status == "ok" or f"ms {'after' if early_s > 0 else 'before'} the cue" in check.reason


def test_a_drone_that_swells_in_before_its_cue_is_not_doubted():
    card = measure_card(NOISE, RATE, RATE, Limiting(), "drone")
    assert (checked("drone", -0.5).status, card.sync_offset_ms, checks.steps_up(card)) == ("n/a", None, True)


@pytest.mark.parametrize("kind", SHAPES)
def test_a_room_that_answers_late_and_silence_are_for_review(kind):
    assert checked(kind, reverb=1, distance=0.2).measured_offset_ms > 100
    assert checked(kind, body_level=0).reason == f"The {kind} is silent."


def test_a_layer_follows_its_own_level_and_its_group_s_and_gets_nothing_of_a_hit():
    layers = {"climb": NOISE, "air": NOISE[::-1].copy()}
    asked = Finish.model_validate({"climb_level": 0.5, "body_level": 0.5, "air_level": 2, "punch": 1, "sub_level": 1})
    stems = finish_stems(layers, RATE, RATE, FinishSettings().but(asked.given))
    assert stems.keys() == layers.keys()
    assert np.allclose(stems["climb"], 0.25 * layers["climb"]) and np.allclose(stems["air"], 2 * layers["air"])
    (notice,) = idle_notices(asked.given | {"brass_level": 2}, "riser", layers)
    assert [name for name in ("punch", "sub_level", "brass_level") if f"`{name}` has nothing" not in notice.text] == []
    assert "climb_level" not in notice.text


def test_a_stored_finish_has_only_the_own_levels_that_were_set():
    stored = NEW_TAKE.but({"brass_level": 0.5}).model_dump()
    assert stored.keys() - NEW_TAKE.model_dump().keys() == {"brass_level"}
    assert FinishSettings.model_validate(stored).level("brass") == 0.5


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("frames", "point"), [(4800, 0), (4800, 4800), (1, 0)])
def test_a_sound_with_nothing_on_one_side_is_finished_and_measured(kind, frames, point):
    tail = FinishSettings(sub_level=0, max_tail_s=0.05, fade_out_s=2)
    audio = finish_sound({"body": NOISE[:frames]}, point, RATE, tail).audio
    assert np.array_equal(audio[:point], NOISE[:point])
    card = measure_card(audio, point, RATE, Limiting(), kind, 36.71)
    assert (card.kind, card.pitch, "NaN" in card.model_dump_json()) == (kind, "D1", False)
    assert (card.punch_db is None) == (KINDS[kind].sync != "attack" or point == frames)


@pytest.mark.parametrize(("top_hz", "most"), [(18_000, 1e-5), (None, 1e-3)])
def test_blocks_give_what_the_whole_sound_gives(monkeypatch, top_hz, most):
    """Oversampling spreads what lies at half the sample rate over all of a block, so white noise agrees less."""
    bed = 4 * (low_pass(NOISE * np.hanning(len(NOISE))[:, None], RATE, top_hz, 8) if top_hz else NOISE)
    settings = FinishSettings(reverb=0.3, tail_s=0.5, drive=0.6)
    whole = finish_sound({"bed": bed}, 0, RATE, settings).audio
    monkeypatch.setattr(blocks, "_WHOLE_S", 1)
    monkeypatch.setattr(blocks, "_BLOCK_S", 1)
    assert 0 < abs(finish_sound({"bed": bed}, 0, RATE, settings).audio - whole).max() < most


@pytest.mark.slow
def test_the_longest_drone_is_finished_in_eleven_times_its_size():
    bed = np.tile(NOISE, (60, 1))
    tracemalloc.start()
    finish_sound({"bed": bed}, 0, RATE, FinishSettings(reverb=0.3, tail_s=8, drive=0.3, ember=0.3, body_tone=0.3))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < 11 * bed.nbytes


@pytest.mark.parametrize(
    ("kind", "word", "why"),
    [
        ("drone", "punchier", "A drone has no attack"),
        ("riser", "longer", "cannot stretch a riser"),
        ("whoosh", "shorter", "cannot speed up a whoosh"),
        ("tick", "more whoosh", "Only a hit has a whoosh"),
    ],
)
def test_a_word_that_does_not_apply_says_why(kind, word, why):
    with pytest.raises(HitpointError, match=why):
        plan(kind, word)
    assert why in plan(kind, word, "quieter").no_change[0].reason


def test_the_guard_takes_back_a_room_that_moves_the_top():
    planned = plan("riser", "more_reverb")
    parent = planned.subject.card
    late = parent.model_copy(update={"sync_offset_ms": 80})
    assert planned.settings.reverb > guard(planned, parent, late).settings.reverb > planned.was("reverb")
    assert last_guard(planned, parent, late).settings.reverb == planned.was("reverb")
    assert "sync_moved" in [caution.code for caution in checks.cautions(planned, parent, late)]


@pytest.mark.slow
@pytest.mark.parametrize("kind", OTHERS)
@pytest.mark.parametrize(
    ("word", "measure", "sign"),
    [("bigger", "tail_s", 1), ("darker", "air_db", -1), ("brighter", "air_db", 1), ("quieter", "loudness_lufs", -1)],
)
def test_a_word_moves_its_measure_and_keeps_the_sync_point(kind, word, measure, sign):
    moves = plan(kind, word)
    before, after = moves.subject.card, card_of(made(kind)[0], moves.settings)
    assert sign * (getattr(after, measure) - getattr(before, measure)) > 0.2
    assert checks.steps_up(after)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["braam", "drone"])
def test_a_and_b_differ_and_stay_in_tune_through_a_heavy_finish(kind):
    waves = []
    for letter in "AB":
        sound, settings = made(kind, variation_seed(3, letter), pitch="A2", spread="Wild")
        heavy = settings.but({"drive": 0.35, "ember": 0.5, "width": 1.3})
        wave = finish_sound(sound.layers, sound.hit_sample, RATE, heavy).audio[RATE // 4 : 3 * RATE // 2].sum(1)
        hz, power = signal.periodogram(wave, RATE, "hann", 1 << 21)
        near = (hz > 100) & (hz < 120)
        assert abs(1200 * np.log2(hz[near][power[near].argmax()] / 110)) < 5
        waves.append(wave)
    assert not np.allclose(*waves, atol=0.02)
