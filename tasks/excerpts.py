"""Makes and places only as much of a reel as is to be heard."""

from ..reels.measure.levels import SoundLevel, cue_level, in_group, sound_level
from ..reels.measure.passage import Passage, passage_of
from ..reels.measure.selection import Selection
from ..schema.home import Home
from ..schema.measuring import CueLevel
from ..schema.take import Take
from ..sheets.estimate import sound_cache_bytes, take_bytes
from ..sheets.plan import Plan
from ..sheets.rendered import CueSound, CueSounds
from ..store.room import require_room
from .build import build_takes
from .clip_edits import edit_clips
from .kinds import Outcome, cached
from .pan import pan_sounds
from .place import place_cues
from .render import render_sounds
from .trim import trim_tails


class _Level(Outcome):
    level: SoundLevel


def sound_cues(plan: Plan) -> CueSounds:
    require_room(Home.current().root, 0, takes=take_bytes(plan), cache=sound_cache_bytes(plan))
    if not plan.cues:
        return CueSounds({}, [], plan.failed)
    return finish_sounds(plan, build_takes(plan))


def finish_sounds(plan: Plan, takes: dict[str, Take]) -> CueSounds:
    cue_sounds = pan_sounds(plan, render_sounds(plan, takes))
    return edit_clips(trim_tails(plan, cue_sounds))


def play(selection: Selection) -> Passage:
    cue_sounds = sound_cues(selection.plan)
    return passage_of(selection, cue_sounds, place_cues(selection.plan, cue_sounds))


def sound_levels(cues: list[CueSound]) -> list[SoundLevel]:
    return [found.level for found in _measure_sound(cues)]


def cue_levels(cue_sounds: CueSounds) -> list[CueLevel]:
    cues = cue_sounds.cues
    return list(map(cue_level, cues, map(in_group, cues, sound_levels(cues))))


@cached("Measuring sounds", _Level)
def _measure_sound(cue_sound: CueSound) -> _Level:
    return _Level(level=sound_level(cue_sound))
