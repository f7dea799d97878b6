import pytest

from hitpoint.flows import plan_cue_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.pitch import read_key, read_pitch
from hitpoint.schema.sound import SoundFields
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.sounds.generation import check_generate
from hitpoint.sounds.lengths import Fit, lengths_of
from hitpoint.sounds.recipes import recipe_for
from hitpoint.sounds.styles import styles
from hitpoint.sounds.words import kind_words as tables
from hitpoint.sounds.words.directions import read_direction
from hitpoint.sounds.words.kind_words import kind_words

STEEL = "metal-debris.steel-collision"


def reading(direction=None, **fields):
    return read_direction(SoundFields(direction=direction, **fields))


@pytest.mark.parametrize(
    ("direction", "kind"),
    [
        ("8 second riser", "riser"),
        ("riser into a hit", "riser"),
        ("whoosh riser", "riser"),
        ("fast whoosh by", "whoosh"),
        ("sword swing", "whoosh"),
        ("jet fly-by", "whoosh"),
        ("car passes", "whoosh"),
        ("rumble bed", "drone"),
        ("braam in D minor", "braam"),
        ("braam hit", "braam"),
        ("impact braam", "braam"),
        ("rising drone", "drone"),
        ("tape stop", "downer"),
        ("power-down", "downer"),
        ("ticking clock", "tick"),
        ("heartbeat", "tick"),
        ("reverse cymbal", "reverse"),
        ("reversed metal crash", "reverse"),
        ("reverse braam", "reverse"),
        ("whoosh hit", "hit"),
        ("whoosh into a door slam", "hit"),
        ("big hit with a reverse lead-in", "hit"),
        ("a hit with a drone tail", "hit"),
        ("metal slam, no whoosh", "hit"),
        ("a sword swing hits a shield", "hit"),
        ("a clock smashes", "hit"),
        ("sub drop", "hit"),
    ],
)
def test_the_words_choose_the_kind(direction, kind):
    assert reading(direction).kind == kind


def test_the_field_wins_over_the_words_and_the_words_over_the_style():
    assert reading("8 second riser", kind="Hit").kind == "hit"
    assert reading("8 second riser", style=STEEL).kind == "riser"
    assert reading("more whoosh", style=STEEL).kind == "hit"
    riser = kind_words()["riser"].style
    assert (reading("darker", style=riser).kind, reading("door slam", style=riser).kind) == ("riser", "hit")
    assert reading(style=STEEL, kind="drone").kind == "drone"


@pytest.mark.parametrize("kind", kind_words())
def test_every_word_of_a_kind_is_understood_and_leads_to_it(kind):
    words = kind_words()[kind]
    for entry in words.naming:
        assert {said: reading(said).kind for said in entry.spellings} == dict.fromkeys(entry.spellings, kind)
    for entry in words.entries.values():
        assert entry.style is None or styles()[entry.style].kind == kind
    assert not [said for said in words.entries if reading(" ".join(said), kind=kind).unknown_words]


@pytest.mark.parametrize(
    ("direction", "length_s"),
    [
        ("8 second riser", 8),
        ("8-second riser", 8),
        ("riser, 2.5s", 2.5),
        ("an eight seconds long riser", 8),
        ("half a second whoosh", 0.5),
        ("300 ms whoosh", 0.3),
        ("drone for 2 minutes", 120),
        ("100s drone", 100),
        ("one and a half second riser", 1.5),
        ("2 and a half second riser", 2.5),
        ("riser 1/2 second", 0.5),
        ("riser 1 1/2 seconds", 1.5),
        ("twenty-five second riser", 25),
        ("Seventeen second riser", 17),
        ("drone 1 min 30 s", 90),
        ("a minute long drone", 60),
        ("drone, a minute and a half", 90),
        ("1,5 second riser", 1.5),
        ("a 1:30 drone", 90),
        ("riser 0:08", 8),
        ("a second door slams", 3),
        ("door slam 1:30", 3),
        ("a 5 second boom", 5),
        ("at 5 seconds a door slams", 3),
        ("80s drum hit", 3),
        ("808s", 3),
    ],
)
def test_a_length_in_the_words_counts(direction, length_s):
    assert reading(direction).length_s == length_s


def test_a_length_that_is_not_given_is_said():
    assert "so it is 30 s" in reading("60 second riser").notes[0]
    assert "`length_s` wins, so it is 3 s" in reading("8 second riser", length_s=3).notes[0]


