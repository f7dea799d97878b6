from functools import cache
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitpoint.dsp.finish.chain import finish_sound
from hitpoint.dsp.synth.recipe import RANGES
from hitpoint.schema.sound import Controls, SoundFields
from hitpoint.sounds.design import Design
from hitpoint.sounds.recipes import recipe_for
from hitpoint.sounds.sources import source_named
from hitpoint.sounds.words.directions import interpret, read_direction
from hitpoint.sounds.words.lexicon import lexicon
from hitpoint.sounds.words.phrases import phrases_in

RATE = 48_000
STEEL = "metal-debris.steel-collision"


def reading(direction=None, **fields):
    return read_direction(SoundFields(direction=direction, **fields))


def recipe(direction=None, **fields):
    return interpret(SoundFields(direction=direction, **fields)).recipe


def strengths(text):
    return {term.words: term.strength for term in phrases_in(text).terms}


@cache
def measured(direction, avoid=None, **controls):
    """The finished sound's centroid, share under 120 Hz, and time to the last 0.1 % of its energy."""
    fields = SoundFields(direction=direction, avoid=avoid, controls=controls, whoosh_s=0, length_s=2)
    design = Design(fields, 1, RATE, {})
    made = source_named("synth").make(design)
    sound = made.sound
    settings = design.finish_for(made)
    audio = finish_sound(sound.layers, sound.hit_sample, RATE, settings).audio[:, 0].astype(float)
    hz, power = np.fft.rfftfreq(len(audio), 1 / RATE), abs(np.fft.rfft(audio)) ** 2
    spent = np.cumsum(audio**2) / np.sum(audio**2)
    return {
        "hz": np.average(hz, weights=power),
        "low": power[hz < 120].sum() / power.sum(),
        "s": np.searchsorted(spent, 0.999) / RATE,
    }


@pytest.mark.parametrize(
    ("direction", "label"),
    [
        ("a crate dropped on concrete", "Wood drop"),
        ("One heavy steel door slam with a sharp clanging attack", "Metal slam"),
        ("glass door slam", "Glass slam"),
        ("sledgehammer smashing a brick wall", "Stone crash"),
        ("a can kicked down an alley", "Metal punch"),
        ("two cars colliding", "Metal collision"),
        ("stone rather than glass", "Stone hit"),
        ("bone dry knock", "Knock"),
        ("bone snap", "Bone snap"),
        ("timpani", "Drum hit"),
        ("MÉTAL", "Metal hit"),
    ],
)
def test_the_thing_that_sounds_leads(direction, label):
    assert (reading(direction).label, reading(direction).unknown_words) == (label, [])


@pytest.mark.parametrize("direction", ["tiny dry wooden click", "small dry metal tick", "finger snap", "light switch"])
def test_a_small_dry_thing_measures_small_and_dry(direction):
    sound = measured(direction)
    assert sound["s"] < 0.2
    assert sound["low"] < 0.02
    assert sound["hz"] > 1500


def test_materials_sizes_and_places_are_in_the_audio():
    assert measured("timpani")["hz"] < 250 < measured("wood")["hz"] < measured("glass")["hz"]
    assert measured("anvil")["s"] > 2 * measured("wood")["s"]
    assert measured("huge wood")["low"] > 2 * measured("wood")["low"]
    assert measured("wood in a cathedral")["s"] > 3 * measured("wood")["s"]
    assert measured("big hit, no reverb")["s"] < measured("big hit")["s"]


def test_controls_and_avoid_are_in_the_audio():
    plain = measured("big hit")
    assert measured("big hit", size="Tight")["s"] < 0.8 * plain["s"]
    assert measured("big hit", size="Massive")["low"] > plain["low"]
    assert measured("big hit", mood="Dark")["hz"] < 0.8 * plain["hz"]
    assert measured("big hit", avoid="bass")["low"] < 0.4 * plain["low"]


@pytest.mark.parametrize("menu", Controls.model_fields)
def test_every_value_of_a_control_is_a_different_sound(menu):
    values = get_args(get_args(Controls.model_fields[menu].annotation)[0])
    assert len({recipe("stone"), *(recipe("stone", controls={menu: value}) for value in values)}) == len(values) + 1


