"""The group of each cue: the one that the sheet names, or else the one that its sound belongs in."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..schema.cue_sheet import Cue, CueSheet
from ..schema.delivery import Notice
from ..schema.errors import Faults, did_you_mean
from ..schema.groups import DEFAULT_GROUP, USUAL_GROUPS, Group, group_key
from ..schema.landing import is_suck_in
from ..schema.own_file import OwnFile
from ..schema.sound_kinds import DEFAULT_KIND
from ..schema.take import Take
from ..schema.text import one_line, quoted
from ..sounds.samples.categories import category_by_name, kind_by_name
from ..sounds.words.directions import interpret
from .parts import Part

_BY_KIND = {
    DEFAULT_KIND: DEFAULT_GROUP,
    "whoosh": "Whooshes",
    "riser": "Risers",
    "reverse": "Reverses",
    "braam": "Braams",
    "drone": "Drones",
    "downer": "Downers",
    "tick": "Ticks",
}
_BY_CATEGORY = {
    "whoosh": "Whooshes",
    "riser": "Risers",
    "sub": "Subs",
    "crack": DEFAULT_GROUP,
    "body": DEFAULT_GROUP,
    "full": DEFAULT_GROUP,
    "debris": "Debris",
    "other": "Effects",
}
_SUB_FAMILY = "sub-minimal"


@dataclass(frozen=True)
class CueGroup:
    name: str = DEFAULT_GROUP
    gain_db: float = 0


class Groups:
    """For the cues of one sheet."""

    def __init__(self, sheet: CueSheet, cues: Sequence[Cue]) -> None:
        """`cues` have their defaults filled in."""
        self._settings = {group_key(name): group for name, group in sheet.groups.items()}
        self._named = {group_key(cue.group) for cue in cues if cue.group}
        # The spelling must not depend on the cues' order, which a conform changes.
        spellings = [*USUAL_GROUPS, *sheet.groups, *sorted(cue.group for cue in cues if cue.group)]
        self._spelling = {group_key(name): one_line(name) for name in reversed(spellings)}

    def of(self, cue: Cue, parts: Sequence[Part]) -> CueGroup:
        key = group_key(cue.group or default_group(cue, parts[0]))
        return CueGroup(self._spelling[key], self._settings.get(key, Group()).gain_db)

    def notices(self, used: Sequence[CueGroup]) -> list[Notice]:
        """About the entries of `groups` that no cue is in."""
        names = sorted({group.name for group in used})
        known = self._named | set(map(group_key, names))
        unused = [self._spelling[key] for key in self._settings if key not in known]
        texts = [f"No cue is in the group {quoted(name)}. {did_you_mean(name, names)}" for name in unused]
        return [Notice(code="unused_group", text=text.strip()) for text in texts]


def default_group(cue: Cue, first: Part) -> str:
    """It follows from what the cue's first source is, and never from its place, its length or its audio."""
    source = first.kept or first.source
    if is_suck_in(cue) or (first.cue.edit and first.cue.edit.reverse):
        return _BY_KIND["reverse"]
    if isinstance(source, OwnFile):
        category = source.category or category_by_name(source.path.stem)
        kind = kind_by_name(source.path.stem, category)
        return _BY_KIND[kind] if kind else _BY_CATEGORY[category]
    if isinstance(source, Take):
        kind, family = source.kind, source.family
    else:
        meant = interpret(source.sound)
        kind, family = meant.recipe.kind, meant.family
    return _BY_CATEGORY["sub"] if (kind, family) == (DEFAULT_KIND, _SUB_FAMILY) else _BY_KIND[kind]


def gains_by_key(sheet: CueSheet) -> dict[str, float]:
    """Of the groups that have a gain."""
    return {group_key(name): group.gain_db for name, group in sheet.groups.items() if group.gain_db}


def check_group_names(sheet: CueSheet, faults: Faults) -> None:
    named = [("/defaults/group", sheet.defaults.group), *(("/groups", name) for name in sheet.groups)]
    named += [(f"/cues/{index}/group", cue.group) for index, cue in enumerate(sheet.cues)]
    for where, name in named:
        if name is not None and not group_key(name):
            faults.add(where, "The group's name has no character that can be shown.", "Give a name like Doors.")
    first: dict[str, str] = {}
    for name in sheet.groups:
        if (twin := first.setdefault(group_key(name), name)) != name:
            faults.add("/groups", f"{quoted(twin)} and {quoted(name)} are one group.", "Keep one of them.")
