import re
from dataclasses import replace
from pathlib import Path

import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.schema.sound import SoundFields
from hitpoint.sounds.styles import builtin_presets, preset_for, styles
from hitpoint.sounds.words.directions import interpret

STEEL = "metal-debris.steel-collision"
OWN = f"""\
["mine.vault"]
name = "Vault café"
based_on = "{STEEL}"
finish = {{ space = "Cavern", reverb = 0.25 }}
recipe = {{ mode_hz = 70 }}

[knock]
direction = "a small dry oak knock"
"""


@pytest.fixture
def save(home):
    def save(text, encoding="utf-8"):
        home.mkdir(exist_ok=True)
        (home / "styles.toml").write_bytes(text.encode(encoding))

    return save


def design(style, **fields):
    return interpret(SoundFields(style=style, **fields))


def test_there_are_13_built_in_hits_and_every_style_is_its_own_sound():
    assert len(styles()) == len({preset.recipe for preset in builtin_presets().values()})
    assert [style.kind for style in styles().values()].count("hit") == 13
    assert all(style.builtin and style.name and style.direction for style in styles().values())


def test_a_control_that_a_style_already_has_changes_nothing():
    for style_id, preset in builtin_presets().items():
        assert design(style_id, controls=preset.style.controls).recipe == preset.recipe


def test_an_unknown_style_names_the_nearest():
    with pytest.raises(HitpointError) as caught:
        preset_for("cinematic.colosal")
    assert (caught.value.field, caught.value.hint) == ("/style", "Did you mean `cinematic.colossal`?")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\n"), ("utf-8-sig", "\r\n")])
def test_a_users_styles_are_numbers_or_words(save, encoding, newline):
    save(OWN.replace("\n", newline), encoding)
    assert [style.name for style in styles().values() if not style.builtin] == ["Vault café", "Knock"]
    assert design("mine.vault").recipe == replace(design(STEEL).recipe, mode_hz=70)
    assert design("mine.vault").finish == {"space": "Cavern", "reverb": 0.25}
    assert design("knock").recipe == design(None, direction="a small dry oak knock").recipe


def test_an_edit_shows_at_once(save):
    for hz in (70, 80):
        save(OWN.replace("70", str(hz)))
        assert design("mine.vault").recipe.mode_hz == hz


def test_the_manuals_example_is_valid(save):
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "sound.md").read_text("utf-8")
    save(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)[0])
    assert len(styles()) == len(builtin_presets()) + 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[a]\ndirection = oak", "line 2"),
        ("format_version = 2", "`format_version` is 2"),
        ('[mine.door]\ndirection = "oak"', '["mine.door"]'),
        ('direction = "oak"', "it is not a style"),
        (f'["{STEEL}"]\ndirection = "oak"', "a built-in style has that id"),
        ('[a]\nname = "A"', "it has no sound"),
        ('[a]\ndirecton = "oak"', "Did you mean `direction`?"),
        ("[a]\ndirection = 3", "`direction` must be text"),
        ("[a]\nmode_hz = 70", "belongs under `recipe`"),
        ('[a]\nbased_on = "steel-collision"', f"Did you mean `{STEEL}`?"),
        ('[a]\nbased_on = "b"\n[b]\nbased_on = "a"', "leads back to this style"),
        ("[a]\nrecipe = { mode_hz = 1 }", "from 25 to 6000"),
        ("[a]\nrecipe = { mode_hz = nan }", "`recipe.mode_hz` cannot be nan"),
        ('[a]\nrecipe = { shape = "plat" }', "Did you mean `plate`?"),
        ('[a]\ndirection = "oak"\ncontrols = { size = "Vast" }', "Tight, Heavy, Massive"),
        ('[a]\ndirection = "oak"\nfinish = { reverb = 0.9 }', "from 0 to 0.35"),
    ],
)
def test_a_bad_file_names_the_cause_and_leaves_the_built_in_styles_working(save, text, cause):
    save(text)
    with pytest.raises(HitpointError) as caught:
        styles()
    assert caught.value.code == "invalid_settings"
    assert "styles.toml" in caught.value.message
    assert cause in f"{caught.value.message} {caught.value.hint}"
    assert design(STEEL).label == "Steel collision"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(save, encoding):
    save(OWN, encoding)
    with pytest.raises(HitpointError, match="not UTF-8"):
        styles()
