import pytest

from hitpoint.dsp.finish.chain import NEW_TAKE
from hitpoint.schema.adjust import Adjust
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.finish import FinishSettings, SoundCard
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.schema.validation import validate
from hitpoint.sounds.adjust import checks
from hitpoint.sounds.adjust.guard import guard, last_guard
from hitpoint.sounds.adjust.moves import Subject, plan_moves
from hitpoint.sounds.adjust.wording import take_name
from hitpoint.sounds.adjust.words import read_moves, sound_words

LAYERS = KINDS["hit"].layers
CARD = SoundCard.model_validate(
    dict.fromkeys(SoundCard.model_fields, 0)
    | {"hit_step_db": 9, "punch_db": 6, "attack_ms": 2, "correlation": 0.8, "tail_s": 3, "brightness_hz": 2000}
    | {"hit_loudness_lufs": -12, "true_peak_dbtp": -4}
    | {"kind": "hit", "pitch": None, "pitch_hz": None, "sync_offset_ms": None, "rise_db": None}
)
AT_CEILING, WIDE_BASS = {"turned_down_db": 2, "limiter_db": 3}, {"mono_bass_loss_db": 2.5}


def card(**measures):
    return CARD.model_copy(update=measures)


def plan(*moves, start=None, measured=None, layers=LAYERS, **fields):
    subject = Subject(NEW_TAKE.but(start or {}), frozenset(layers), card(**measured or {}))
    return plan_moves(validate(Adjust, {"take_id": "x", "moves": moves, **fields}), subject)


def refusal(*moves, **fields):
    with pytest.raises(HitpointError) as caught:
        plan(*moves, **fields)
    return caught.value


def db(gain, of=1):
    return of * 10 ** (gain / 20)


def every_layer(gain):
    return {f"{layer}_level": db(gain, 0.65 if layer == "whoosh" else 1) for layer in LAYERS}


START = {"reverb": 0.12, "tail_s": 2, "ember": 0.3, "drive": 0.2, "punch": 0.3}
NORMAL = {
    "bigger": {"tail_s": 3.2, "reverb": 0.2, "sub_level": db(2), "width": 1.1},
    "smaller": {"reverb": 0.04, "tail_s": 0.8, "ember": 0.15, "width": 0.9, "sub_level": db(-1.5)},
    "more_reverb": {"reverb": 0.22, "tail_s": 3.5},
    "less_reverb": {"reverb": 0.04, "tail_s": 1},
    "longer_tail": {"tail_s": 3.5},
    "shorter_tail": {"tail_s": 1.2, "reverb": 0.09, "max_tail_s": 1.8},
    "more_distant": {"reverb": 0.24, "tail_s": 2.8, "punch": 0.15, **every_layer(-1.5), "crack_level": db(-3.5)},
    "closer": {"reverb": 0.02, "tail_s": 1, "punch": 0.55, "crack_level": db(1.5)},
    "wider": {"width": 1.15},
    "narrower": {"width": 0.8},
    "brighter": {"ember": 0.5, "crack_tone": 0.58},
    "darker": {"ember": 0.1, "crack_tone": 0.38, "debris_tone": 0.4, "body_tone": 0.42},
    "punchier": {"punch": 0.6, "crack_level": db(2), "reverb": 0.09},
    "softer": {"punch": 0.05, "crack_level": db(-3)},
    "heavier": {"sub_level": db(2)},
    "lighter": {"sub_level": db(-2)},
    "less_boomy": {"body_low_db": -4, "reverb": 0.09},
    "more_aggressive": {"drive": 0.35, "ember": 0.45, "punch": 0.45, "crack_level": db(1.5), "reverb": 0.09},
    "cleaner": {"drive": 0.05, "ember": 0.2},
    "louder": every_layer(2),
    "quieter": every_layer(-3),
    "more_whoosh": {"whoosh_level": db(2, 0.65)},
    "less_whoosh": {"whoosh_level": db(-3, 0.65)},
    "cut_whoosh_tail": {"whoosh_cut_s": 0.08},
}


@pytest.mark.parametrize("word", sound_words())
def test_each_word_moves_its_controls_by_its_amounts(word):
    assert plan(word, start=START).values == pytest.approx(NORMAL[word], abs=1e-4)


def test_the_table_names_only_real_controls_measures_and_words():
    for word in sound_words().values():
        assert {step.control for step in word.steps} <= {*FinishSettings.model_fields, "layers", ""}
        measures = word.passes | word.other_passes | word.keeps
        assert {name.rstrip("%") for name in measures} <= set(SoundCard.model_fields)
        assert word.opposite in (None, *sound_words())


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Huge", ["bigger"]),
        ("more reverb", ["more_reverb"]),
        ("muddy", ["less_boomy"]),
        ("harsh", ["darker"]),
        ("tight", ["shorter_tail", "punchier"]),
        ("far away", ["more_distant"]),
        ("in-your-face", ["closer"]),
        ("more sub", ["heavier"]),
    ],
)
def test_everyday_words(said, meant):
    assert [word.name for word in read_moves([said])] == meant