def test_spread_is_how_far_seeds_move_the_recipe():
    def deviation(spread):
        fields = SoundFields(style=STEEL, spread=spread)
        recipes = [recipe_for(fields, seed) for seed in range(12)]
        return np.std(np.log([[each.mode_hz, each.decay_s, each.crack_hz] for each in recipes]), axis=0)

    assert all(2 * deviation("Subtle") < deviation("Different"))
    assert all(2 * deviation("Different") < deviation("Wild"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("not metallic", {"metallic": -1}),
        ("non-metallic thud", {"metallic": -1, "thud": 1}),
        ("glass that doesn’t break", {"glass": 1, "break": -1}),
        ("reverb-free kick", {"reverb free": -1, "kick": 1}),
        ("without debris or whoosh", {"debris": -1, "whoosh": -1}),
        ("no metal, glass or wood", {"metal": -1, "glass": -1, "wood": -1}),
        ("no metal, glass, or wood", {"metal": -1, "glass": -1, "wood": -1}),
        ("no reverb, metal hit", {"reverb": -1, "metal": 1, "hit": 1}),
        ("slam without any big reverb", {"slam": 1, "big reverb": -1}),
        ("metal instead of wood", {"metal": 1, "wood": -1}),
        ("anything but metal", {"metal": -1}),
        ("nothing but bass", {"bass": 1}),
        ("not too bright, a bit darker, very long", {"bright": -0.5, "darker": 0.5, "long": 1.5}),
    ],
)
def test_negation_and_amounts(text, expected):
    assert strengths(text) == expected


def test_avoid_is_negation():
    assert recipe(style=STEEL, avoid="metal") == recipe(style=STEEL, avoid="no metal")
    assert recipe(style=STEEL, avoid="metal") == recipe("not metallic", style=STEEL)
    assert recipe(style=STEEL, avoid="metal").ring_s <= 0.5


@pytest.mark.parametrize(
    ("inflected", "plain"),
    [
        ("knives dropped", "knife drop"),
        ("glasses breaking", "glass broke"),
        ("the heaviest doors slamming", "heavy door slam"),
        ("bigger boxes fell", "big box fall"),
        ("teeth", "tooth"),
    ],
)
def test_inflections_mean_their_stem(inflected, plain):
    assert recipe(inflected) == recipe(plain) != recipe("hit")


def test_a_word_that_only_starts_like_an_object_is_unknown():
    assert reading("matter training carry").unknown_words == ["matter", "training", "carry"]


def test_unknown_words_are_named_and_change_nothing():
    text = "flibber steel ガラス 금속 धातु взрывной flibber"
    assert reading(text, avoid="gronk").unknown_words == ["flibber", "ガラス", "금속", "धातु", "взрывной", "gronk"]
    assert recipe(text) == recipe("steel")
    assert "No word of the direction is known" in reading("💥").notes[0]


def test_a_near_spelling_is_offered_and_not_used():
    assert "`metalic` is not known. Did you mean `metallic`?" in reading("metalic hit").notes
    assert recipe("metalic hit") == recipe("hit")


def test_what_is_not_one_strike_is_flagged():
    assert not reading("drum loop at 120 bpm").one_strike
    assert reading("epic hit with no music").one_strike


def test_a_thing_replaces_a_style_and_a_quality_changes_it():
    assert reading("darker", style=STEEL).label == "Steel collision"
    assert recipe("darker", style=STEEL).top_hz < recipe(style=STEEL).top_hz
    assert reading("oak", style=STEEL).label == "Wood hit"
    assert "replaces" in reading("oak", style=STEEL).notes[0]


def test_saying_it_again_changes_nothing():
    assert recipe(("huge dark " * 150)[:1500]) == recipe("huge dark")


def test_every_spelling_finds_its_own_entry():
    for entry in {entry.say: entry for entry in lexicon().entries.values()}.values():
        for words in entry.spellings:
            assert [term.entry.say for term in phrases_in(words).terms] == [entry.say], words


_GRAMMAR = ["no", "not", "less", "or", "and", "very", "on", "free", ",", ".", *lexicon().idioms]
_WORDS = (
    st.sampled_from(sorted(lexicon().grammar["ignored"].union(*lexicon().entries)))
    | st.sampled_from(_GRAMMAR)
    | st.text(max_size=5)
)


@given(st.lists(_WORDS, max_size=20).map(" ".join))
def test_any_text_gives_a_recipe_within_its_ranges(text):
    played = recipe(f"{text} .")
    assert all(low <= getattr(played, name) <= high for name, (low, high) in RANGES.items())
