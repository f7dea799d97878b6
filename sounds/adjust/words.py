"""The sound words of `configs/moves.toml` and `configs/readings.toml`, which explain each field."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal

from ... import configs
from ...schema.adjust import word_key
from ...schema.base import Request
from ...schema.errors import Faults, did_you_mean
from ...schema.sound_kinds import DEFAULT_KIND, KINDS
from ...schema.text import quoted


class Step(Request):
    control: str = ""
    add: float = 0
    db: float = 0
    times: float = 1
    past_limiter: bool = False
    to: str | dict[str, float] | None = None
    of_tail: float | None = None
    least: float = 0
    note: str | None = None
    when: frozenset[str] = frozenset()
    unless: frozenset[str] = frozenset()


class Misfit(Request):
    why: str
    kinds: frozenset[str] = frozenset(KINDS) - {DEFAULT_KIND}
    when: frozenset[str] = frozenset()
    said: frozenset[str] = frozenset()
    unless: frozenset[str] = frozenset()


class Word(Request):
    name: str
    about: str
    say: list[str]
    opposite: str | None = None
    kind: Literal["tone", "grit", "soft", "level"] | None = None
    steps: list[Step]
    match_ember_from: float | None = None
    passes: dict[str, float] = {}  # noqa: RUF012
    other_passes: dict[str, float] = {}  # noqa: RUF012
    not_for: list[Misfit] = []  # noqa: RUF012
    keeps: dict[str, float] = {}  # noqa: RUF012
    stuck: str | None = None
    advice: str
    other_advice: str | None = None

    @property
    def may_soften(self) -> bool:
        return self.kind in ("tone", "soft")

    def why_not(self, kind: str, said: Sequence[str], conditions: set[str]) -> str | None:
        """Why it does not apply to this kind of sound, as it was said."""
        for misfit in self.not_for:
            as_said = not misfit.said or any(word_key(move) in misfit.said for move in said)
            if kind in misfit.kinds and as_said and misfit.when <= conditions and not misfit.unless & conditions:
                return misfit.why.format(kind=kind)
        return None


class Reading(Request):
    key: str
    label: str
    moves: list[str]


class VagueWord(Request):
    name: str
    say: list[str]
    readings: tuple[Reading, Reading]

    @property
    def about(self) -> str:
        return ", or ".join(reading.label for reading in self.readings).capitalize()


@cache
def vague_words() -> dict[str, VagueWord]:
    return {name: VagueWord(name=name, **entry) for name, entry in configs.load("readings").items()}


def vague_word(move: str) -> VagueWord | None:
    return next((word for word in vague_words().values() if word_key(move) in (word.name, *word.say)), None)


@cache
def sound_words() -> dict[str, Word]:
    return {name: Word(name=name, **entry) for name, entry in configs.load("moves").items()}


def read_moves(moves: Sequence[str], readings: Mapping[str, Reading] | None = None) -> list[Word]:
    """The words that the moves ask for, each once. Unknown and opposite words are refused."""
    faults = Faults()
    table = sound_words()
    asked = dict[str, Word]()
    for index, move in enumerate(moves):
        meant = [word for word in table.values() if word_key(move) in (word.name, *word.say)]
        if vague := vague_word(move):
            meant = [table[name] for name in (readings or {}).get(vague.name, vague.readings[0]).moves]
        if not meant:
            hint = did_you_mean(word_key(move), [*table, *vague_words()])
            faults.add(f"/moves/{index}", f"{quoted(move)} is not a sound word.", hint)
        for word in meant:
            for other in asked.values():
                if other.name == word.opposite or word.name == other.opposite:
                    faults.add("/moves", f"`{other.name}` and `{word.name}` are opposites.", "Keep one of them.")
            asked[word.name] = word
    faults.raise_any()
    return list(asked.values())