@pytest.mark.parametrize(
    ("moves", "situation", "expected"),
    [
        (["bigger"], {"amount": "subtle"}, {"tail_s": 2.52, "reverb": 0.148}),
        (["bigger"], {"amount": "a lot"}, {"reverb": 0.26, "distance": 0.05, "sub_level": 1.4}),
        (["bigger", "more_reverb"], {}, {"reverb": 0.2, "tail_s": 4.5}),
        (["more_reverb", "more_distant"], {}, {"reverb": 0.22}),
        (["more_reverb"], {"start": {"reverb": 0.3}}, {"reverb": 0.35, "distance": 0.05}),
        (
            ["more_reverb"],
            {"start": {"reverb": 0.3, "space": "Cavern"}, "amount": "a_lot"},
            {"reverb": 0.4, "distance": 0.025},
        ),
        (["more_reverb"], {"start": {"reverb": 0.7}}, {"reverb": 0.7, "tail_s": 3.3}),
        (["less_reverb"], {"start": {"reverb": 0.7}}, {"reverb": 0.62}),
        (["more_distant"], {"start": {"reverb": 0.2}}, {"reverb": 0.32, "distance": 0.025}),
        (["punchier", "closer", "louder"], {}, {"crack_level": db(3), "punch": 0.7}),
        (["more_aggressive"], {"start": {"drive": 0.3}}, {"drive": 0.35}),
        (["heavier"], {"start": {"sub_level": 0}}, {"sub_level": 0, "body_low_db": 3}),
        (["heavier", "less_boomy"], {}, {"sub_level": db(2), "body_low_db": 0}),
        (["bigger"], {"measured": WIDE_BASS}, {"reverb": 0.1, "width": 1}),
        (["more_reverb"], {"measured": WIDE_BASS}, {"reverb": 0.15, "tail_s": 3.8}),
        (["wider"], {"measured": WIDE_BASS | AT_CEILING}, {"width": 1, "ember": 0.2, "ember_match": True}),
        (["wider"], {"measured": AT_CEILING}, {"ember_match": False}),
        (["brighter"], {"measured": AT_CEILING}, {"ember_match": False}),
        (["brighter"], {"measured": AT_CEILING, "start": {"ember": 0.2}}, {"ember_match": True}),
        (["quieter"], {"measured": AT_CEILING}, {"body_level": db(-5)}),
        (["darker"], {"start": {"space": "Plate"}, "amount": "a_lot"}, {"space": "Hall", "crack_level": db(-1.5)}),
        (["less_boomy"], {"start": {"space": "Cavern"}}, {"space": "Cavern"}),
        (["less_boomy"], {"start": {"space": "Cavern"}, "amount": "a_lot"}, {"space": "Hall"}),
        (["shorter_tail"], {"measured": {"tail_s": 1.25}}, {"max_tail_s": 0.8}),
        (["longer_tail"], {"start": {"max_tail_s": 1}}, {"max_tail_s": 2.5, "reverb": 0.14}),
        (["bigger"], {"set": {"reverb": 0.5}, "change": {"reverb": 0.1, "tail_s": 1}}, {"reverb": 0.5, "tail_s": 2.8}),
        (
            [],
            {"change": {"whoosh_level_db": -3, "ember": 0.2, "width": 1.5}},
            {"whoosh_level": db(-3, 0.65), "width": 1.8},
        ),
    ],
)
def test_limits_and_conditions(moves, situation, expected):
    settings = plan(*moves, **situation).settings
    assert settings.model_dump(include=set(expected)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("moves", "situation", "code", "told"),
    [
        (["huge", "smaller"], {}, "invalid_request", "opposites"),
        (["biger"], {}, "invalid_request", "Did you mean `bigger`"),
        ([], {}, "invalid_request", "Nothing was asked"),
        ([], {"set": {"whoosh_cut_s": 0.1}}, "invalid_request", "Unknown key"),
        ([], {"change": {"sub_level_db": 13}}, "invalid_request", "-24 to 12"),
        ([], {"change": {"sub_level_db": 3}, "start": {"sub_level": 0}}, "invalid_request", "silent"),
        (["louder"], {"measured": AT_CEILING}, "nothing_to_change", "ceiling"),
        (["cleaner"], {}, "nothing_to_change", "already clean"),
        (["more_whoosh"], {"layers": ["body"]}, "nothing_to_change", "No Whoosh"),
        (["less_reverb"], {"start": {"reverb": 0}}, "nothing_to_change", "no reverb"),
        (["cut_whoosh_tail"], {"start": {"whoosh_cut_s": 0.04}}, "nothing_to_change", "limit"),
        ([], {"set": {"space": "hall"}}, "nothing_to_change", "the sound's own"),
    ],
)
def test_refusals_say_why(moves, situation, code, told):
    error = refusal(*moves, **situation)
    assert error.code == code
    assert told in f"{error.message} {error.hint}"


