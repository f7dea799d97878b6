import csv
from pathlib import Path

import pytest
import soundfile

from hitpoint.dsp.sample_measures import measure_sample
from hitpoint.schema.samples import SampleMeasures
from hitpoint.sounds.samples.categories import categorise
from hitpoint.sounds.samples.embedded import embedded_text
from hitpoint.sounds.samples.words import spellings, words_of
from support import REAL_SOUNDS, needs_real_sounds

TIMES = {"length_s": 1, "hit_s": 0, "full_s": 0.01, "start_s": 0, "end_s": 1, "tail_s": 0.8}
BODY = SampleMeasures(**TIMES, clear_attack=True, hits=1, brightness_hz=700, low_share=0.2)
SOUNDS = {
    "body": BODY,
    "crack": BODY.model_copy(update={"tail_s": 0.1, "brightness_hz": 4000, "low_share": 0}),
    "full": BODY.model_copy(update={"tail_s": 4, "end_s": 5, "low_share": 0.6}),
    "sub": BODY.model_copy(update={"brightness_hz": 55, "low_share": 0.97}),
    "whoosh": BODY.model_copy(update={"clear_attack": False, "full_s": 0.5}),
    "riser": BODY.model_copy(update={"clear_attack": False, "full_s": 6, "end_s": 6.5}),
    "other": BODY.model_copy(update={"end_s": 90}),
}
NAMES = {
    "whoosh": """TT_Woosh_Dark_03|FastSwooshes12|WHSH_Airy Pass_AB_Kit|DSGNWhsh_Cold Steel_AB|sword_swing_02
        |Jet Fly-By 4|SWSH_Rope_AB|WIND_WHOOSH_01|Whip Pan 2|Transitions/Neon 04|Atmos Whoosh Deep|SFXSwish3""",
    "riser": """RSR_Tension_Riser_8s|Uplifter 03|DSGNRise_Lift_AB|BuildUp_Strings|Reverse Cymbal 2|choir-swell-01
        |SuckBack_04|Epic Hits/Risers/Nightfall|Snare Roll Long""",
    "sub": "SubDrop_05|Downer Slow 2|DSGNBass_Dive_AB|LFE_Thump_01|bass-drop-c|Low End Hit|Kit/Subs/Abyss|SUB BOOM 7",
    "debris": """Rock_Debris_Fall_02|GlassShatter3|ROCKCrsh_Quarry_AB|DESTRClpse_Barn_AB|Rubble Long|wall-crumbling
        |Impact Debris 4|Window Smash|Débris_Métal|Debris/Bass Bin 3""",
    "hit": """CK_Trailer_Hit_Titan|BRAAAM_C_02|WhooshHit_09|Whoosh Hits/Omen|DSGNImpt_Rise Of Kings_AB|METLImpt_Pipe_AB
        |Door Slam|PunchFace01|EXPLReal_Quarry_AB|Taiko_ff_rr2|WhipCrack|Rifle Shot 3|Subway Impact|Bass Drum 2""",
    "other": """AMBForst_Dawn_AB|ui_click_02|Footsteps_Gravel_Run|Drum Loop 120bpm|Dark Drone 4|VOXScrm_Hit Reaction_AB
        |Music/Main Theme|door_creak|Pistol Reload|Menu_Confirm|Engine Idle""",
}


def coarse(category):
    return "hit" if category in ("body", "crack", "full") else category


@pytest.mark.parametrize("category", NAMES)
def test_names_as_libraries_write_them_outweigh_the_audio(category):
    sound = SOUNDS["whoosh" if category == "hit" else "body"]
    paths = [path.strip().split("/") for path in NAMES[category].split("|")]
    assert [path for path in paths if coarse(categorise(path[-1], path[:-1], "", sound)) != category] == []


@pytest.mark.parametrize("category", SOUNDS)
def test_the_audio_sorts_a_file_whose_name_says_nothing(category):
    assert categorise("White_017", ["Kit"], "", SOUNDS[category]) == category


def test_the_audio_settles_what_the_words_leave_open():
    for category in ("body", "crack", "full"):
        assert categorise("Impact 1", [], "", SOUNDS[category]) == category
    for category in ("sub", "full"):
        assert categorise("Boom 1", [], "", SOUNDS[category]) == category
    for category in ("body", "whoosh"):
        assert categorise("Omen", ["Hits & Whooshes"], "", SOUNDS[category]) == category


def test_the_name_leads_then_the_nearest_folder_then_the_description():
    assert categorise("Whoosh", ["Risers", "Subs"], "rubble", BODY) == "whoosh"
    assert categorise("01", ["Risers", "Subs"], "rubble", BODY) == "sub"
    assert categorise("01", ["Kit"], "rubble", BODY) == "debris"
    assert categorise("01", ["Kit"], "DSGNRise; rubble", BODY) == "riser"
    assert categorise("Whoosh", [], "", BODY.model_copy(update={"hits": 0})) == "other"


@needs_real_sounds
def test_a_real_library_is_sorted_as_its_labels_say():
    with (REAL_SOUNDS / "SOURCES.tsv").open(encoding="utf-8") as table:
        labels = {Path(row["file"]): row["category"] for row in csv.DictReader(table, delimiter="\t")}
    agreed = 0
    for path, label in labels.items():
        sound = measure_sample(*soundfile.read(REAL_SOUNDS / path, dtype="float32", always_2d=True))
        found = categorise(path.stem, path.parts[:-1], embedded_text(REAL_SOUNDS / path), sound)
        agreed += coarse(found) == coarse(label)
    assert agreed / len(labels) >= 0.85


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("SFXBigHit_02b", "sfx big hit 02 b"),
        ("HITs-v2", "hits v 2"),
        ("De\u0301brisMétal Straße", "debris metal strasse"),
        ("БольшойУдар3", "большои удар 3"),
        ("爆発_ドン01 धमाका", "爆発 ドン 01 धमाका"),
        ("_-_", ""),
    ],
)
def test_words(text, words):
    assert words_of(text) == words.split()


def test_spellings():
    pairs = "woosh whoosh,wooshes whoosh,hits hit,crash crashes,bodies body,glass glasses,armor armour"
    for word, other in map(str.split, pairs.split(",")):
        assert spellings(word)[0] == word
        assert other in spellings(word)
    assert "bas" not in spellings("bass")
    assert spellings("808") == ["808"]
