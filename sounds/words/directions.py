"""Reads a sound's direction, style, controls and `avoid` into one recipe and finish.

The words choose a source to start from. The other thing in a collision is blended in, and then come the actions,
sizes, qualities and places, the controls, and last whatever is not wanted.
"""

from difflib import get_close_matches

from ...dsp.synth.engine import ALL_KINDS
from ...schema.direction import Reading, Understood
from ...schema.pitch import note_name
from ...schema.sound import SoundFields
from ...schema.sound_kinds import DEFAULT_KIND, KINDS
from ..styles import Preset, preset_for
from .asked import asked_length_s, asked_root_hz, figure_notes
from .effects import Effect
from .figures import figures_in
from .interpretation import Interpretation
from .kind_words import entries_for, kind_asked
from .lexicon import Choice, lexicon
from .other_kinds import idle_words, start_as
from .phrases import Term, phrases_in, unwanted_in
from .things import Thing, source_of, start_from, things_in

_ORDER = ("material", "object", "action", "size", "quality", "part", "place")
_DRY_FINISH = {"space": "Studio", "reverb": 0.03, "tail_s": 0.4}
_FULL_WHOOSH = Effect(at_least={"whoosh_span": 1, "whoosh_tail_s": 0.2, "whoosh_db": -8})
"""An everyday thing has next to no whoosh, but whoever chooses a length for one wants to hear it."""
_LESS_REVERB = 0.05
_DRY_UNDER_S = 1.3
_MOST_SIZE = 4.0
_MOST_SUGGESTIONS = 5


def read_direction(sound: SoundFields) -> Reading:
    meant = interpret(sound)
    recipe = meant.recipe
    kind = ALL_KINDS[recipe.kind]
    root_hz = asked_root_hz(sound, meant) if kind.has_pitch(recipe) else None
    asks_for_more = any(term.entry.role == "not_a_hit" and term.strength > 0 for term, _ in meant.terms)
    understood = [Understood(words=term.words, role=term.entry.role, effect=did) for term, did in meant.terms]
    return Reading(
        family=meant.family,
        label=meant.label,
        layers=kind.describe(kind.tuned(recipe, root_hz) if root_hz else recipe, whoosh=sound.whoosh_s > 0),
        one_strike=KINDS[recipe.kind].sync == "attack" and not asks_for_more,
        understood=meant.figures.understood + understood,
        unknown_words=meant.unknown,
        notes=list(dict.fromkeys(meant.notes)) + figure_notes(sound, meant) + _suggestions(meant.unknown),
        finish=meant.finish,
        kind=recipe.kind,
        length_s=asked_length_s(sound, meant),
        pitch=note_name(root_hz) if root_hz else None,
        pitch_hz=round(root_hz, 2) if root_hz else None,
    )


def kind_of(sound: SoundFields) -> str:
    if sound.kind:
        return sound.kind
    preset = preset_for(sound.style) if sound.style else None
    style_kind = preset and (preset.recipe.kind if preset.recipe else kind_asked(preset.style.direction, None))
    return kind_asked(sound.direction or "", style_kind)


