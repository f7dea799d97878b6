"""Ranks the library's samples for a direction, and picks one for each layer of A and of B."""

import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ... import configs
from ...schema.errors import HitpointError
from ...schema.samples import Candidate, Category, Picked
from ...schema.sound import Layer, SoundFields
from ...schema.sound_kinds import KINDS, main_layer
from ..styles import preset_for
from . import search
from .of_a_kind import fitting, how_to_add
from .words import spellings, words_of

Picks = dict[Layer, Picked]
RECENT_BUILDS = 5
_CATEGORIES: dict[Layer, tuple[Category, ...]] = {
    "sub": ("sub",),
    "crack": ("crack",),
    "body": ("body", "full"),
    "debris": ("debris",),
}
_NEGATED = re.compile(r"\b(?:no|not|non|without|never)\b[\s-]+(?:(?:a|an|any|the|too)\s+)?(\w+)", re.IGNORECASE)
_HEAVY_LOW_SHARE = 0.5
_LONG_TAIL_S = 4.0
_MOST_WORDS = 40


@dataclass(frozen=True)
class Wishes:
    words: list[str]
    menus: list[str]
    avoided: list[str]

    @classmethod
    def of(cls, sound: SoundFields) -> "Wishes":
        style = preset_for(sound.style).style if sound.style else None
        text = sound.direction or (style.direction if style else "")
        menus = (style.controls if style else {}) | sound.controls.model_dump(exclude_none=True)
        menus.pop("attack", None)
        avoided = " ".join([sound.avoid or "", *_NEGATED.findall(text)])
        return cls(*(_telling(part) for part in (_NEGATED.sub(" ", text), " ".join(menus.values()), avoided)))

    def say(self, wish: str) -> bool:
        return any(spelling in _words()[wish] for word in self.words for spelling in spellings(word))

    def avoided_samples(self) -> set[int]:
        return set().union(*(search.matching(spellings(word)) for word in self.avoided))

    @property
    def finish(self) -> dict[str, Any]:
        """Samples play as they are, in a light room."""
        dry = self.say("dry") or not set(self.avoided).isdisjoint(_words()["reverb"])
        return {"punch": 0.0} | (
            {"reverb": 0.0} if dry else {"reverb": 0.22, "tail_s": 2.8} if self.say("reverb") else {}
        )


def pick_pair(sound: SoundFields, seed: int) -> tuple[Picks, Picks]:
    wishes = Wishes.of(sound)
    rng = random.Random(seed)
    avoided = wishes.avoided_samples()
    usable = search.candidates()
    pool = [candidate for candidate in usable if candidate.key not in avoided]
    score = _scorer(wishes, sound.length_s, search.recently_built(seed, RECENT_BUILDS))
    a: Picks = {}
    b: Picks = {}
    for layer in KINDS["hit"].layers:
        if layer != "whoosh" or sound.whoosh_s:
            for categories in [_CATEGORIES[layer]] if layer != "whoosh" else _lead_ins(wishes):
                found = [candidate for candidate in pool if candidate.category in categories]
                rng.shuffle(found)
                found.sort(key=score, reverse=True)
                picks = filter(None, (search.if_available(pick.key) for pick in _drawn(found, sound.spread, rng)))
                if first := next(picks, None):
                    a[layer] = first
                    b[layer] = next(picks, first)
                    break
    if not a.keys() - {"whoosh"}:
        why = "Every sample that could make a hit is avoided or offline." if usable else "There are no samples to use."
        hint = "The user adds a folder of samples with `hitpoint samples add FOLDER`; its drive must be connected."
        raise HitpointError("invalid_request", why, "/avoid" if avoided else "/source", hint)
    return _after_full_hit_rule(a, wishes), _after_full_hit_rule(b, wishes)


def pick_pair_of_kind(sound: SoundFields, kind: str, length_s: float, seed: int) -> tuple[Picks, Picks]:
    """One sample for A and one for B. Of those that the words like best, the nearer in length come first."""
    wishes = Wishes.of(sound)
    rng = random.Random(seed)
    avoided = wishes.avoided_samples()
    score = _scorer(wishes, length_s, search.recently_built(seed, RECENT_BUILDS))
    for group in fitting(kind):
        found = [candidate for candidate in group if candidate.key not in avoided]
        rng.shuffle(found)
        found.sort(key=lambda one: score(one) - abs(_lean(one.length_s / length_s)), reverse=True)
        picks = filter(None, (search.if_available(pick.key) for pick in _drawn(found, sound.spread, rng)))
        if first := next(picks, None):
            return {main_layer(kind): first}, {main_layer(kind): next(picks, first)}
    why = f"Every sample that could make a {kind} is avoided or offline."
    raise HitpointError("invalid_request", why, "/avoid" if avoided else "/source", how_to_add(kind))


def is_full_hit(body: Picked) -> bool:
    measures = body.measures
    return body.category == "full" or measures.low_share >= _HEAVY_LOW_SHARE or measures.tail_s >= _LONG_TAIL_S


def _after_full_hit_rule(picks: Picks, wishes: Wishes) -> Picks:
    if "body" not in picks or not is_full_hit(picks["body"]):
        return picks
    return {layer: pick for layer, pick in picks.items() if layer in ("whoosh", "body") or wishes.say(layer)}


def _lead_ins(wishes: Wishes) -> list[tuple[Category, ...]]:
    return [("riser",), ("whoosh",)] if wishes.say("riser") else [("whoosh",), ("riser",)]


def _drawn(ranked: list[Candidate], spread: str, rng: random.Random) -> Iterator[Candidate]:
    """The top of the order, drawn by lot with better odds the higher up; then the rest, in case those are offline."""
    depth = {"Subtle": 3, "Different": max(5, math.ceil(0.3 * len(ranked))), "Wild": len(ranked)}[spread]
    top = ranked[:depth]
    while top:
        yield top.pop(int(len(top) * rng.random() ** (1 if spread == "Wild" else 2)))
    yield from ranked[depth:]


def _scorer(wishes: Wishes, length_s: float, recent: set[int]) -> Callable[[Candidate], float]:
    points: dict[int, float] = dict.fromkeys(recent, -1)
    for worth, words in ((2, wishes.words), (1, wishes.menus)):
        for word in words:
            for key in search.matching(spellings(word)):
                points[key] = points.get(key, 0) + worth
    tone = wishes.say("bright") - wishes.say("dark")
    tail = wishes.say("long") - wishes.say("short")
    deep = wishes.say("deep")
    full = wishes.say("full")

    def score(sample: Candidate) -> float:
        """Each lean is worth less than one matching word."""
        total = points.get(sample.key, 0) + sample.favorite + deep * 1.5 * sample.low_share
        total += tone * _lean(sample.brightness_hz / 1300) + tail * _lean(sample.tail_s / 0.8)
        if sample.category in _CATEGORIES["body"]:
            total += 1.5 * (full and sample.category == "full") - abs(_lean(sample.tail_s / length_s)) / 2
        return round(total, 1)

    return score


def _lean(ratio: float) -> float:
    return 0.9 * (ratio - 1) / (ratio + 1)


def _telling(text: str) -> list[str]:
    return [word for word in dict.fromkeys(words_of(text)) if word not in _words()["filler"]][:_MOST_WORDS]


def _words() -> dict[str, list[str]]:
    return configs.load("build_words")
