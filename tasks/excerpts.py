"""Makes and places only as much of a reel as is to be heard."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..delivery.arrangement import Arrangement
from ..dsp.audio import gain_to_db
from ..dsp.loudness import sound_loudness
from ..dsp.mix import Mixer
from ..dsp.onset import find_hit
from ..dsp.survey import cropped
from ..dsp.true_peak import true_peak
from ..reels import cells as model
from ..reels.edits import planned_changes
from ..reels.measure.excerpts import Ruler, within_reach
from ..reels.ops import find_cue
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.measuring import CueLevel, Excerpt, Heard, Range
from ..schema.reel_steps import Head
from ..schema.reels import EditPlan
from ..schema.text import quoted
from ..schema.validation import validate
from ..sheets.estimate import sound_cache_bytes, take_bytes
from ..sheets.plan import Plan
from ..sheets.rendered import CueSound, CueSounds
from ..store.reels import records, reels
from ..store.room import require_room
from .build import build_takes
from .kinds import Outcome, cached
from .place import place_cues
from .render import render_sounds
from .resolve import checked_plan, reel_sheet


@dataclass(frozen=True)
class Scope:
    """What was asked for. The plan has only the cues that can sound in it."""

    reel: Head
    plan: Plan
    ids: list[str] | None
    start: int | None
    stop: int | None


@dataclass(frozen=True)
class Passage:
    scope: Scope
    cue_sounds: CueSounds
    """The cues that do sound in it."""
    arrangement: Arrangement
    start: int
    stop: int

    @cached_property
    def track(self) -> Mixer:
        """From the passage's start, and before the gain that fits a whole delivery under its ceiling."""
        return cropped(Mixer([self.arrangement.voice(cue, 0) for cue in self.arrangement.cues]), self.start, self.stop)

    @property
    def heard(self) -> Heard:
        clock = self.arrangement.clock
        reel = self.scope.reel
        span = Range(
            from_seconds=round(self.start / clock.sample_rate, 6),
            to_seconds=round(self.stop / clock.sample_rate, 6),
            from_timecode=clock.timecode(self.start),
            to_timecode=clock.label(clock.frames_in(self.stop)),
        )
        notes = model.shortened([f"{cue.id} is left out: {cue.message}" for cue in self.cue_sounds.failed])
        return Heard(reel=reel.name, version=reel.version, range=span, cue_count=len(self.cue_sounds.cues), notes=notes)


class SoundLevel(Outcome):
    """At a gain of 0 dB; None for silence."""

    hit_lufs: float | None
    peak_dbtp: float | None
    hit_sample: int


def check_excerpt(asked: Excerpt) -> Scope:
    reel = reels.head(asked.reel)
    if asked.plan_id:
        if not (saved := records.of(reel, "plan").get(asked.plan_id)):
            message = f"The reel has no plan {quoted(asked.plan_id)}."
            raise HitpointError("not_found", message, "/plan_id", "A dry run of `apply_ops` makes one.")
        reel = replace(reel, cells=model.changed(reel.cells, planned_changes(reel, validate(EditPlan, saved))))
    return scope_of(reel, asked.cues, *ruler_of(reel).span(asked))


def ruler_of(reel: Head) -> Ruler:
    sheet = reel_sheet(reel)
    if not sheet["cues"]:
        raise HitpointError("invalid_request", "The reel has no cues.", "/reel", "Add one with `apply_ops`.")
    # Nothing is delivered here, so the limits of a delivery's files do not apply.
    output = sheet.get("output", {}) | {"format": "FLAC", "bit_depth": "24"}
    return Ruler(sheet | {"markers": [], "output": output}, caller().settings.default_session_rate)


def scope_of(reel: Head, names: list[str] | None = None, start: int | None = None, stop: int | None = None) -> Scope:
    ruler = ruler_of(reel)
    cues = reel_sheet(reel)["cues"]
    ids = names and [find_cue(cues, name, f"/cues/{index}")["id"] for index, name in enumerate(names)]
    span = start or 0, stop or ruler.end
    plan = checked_plan(ruler.only(ids, *span), caller().settings, reel)
    if off := next((cue for cue in ids or () if cue in plan.disabled and start is stop is None), None):
        message = f"Cue {off} is switched off."
        field = f"/cues/{(ids or []).index(off)}"
        raise HitpointError("invalid_request", message, field, "Set `enabled: true`, or leave it out.")
    return Scope(reel, within_reach(plan, *span), ids and sorted(set(ids)), start, stop)


def sound_cues(plan: Plan) -> CueSounds:
    require_room(Home.current().root, 0, takes=take_bytes(plan), cache=sound_cache_bytes(plan))
    return render_sounds(plan, build_takes(plan)) if plan.cues else CueSounds({}, [], plan.failed)


def play(scope: Scope) -> Passage:
    """An edge that was not asked for is that of the track, or of the cues that were named."""
    cue_sounds = sound_cues(scope.plan)
    arrangement = place_cues(scope.plan, cue_sounds)
    spans = [(cue.at.start, cue.at.stop) for cue in arrangement.cues if scope.ids] or [(0, arrangement.length)]
    start = min(first for first, _ in spans) if scope.start is None else scope.start
    stop = scope.stop or max(start + 1, *(last for _, last in spans))
    start = min(start, stop - 1)
    inside = [cue.at.start < stop and cue.at.stop > start for cue in arrangement.cues]
    heard = [cue for cue, sounds in zip(cue_sounds.cues, inside, strict=True) if sounds]
    return Passage(scope, replace(cue_sounds, cues=heard), arrangement, start, stop)


def sound_levels(cues: list[CueSound]) -> list[SoundLevel]:
    return _measure_sound(cues)


def cue_level(cue_sound: CueSound, level: SoundLevel, gain_db: float | None = None) -> CueLevel:
    gain = cue_sound.cue.cue.gain_db if gain_db is None else gain_db
    hit, peak = (None if db is None else round(db + gain, 2) for db in (level.hit_lufs, level.peak_dbtp))
    return CueLevel(
        id=cue_sound.cue.id, name=cue_sound.cue.name, gain_db=gain, hit_loudness_lufs=hit, true_peak_dbtp=peak
    )


def cue_levels(cue_sounds: CueSounds) -> list[CueLevel]:
    return list(map(cue_level, cue_sounds.cues, sound_levels(cue_sounds.cues)))


@cached("Measuring sounds", SoundLevel)
def _measure_sound(cue_sound: CueSound) -> SoundLevel:
    sound = cue_sound.sound
    rate = cue_sound.order.sample_rate
    audio = sound.store.load(sound.digest)
    hit = sound.sync_sample if cue_sound.order.sync_s is None else find_hit(audio, rate)
    peak = true_peak(audio)
    loudness = sound_loudness(audio, rate, hit)[1]
    return SoundLevel(hit_lufs=loudness, peak_dbtp=gain_to_db(peak) if peak else None, hit_sample=hit)