def interpret(sound: SoundFields) -> Interpretation:
    kind = kind_of(sound)
    preset = preset_for(sound.style) if sound.style else None
    figures = figures_in(sound.direction or "", is_tonal=kind != DEFAULT_KIND)
    said = phrases_in(figures.rest, entries_for(kind))
    avoided = unwanted_in(sound.avoid or "", entries_for(kind))
    terms = said.terms + avoided.terms
    replaces = _replaces(preset, kind, terms)
    if preset and not preset.recipe and not replaces:
        terms = phrases_in(preset.style.direction, entries_for(kind)).terms + terms
    unwanted = [term for term in terms if term.strength < 0]
    wanted = [term for term in terms if term.strength > 0]
    controls = sound.controls.model_dump(exclude_none=True)
    things = things_in(wanted)

    if preset and preset.recipe and not replaces:
        source = None
        baked = preset.baked
        meant = Interpretation(preset.recipe, preset.style.name, preset.style.family)
        controls = preset.style.controls | controls
    else:
        if preset:
            controls = {k: v for k, v in preset.style.controls.items() if k != "material" or not replaces} | controls
        source = source_of(things, wanted, controls)
        baked = {}
        meant = start_from(source, things, wanted)
        if kind != DEFAULT_KIND:
            meant, is_its_hit = start_as(kind, wanted, meant if _names_a_sound(wanted) else None)
            source = source if is_its_hit else None
    if source is None and kind != DEFAULT_KIND:
        for thing in things:
            meant.recipe = lexicon().sources[thing.source].blend.on(meant.recipe)
        things = []
    did = _apply_wanted(meant, source, things, wanted)
    if kind == DEFAULT_KIND and sound.whoosh_s not in (0, SoundFields.model_fields["whoosh_s"].default):
        meant.recipe = _FULL_WHOOSH.on(meant.recipe)
    _apply_controls(meant, source, controls, baked)
    for term in _distinct(unwanted):
        _keep_out(meant, term)

    _settle_finish(meant, preset, from_words=source is not None and kind == DEFAULT_KIND)
    meant.figures = figures
    _add_notes(meant, sound, preset if replaces else None, said.terms)
    did |= idle_words(meant, wanted if source is None else [term for term in wanted if not term.entry.source])
    meant.terms = [(term, did.get(term) or _effect_of(term)) for term in terms]
    meant.unknown = list(dict.fromkeys(said.unknown + avoided.unknown))
    return meant


def _names_a_sound(terms: list[Term]) -> bool:
    return any(term.strength > 0 and term.entry.source and term.entry.role != "quality" for term in terms)


def _replaces(preset: Preset | None, kind: str, terms: list[Term]) -> bool:
    """Whether the words or the kind leave nothing of the style's recipe."""
    if preset and preset.recipe and preset.recipe.kind != kind:
        return True
    if kind == DEFAULT_KIND:
        return _names_a_sound(terms)
    return any(term.strength > 0 and term.entry.style not in (None, preset and preset.style.id) for term in terms)


def _suggestions(unknown: list[str]) -> list[str]:
    """A near spelling is offered and never used, because many real words are one letter from a known one."""
    known = [words[0] for words in lexicon().entries if len(words) == 1]
    return [
        f"`{word}` is not known. Did you mean `{near}`?"
        for word in unknown[:_MOST_SUGGESTIONS]
        for near in get_close_matches(word, known, n=1, cutoff=0.85)
    ]


def _apply_wanted(meant: Interpretation, source: str | None, things: list[Thing], terms: list[Term]) -> dict[Term, str]:
    """Returns what the terms did, where that is not simply what they mean."""
    sources = lexicon().sources
    blended = {source}
    did = {term: f"describes the {things[0].head.words}" for term in terms if things and term.entry.role == "object"}
    for term in things[0].terms if things else ():
        # An object's exact numbers are for its usual material.
        usual = term.entry.source == source
        meant.recipe = (term.entry if usual else term.entry.model_copy(update={"set": {}})).on(meant.recipe)
        did[term] = term.entry.means if usual else f"its size and build, in {sources[things[0].source].label.lower()}"
    for number, thing in enumerate(things[1:]):
        if number < 2:
            meant.recipe = sources[thing.source].blend.on(meant.recipe, 1 if thing.source not in blended else 0.5)
            blended.add(thing.source)
        heard = f"{sources[thing.source].label.lower()} in the contact" if number < 2 else "left out: too many things"
        did |= dict.fromkeys(thing.terms, heard)

    # A size that stands before the other thing counts for half: "a pebble on a huge floor".
    others = {thing.head.group for thing in things[1:]} - {thing.head.group for thing in things[:1]}
    size = 0.0
    for term in sorted(_distinct([t for t in terms if t.entry.role in _ORDER[2:]]), key=_place_in_order):
        entry = term.entry
        strength = term.strength
        if entry.role == "size":
            strength *= 0.5 if term.group in others else 1
            strength *= max(0, 1 - abs(size) / _MOST_SIZE) if size * entry.size > 0 else 1
            size += entry.size * strength
        if entry.source and entry.source not in blended and sources[entry.source].designed:
            meant.recipe = sources[entry.source].blend.on(meant.recipe, strength)
            blended.add(entry.source)
        meant.recipe = entry.on(meant.recipe, strength)
        meant.finish |= entry.finish
    return did


