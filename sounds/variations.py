"""From a request's `variation`, `flavour` and `prompt` to how Cinder and Flare differ from their reference."""

from dataclasses import dataclass, replace
from math import log2
from typing import Any

from ..dsp.reconstruct.steer import Steer
from ..dsp.synth.recipe import Recipe
from ..schema.delivery import Notice
from ..schema.reconstruct import Flavour, Reconstruct
from ..schema.sound import SoundFields, Variation
from .words.directions import interpret
from .words.lexicon import lexicon
from .words.phrases import Term, phrases_in

NAMES: dict[Variation, str] = {"A": "Cinder", "B": "Flare"}
_AT_FULL_VARIATION: dict[Variation, Steer] = {
    "A": Steer(pitch_octaves=-0.5, stretch_octaves=0.6, tilt_db=-1.3, rough_db=3, scatter=1),
    "B": Steer(pitch_octaves=0.55, stretch_octaves=-0.3, tilt_db=1.4, crack_db=4, ring_db=2, scatter=1),
}
_FLAVOURS: dict[Flavour, Steer] = {
    "balanced": Steer(),
    "weight": Steer(low_db=7, pitch_octaves=-0.15, stretch_octaves=0.15),
    "bright": Steer(tilt_db=1.6, crack_db=3, pitch_octaves=0.1, air_db=2),
    "metal": Steer(ring_db=4, stretch_octaves=0.2),
    "air": Steer(air_db=8, debris_db=4, low_db=-3, side_db=3),
    "dark": Steer(tilt_db=-1.8, air_db=-6, crack_db=-2, pitch_octaves=-0.1),
}
_FLAVOUR_GUESTS = {"metal": "ringing steel"}
_NEUTRAL = Recipe()


@dataclass(frozen=True)
class Character:
    """What the flavour and the prompt ask of both variations."""

    steer: Steer
    guests: tuple[Recipe, ...]
    """The things that they name, for the synthesiser to strike along with the variation."""
    finish: dict[str, Any]
    notices: list[Notice]

    def steer_for(self, letter: Variation, variation: float) -> Steer:
        """Pitch moves late: even a little of it makes a ringing thing another thing."""
        moved = _AT_FULL_VARIATION[letter] * variation
        return replace(moved, pitch_octaves=moved.pitch_octaves * variation) + self.steer


def read_character(request: Reconstruct) -> Character:
    said = phrases_in(request.prompt or "")
    recipe = _NEUTRAL
    finish = {}
    idle = []
    things = [term for term in said.terms if term.strength > 0 and term.entry.source]
    for term in {term.entry.say: term for term in said.terms if term not in things}.values():
        asked = term.entry.finish if term.strength > 0 else term.entry.finish_without
        recipe = _with_term(recipe, term)
        finish = finish | asked
        if not asked and _with_term(_NEUTRAL, term).drive == _NEUTRAL.drive and not _steers(term) and not things:
            idle.append(term.words)
    if recipe.drive > _NEUTRAL.drive:
        finish["drive"] = round(min(recipe.drive - _NEUTRAL.drive, 0.6), 2)
    directions = filter(None, [_FLAVOUR_GUESTS.get(request.flavour), request.prompt if things else None])
    texts = {"unknown_words": ("Not understood, so ignored", said.unknown), "idle_words": ("No effect here", idle)}
    return Character(
        _FLAVOURS[request.flavour] + _as_steer(recipe),
        tuple(interpret(SoundFields.model_validate({"direction": words})).recipe for words in directions),
        finish,
        [Notice(code=code, text=f"{why}: {', '.join(words)}.") for code, (why, words) in texts.items() if words],
    )


def _steers(term: Term) -> bool:
    return _as_steer(_with_term(_NEUTRAL, term)) != Steer()


def _with_term(recipe: Recipe, term: Term) -> Recipe:
    entry = term.entry
    without = entry.without or (lexicon().sources[entry.source].without if entry.source else None)
    return without.on(recipe, -term.strength) if term.strength < 0 and without else entry.on(recipe, term.strength)


def _as_steer(recipe: Recipe) -> Steer:
    """What words did to the plain recipe, as a change that any sound can take."""

    def more(name: str, factor: float, most: float) -> float:
        new, old = getattr(recipe, name), getattr(_NEUTRAL, name)
        return max(-most, min(most, factor * (log2(new / old) if name.endswith(("_hz", "_s")) else new - old)))

    return Steer(
        pitch_octaves=more("mode_hz", 0.7, 1),
        stretch_octaves=more("decay_s", 1, 1.5),
        tilt_db=more("body_fall_db", -1, 3) + more("top_hz", 0.6, 2),
        low_db=more("sub_db", 1, 12) + more("thud", 10, 3),
        air_db=more("top_hz", 4, 12),
        ring_db=more("ring", 25, 9),
        crack_db=more("crack_db", 1, 12) + more("burst_db", 0.4, 4),
        debris_db=more("debris_db", 0.6, 15),
        side_db=more("width", 15, 12),
        rough_db=max(0, more("rough", 10, 6)),
    )
