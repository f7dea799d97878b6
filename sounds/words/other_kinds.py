"""How a direction starts a sound that is no hit, and which of its words cannot change that sound."""

from dataclasses import fields, replace

from ...dsp.synth.engine import ALL_KINDS
from ...dsp.synth.recipe import Recipe
from ...dsp.synth.recipes.hit import HitNumbers
from ...schema.sound_kinds import KINDS
from ..styles import builtin_presets
from .interpretation import Interpretation
from .kind_words import kind_words
from .lexicon import lexicon
from .phrases import Term

_NEUTRAL = Recipe()


def start_as(kind: str, terms: list[Term], hit: Interpretation | None) -> tuple[Interpretation, bool]:
    """`hit` is that of the thing that the words name, if they do. The flag says whether its numbers were taken."""
    words = kind_words()[kind]
    named = [term.entry.style for term in terms if term.entry.style]
    preset = builtin_presets()[named[-1] if named else words.style]
    recipe = preset.recipe or Recipe(kind=kind)
    if named or not (hit and words.with_a_thing):
        return Interpretation(recipe, preset.style.name if named else words.label, kind, dict(preset.finish)), False
    recipe = replace(recipe, **{field.name: getattr(hit.recipe, field.name) for field in fields(HitNumbers)})
    label = f"{words.label} {hit.label.lower()}"
    return Interpretation(words.with_a_thing.on(recipe), label, kind, dict(preset.finish)), True


def idle_words(meant: Interpretation, terms: list[Term]) -> dict[Term, str]:
    """What each of them did. They are also noted."""
    kind = meant.recipe.kind
    reads = ALL_KINDS[kind].reads
    if reads is None:
        return {}
    others = [term for term in terms if _is_another_sound(term, kind)]
    for term in others:
        meant.notes.append(f"`{term.words}` is left out, because this is a {kind}. Give it a cue or `layers`.")
    idle = [term for term in terms if term not in others and _is_idle(term, reads | {"usual_s"}, kind)]
    for term in idle:
        meant.notes.append(f"`{term.words}` does not apply: it asks for {term.entry.means}, which a {kind} lacks.")
    return dict.fromkeys(idle + others, f"nothing: it does not apply to a {kind}")


def _is_another_sound(term: Term, kind: str) -> bool:
    """A strike beside a sound that has none, or the name of another kind."""
    if kind_words()[kind].with_a_thing or term.entry in kind_words()[kind].entries.values():
        return False
    names_a_kind = any(term.entry.say == words.say for words in kind_words().values())
    return names_a_kind or (term.entry.role == "action" and KINDS[kind].sync != "attack")


def _is_idle(term: Term, reads: frozenset[str], kind: str) -> bool:
    entry = term.entry
    if entry.finish or entry.role == "not_a_hit" or entry in kind_words()[kind].entries.values():
        return False
    changed = lexicon().sources[entry.source].blend.on(_NEUTRAL) if entry.source else _NEUTRAL
    changed = changed if entry.role in ("material", "object") else entry.on(changed)
    asks_nothing = changed == _NEUTRAL and entry.role != "kind"
    return not asks_nothing and all(getattr(changed, name) == getattr(_NEUTRAL, name) for name in reads)