def _place_in_order(term: Term) -> int:
    return _ORDER.index(term.entry.role)


def _distinct(terms: list[Term]) -> list[Term]:
    """Saying a thing twice does not double it."""
    return list({term.entry.say: term for term in terms}.values())


def _apply_controls(meant: Interpretation, source: str | None, controls: dict[str, str], baked: dict[str, str]) -> None:
    for menu, value in controls.items():
        choices: dict[str, Choice] = lexicon().controls[menu]
        if value == baked.get(menu) or (source and choices[value].source == source):
            continue
        if menu in baked and menu != "material":
            meant.recipe = choices[baked[menu]].on(meant.recipe, -1)
        meant.recipe = choices[value].on(meant.recipe)


def _keep_out(meant: Interpretation, term: Term) -> None:
    entry = term.entry
    without: Effect | None = entry.without or (lexicon().sources[entry.source].without if entry.source else None)
    if without is None:
        meant.recipe = entry.on(meant.recipe, 0.7 * term.strength)
    elif term.strength <= -1:
        meant.recipe = without.on(meant.recipe)
    else:
        meant.recipe = without.model_copy(update={"at_most": {}, "set": {}}).on(meant.recipe, 0.5)
    if term.strength <= -1:
        meant.finish |= entry.finish_without
    elif "reverb" in entry.finish:
        meant.finish["reverb"] = _LESS_REVERB
    if entry.layer:
        how = "Set `whoosh_s` to 0" if entry.layer == "whoosh" else f"Set `{entry.layer}_level` to 0 in the finish"
        meant.notes.append(f"Words turn the {entry.layer} layer down but do not remove it. {how} for that.")


def _effect_of(term: Term) -> str:
    if term.strength < 0:
        return f"{'kept out' if term.strength <= -1 else 'less of'}: {term.entry.means}"
    return term.entry.means + {0.5: ", a little", 1.5: ", strongly"}.get(term.strength, "")


def _settle_finish(meant: Interpretation, preset: Preset | None, *, from_words: bool) -> None:
    """The words' finish, over the style's. A short sound that words chose is left dry unless they name a place."""
    recipe = meant.recipe
    longest_s = max(recipe.decay_s, recipe.ring_s * (recipe.ring > 0.05), recipe.sub_s * (recipe.sub_db > -15))
    dry = _DRY_FINISH if from_words and longest_s < _DRY_UNDER_S and "space" not in meant.finish else {}
    meant.finish = dry | (preset.finish if preset else {}) | meant.finish


def _add_notes(meant: Interpretation, sound: SoundFields, replaced: Preset | None, terms: list[Term]) -> None:
    if replaced:
        meant.notes.append(f"The direction names a sound, so it replaces `{replaced.style.id}`; its controls stay.")
    if sound.direction and not terms and not meant.figures.understood:
        meant.notes.append(f"No word of the direction is known, so this is the plain {meant.label.lower()}.")
    for term in terms:
        if term.entry.role == "not_a_hit" and term.strength > 0:
            made = "one strike" if meant.recipe.kind == DEFAULT_KIND else f"one {meant.recipe.kind}"
            meant.notes.append(f"`{term.words}` asks for {term.entry.means}, but a take is {made}.")