def test_the_length_lies_on_the_kind_s_side_of_the_cue():
    lengths = {kind: lengths_of(SoundFields(direction="dark", kind=kind, length_s=4)) for kind in KINDS}
    assert (lengths["hit"], lengths["drone"], lengths["riser"].lead_s) == ((0.6, 4), (0, 4), 4)
    assert (lengths["whoosh"].whole_s, lengths["whoosh"].lead_s > 1) == (4, True)
    assert lengths_of(SoundFields(direction="8 second riser"), Fit(lead_s=11)).lead_s == 11


@pytest.mark.parametrize(("direction", "length_s"), [("slam", 16), ("slam", 0.5), ("riser", 31), ("drone", 121)])
def test_a_length_past_the_kind_s_limit_is_refused(direction, length_s):
    with pytest.raises(HitpointError) as refusal:
        check_generate({"direction": direction, "length_s": length_s})
    assert refusal.value.field == "/length_s"


def test_notes_and_keys_are_read_as_musicians_write_them():
    notes = {"A4": 440, "D1": 36.708, "C#2": 69.296, "d♭2": 69.296, "Bb0": 29.135, "Cb2": 61.735, "55 Hz": 55}
    assert {note: round(read_pitch(note), 3) for note in notes} == notes
    keys = {"D minor": "D minor", "dm": "D minor", "f sharp Major": "F# major", "Bb": "Bb", "b min": "B minor"}
    assert {key: read_key(key).name for key in keys} == keys
    assert SoundFields(pitch="db2", key="Dm") == SoundFields(pitch="C#2", key="D minor")
    for bad in ({"pitch": "H2"}, {"pitch": "D"}, {"pitch": 5}, {"pitch": "nan"}, {"key": "D lovely"}):
        with pytest.raises(ValueError, match=r"a (pitch|key) is"):
            SoundFields(**bad)


@pytest.mark.parametrize(
    ("direction", "note"),
    [
        ("braam in D minor", "D"),
        ("F# minor braam", "F#"),
        ("braam in a minor", "A"),
        ("braam in E flat", "Eb"),
        ("braam in Gm", "G"),
        ("braam at 55 Hz", "A1"),
        ("braam C2", "C2"),
        ("Bb braam", "Bb"),
        ("a boom tuned to D1", "D1"),
        ("A major impact", None),
        ("a car in a minor collision", None),
        ("C4 explosion", None),
        ("a door in a flat", None),
    ],
)
def test_a_key_or_a_note_in_the_words_counts(direction, note):
    pitch = reading(direction).pitch
    assert note in (pitch, pitch and pitch[:-1])


def test_a_key_gives_one_root_and_its_mode_for_every_seed():
    fields = SoundFields(direction="braam", key="D minor", spread="Wild")
    roots = {(recipe.voice_hz, recipe.harmony) for recipe in (recipe_for(fields, seed) for seed in range(20))}
    assert [(round(hz % read_pitch("D1") + 1e-6, 3) in (0, 36.708), mode) for hz, mode in roots] == [(True, "minor")]


def test_a_word_that_a_kind_lacks_is_reported():
    assert any("`shards` does not apply" in note for note in reading("drone with shards").notes)
    assert not reading("long drone in a cathedral").notes


@pytest.mark.parametrize(
    ("direction", "said"),
    [
        ("riser 48 frames", "cannot count `48 frames`"),
        ("4 bar riser", "cannot count `4 bar`"),
        ("riser into a big hit", "`hit` is left out"),
        ("sub boom at A3", "so it plays A1"),
        ("endless riser at A3", "every octave"),
    ],
)
def test_what_the_words_do_not_get_is_said(direction, said):
    assert [note for note in reading(direction).notes if said in note]


def test_the_kind_does_not_depend_on_which_thread_read_the_word_tables():
    tables.kind_asked("riser", None)
    tables.kind_words.cache_clear()  # Each thread that finds the cache empty makes tables of its own.
    assert tables.kind_asked.__wrapped__("3 second riser", None) == "riser"


def test_a_kind_alone_is_a_sound_and_ticking_needs_a_repeat():
    cues = [{"kind": "drone"}, {"direction": "ticking clock"}]
    cues.append({"direction": "ticking clock", "repeat": {"every_seconds": 1, "times": 2}})
    plan = plan_cue_sheet({"timeline": {"duration_seconds": 20}, "cues": [cue | {"at_seconds": 1} for cue in cues]})
    assert plan.cues[0].name == check_generate({"kind": "drone"}).name == "Drone"
    assert [warning.cue for warning in plan.warnings if "`repeat`" in warning.text] == ["C002"]
