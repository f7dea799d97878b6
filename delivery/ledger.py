"""Describes an arrangement's clips, written or not, so that two deliveries can be compared."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from ..schema.caller import caller
from ..schema.changes import HeldClip, Ledger
from ..schema.cue_sheet import CueSheet
from .arrangement import Arrangement, Placed, SoundCue
from .tracks import KeptTrack

_ENCODING = 1
"""Raise it when the same sound and settings would be written as other samples."""


def ledger_of(sheet: CueSheet, arrangement: Arrangement, gain_db: float, cue_marks: list[str]) -> Ledger:
    """Its clips have no file yet."""
    coding = _coding(sheet, arrangement)
    return Ledger(
        name=sheet.name,
        created=datetime.now(UTC),
        by_agent=caller().is_agent,
        sample_rate=arrangement.clock.sample_rate,
        gain_db=gain_db,
        coding=coding,
        cue_marks=cue_marks,
        clips=_clips(sheet, arrangement, _digest([coding, gain_db or 0.0])),
        two_pop=_pop_timecode(arrangement),
    )


def kept_tracks(
    ledger: Ledger, cues: Sequence[SoundCue], numbered: Collection[str], stamp: int
) -> dict[str, KeptTrack]:
    """`stamp` is that of the new track."""
    kept = {}
    for cue_id, clip in earlier_selves(ledger, cues, numbered, stamp).items():
        if clip.track:
            hit = clip.hit_reference - stamp
            kept[cue_id] = KeptTrack(clip.track, hit, range(hit + clip.sounding[0], hit + clip.sounding[1]))
    return kept


def _coding(sheet: CueSheet, arrangement: Arrangement) -> dict[str, str]:
    """By the names that the change list gives them."""
    output = sheet.output
    clock = arrangement.clock
    settings = {
        "file format": output.format,
        "bit depth": output.bit_depth,
        "dither": output.dithered,
        "sample rate": clock.sample_rate,
        "frame rate": clock.rate.name if clock.rate else "none",
        "layout": output.channels,
        "split into mono files": output.split_mono,
        "length of the handles in frames": output.handles_frames,
        "kind of stems": sheet.stems,
        "cue point in each file": "wav_cues" in sheet.markers,
        "2-pop in the stems": (sheet.stems == "full_length" and _pop_timecode(arrangement)) or False,
        "version of the encoder": _ENCODING,
    }
    return {name: ("off", "on")[value] if isinstance(value, bool) else str(value) for name, value in settings.items()}


def _pop_timecode(arrangement: Arrangement) -> str | None:
    return arrangement.clock.timecode(arrangement.pop.at.start) if arrangement.pop else None


def _clips(sheet: CueSheet, arrangement: Arrangement, coding: str) -> list[HeldClip]:
    clock = arrangement.clock

    def held(cue: Placed) -> HeldClip:
        at = cue.at
        is_whole = sheet.stems == "full_length"
        start, stop = (0, arrangement.length) if is_whole else (at.clip_start, at.clip_stop)
        return HeldClip(
            id=cue.id,
            name=cue.name,
            track=cue.track,
            file=None,
            reel=None,
            sound=f"{_source(cue)}-{_digest(cue.content)}",
            coding=coding,
            time_reference=clock.stamp + start,
            duration_samples=stop - start,
            hit_offset_samples=cue.hit_sample - start,
            sounding=(at.start - cue.hit_sample, at.stop - cue.hit_sample),
            start_timecode=clock.label(0 if is_whole else at.first_frame),
            hit_timecode=clock.timecode(cue.hit_sample),
        )

    return list(map(held, arrangement.cues))


def earlier_selves(
    ledger: Ledger, cues: Sequence[SoundCue], numbered: Collection[str], stamp: int
) -> dict[str, HeldClip]:
    """The earlier clip of each cue that had one, by the cue's id.

    The `numbered` cues have no id of their own, so theirs shift when a cue is added or removed above them.
    """
    by_id = {clip.id: clip for clip in ledger.clips}
    loose = [cue for cue in cues if cue.id in numbered]
    selves = {cue.id: by_id.pop(cue.id) for cue in cues if cue.id not in numbered and cue.id in by_id}
    if [(cue.id, _likeness(cue)) for cue in loose] != [(clip.id, _held_likeness(clip)) for clip in by_id.values()]:
        alike: dict[tuple[str, str], list[HeldClip]] = defaultdict(list)
        for clip in by_id.values():
            alike[_held_likeness(clip)].append(clip)
        for only_in_place in (True, False):
            for cue in (cue for cue in loose if cue.id not in selves):
                clips = alike[_likeness(cue)]
                fits = (clip for clip in clips if not only_in_place or clip.hit_reference == stamp + cue.target)
                if clip := next(fits, None):
                    clips.remove(clip)
                    selves[cue.id] = by_id.pop(clip.id)
    return selves | {cue.id: by_id[cue.id] for cue in loose if cue.id not in selves and cue.id in by_id}


def has_same_source(clip: HeldClip, other: HeldClip) -> bool:
    return _held_likeness(clip)[1] == _held_likeness(other)[1]


def _likeness(cue: SoundCue) -> tuple[str, str]:
    return cue.name, _source(cue)


def _held_likeness(clip: HeldClip) -> tuple[str, str]:
    return clip.name, (clip.sound or "").partition("-")[0]


def _source(cue: SoundCue) -> str:
    return cue.sound.digest[:12]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]
