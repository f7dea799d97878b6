"""The length and the tuning that a sound asks for. A field wins over the words, and the words over the style."""

from ...dsp.synth.engine import ALL_KINDS
from ...schema.pitch import Key, note_name, read_key, read_pitch
from ...schema.sound import SoundFields
from ...schema.sound_kinds import DEFAULT_KIND, KINDS
from .interpretation import Interpretation


def asked_length_s(sound: SoundFields, meant: Interpretation) -> float:
    if "length_s" in sound.model_fields_set:
        return sound.length_s
    recipe = meant.recipe
    usual_s = sound.length_s if recipe.kind == DEFAULT_KIND else round(recipe.usual_s, 2)
    shortest_s, longest_s = KINDS[recipe.kind].length_s
    return min(max(meant.figures.length_s or usual_s, shortest_s), longest_s)


def asked_key(sound: SoundFields, meant: Interpretation) -> Key | None:
    return read_key(sound.key) if sound.key else meant.figures.key


def asked_root_hz(sound: SoundFields, meant: Interpretation) -> float | None:
    """A key's octave is chosen before the seed moves the recipe, so every seed has the same one."""
    if hz := (read_pitch(sound.pitch) if sound.pitch else meant.figures.pitch_hz):
        return hz
    key = asked_key(sound, meant)
    return key.tonic_near(ALL_KINDS[meant.recipe.kind].root_hz(meant.recipe)) if key else None


def figure_notes(sound: SoundFields, meant: Interpretation) -> list[str]:
    """About what the words ask for and do not get."""
    figures = meant.figures
    kind = meant.recipe.kind
    notes = []
    length_s = asked_length_s(sound, meant)
    if figures.length_s is not None and figures.length_s != length_s:
        shortest_s, longest_s = KINDS[kind].length_s
        is_written = "length_s" in sound.model_fields_set
        why = "`length_s` wins" if is_written else f"a {kind} is {shortest_s:g} to {longest_s:g} s long"
        notes.append(f"The words ask for {figures.length_s:g} s, but {why}, so it is {length_s:g} s.")
    if figures.uncounted:
        instead = "Give seconds, or the cue's `starts` and `ends`."
        notes.append(f"Words cannot count `{figures.uncounted}`, so it is {length_s:g} s long. {instead}")
    if figures.key and figures.key != asked_key(sound, meant):
        notes.append(f"The words ask for {figures.key.name}, but `key` wins, so it is in {sound.key}.")
    if figures.pitch_hz and figures.pitch_hz != asked_root_hz(sound, meant):
        notes.append(f"The words ask for {figures.pitch_hz:.1f} Hz, but `pitch` wins, so it is {sound.pitch}.")
    if (sound.pitch or figures.pitch_hz or figures.key) and not ALL_KINDS[kind].has_pitch(meant.recipe):
        notes.append(f"This {kind} is only noise, so it has no pitch to tune.")
    return notes + _octave_notes(sound, meant)


def _octave_notes(sound: SoundFields, meant: Interpretation) -> list[str]:
    hz = read_pitch(sound.pitch) if sound.pitch else meant.figures.pitch_hz
    recipe = meant.recipe
    if hz and recipe.kind == DEFAULT_KIND and (sub_hz := ALL_KINDS[DEFAULT_KIND].tuned(recipe, hz).sub_hz) != hz:
        return [f"A hit's Sub cannot play {note_name(hz)}, so it plays {note_name(sub_hz)}."]
    if hz and recipe.kind == "riser" and recipe.riser_form == "endless":
        return [f"An endless riser sounds in many octaves at once, so it ends on every octave of {note_name(hz)}."]
    return []