def test_changes_say_who_moved_them_and_names_say_what():
    moves = plan("bigger", "roomy", "cleaner", set={"drive": 0, "width": 1.6}, amount="a_lot")
    assert {c.control: (c.by, c.beyond_safe) for c in moves.changes if c.control in ("tail_s", "width")} == {
        "tail_s": (["bigger", "more_reverb"], False),
        "width": (["set"], True),
    }
    assert [idle.word for idle in moves.no_change] == ["cleaner"]
    assert take_name("Door", moves) == "Door · bigger + more reverb (a lot)"
    assert take_name("Door", plan(set={"ember": 0.4, "punch": 0})) == "Door · Ember 0 → 0.4 + 1 more"


@pytest.mark.parametrize(
    ("moves", "trial", "root", "expected"),
    [
        (["bigger"], {}, {}, {"reverb": 0.18, "width": 1.1}),
        (["bigger"], {"mono_bass_loss_db": 2.4}, {}, {"reverb": 0.14, "width": 1}),
        (["more_reverb"], {"mono_bass_loss_db": 2.4}, {}, {"reverb": 0.1, "tail_s": 3.3}),
        (["more_reverb"], {"punch_db": 3.5}, {}, {"reverb": 0.15}),
        (["more_reverb"], {"punch_db": 4.5, "attack_ms": 40}, {}, {"reverb": 0.15}),
        (["more_reverb"], {"punch_db": 5.5}, {"punch_db": 7.9}, {"reverb": 0.1}),
        (["more_reverb"], {"hit_step_db": 0.5}, {}, {"reverb": 0.1}),
        (["more_reverb", "softer"], {"punch_db": 2}, {}, {"reverb": 0.2}),
        (["heavier"], {"hit_loudness_lufs": -10.5}, {}, {"sub_level": db(0.5), "body_level": db(-1.5)}),
        (["lighter"], {"hit_loudness_lufs": -14, "true_peak_dbtp": -2}, {}, {"body_level": db(1)}),
        (["lighter", "quieter"], {"hit_loudness_lufs": -17}, {}, {"body_level": db(-3)}),
    ],
)
def test_the_guard(moves, trial, root, expected):
    kept = guard(plan(*moves), card(**root), card(**trial))
    assert kept.settings.model_dump(include=set(expected)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("reverb", [0.3, 0.35])
def test_small_losses_of_punch_cannot_pile_up_past_the_root_s_limit(reverb):
    root, trial = card(punch_db=CARD.punch_db + 1.9), card(punch_db=CARD.punch_db - 0.4)
    with pytest.raises(HitpointError, match="guard took `tail_s` back"):
        last_guard(plan("bigger", start={"reverb": reverb, "width": 1.4}), root, trial)
    assert last_guard(plan("bigger"), CARD, trial) is None


def test_the_guard_undoes_a_tone_that_was_not_asked_for_and_spares_exact_values():
    assert "ember" not in guard(plan("smaller", start={"ember": 0.5}), CARD, card(air_db=-2)).values
    harmed = card(mono_bass_loss_db=4, punch_db=1, hit_step_db=0, hit_loudness_lufs=-15)
    exact = guard(plan(set={"width": 1.8, "reverb": 0.9}), CARD, harmed)
    assert (exact.values, exact.guards) == ({"width": 1.8, "reverb": 0.9}, [])
    codes = {warning.code for warning in checks.cautions(exact, CARD, harmed)}
    assert codes == {"mono_broken", "attack_smeared", "hit_not_clear", "got_quieter"}
    assert not (checks.safety(exact, harmed).hit_clear or checks.safety(exact, harmed).mono_safe)
    with pytest.raises(HitpointError, match=r"nothing_to_change.*guard took `width` back"):
        guard(plan("wider"), CARD, harmed)


@pytest.mark.parametrize(
    ("word", "amount", "after", "ok"),
    [
        ("bigger", "normal", {"tail_s": 3.3}, True),
        ("bigger", "normal", {"tail_s": 3.29, "correlation": 0.76}, False),
        ("bigger", "subtle", {"tail_s": 3.18}, True),
        ("bigger", "normal", {"tail_s": 4, "low_end_db": -0.31}, False),
        ("bigger", "a_lot", {"tail_s": 4, "punch_db": 3.5}, False),
        ("more_reverb", "a_lot", {"tail_s": 4, "punch_db": 3.5}, True),
        ("more_reverb", "normal", {"tail_s": 4, "punch_db": 3.5}, False),
        ("more_distant", "normal", {"tail_s": 4, "hit_loudness_lufs": -11.8}, False),
        ("darker", "normal", {"brightness_hz": 1900, "punch_db": 0}, True),
        ("darker", "normal", {"brightness_hz": 1901}, False),
        ("louder", "normal", {"loudness_lufs": -0.6}, False),
        ("cut_whoosh_tail", "normal", {}, True),
        ("cut_whoosh_tail", "normal", {"punch_db": 3}, False),
    ],
)
def test_a_word_passes_only_by_its_own_measure(word, amount, after, ok):
    check = checks.check_word(sound_words()[word], CARD, card(**after), amount)
    assert (check.ok, sound_words()[word].advice in check.note) == (ok, not ok)
