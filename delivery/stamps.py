"""What each audio file of a delivery says of itself: its place, its reel and its cue points."""

import base64
import hashlib
import json
import re
from datetime import datetime
from itertools import count

from ..schema.text import ascii_only
from .arrangement import Arrangement, Placed
from .bwf import Stamp
from .two_pop import TWO_POP, TwoPop

UNDATED = datetime(1858, 11, 17)
"""Day 0 of the Modified Julian Date, which stands for no date in a Broadcast Wave file."""


class Stamps:
    def __init__(self, arrangement: Arrangement, gain_db: float, *, cue_points: bool) -> None:
        self._arrangement = arrangement
        self._gain_db = gain_db
        self._cue_points = cue_points
        self._reels: set[str] = set()

    def of_clips(self, *, full_length: bool) -> dict[str, Stamp]:
        """By cue id. A clip's stamp depends on the clip alone: not on the day, the sheet's name or the cues' order.

        Every cue gets one, so that a delivery of some of the clips gives them the reels that a whole one does.
        """
        cues = sorted(self._arrangement.cues, key=lambda cue: cue.id)
        return {cue.id: self._of_clip(cue, 0 if full_length else cue.at.clip_start) for cue in cues}

    def of_mix(self, reel_prefix: str, note: str, cues: list[Placed]) -> Stamp:
        """For a file that is as long as the track."""
        arrangement = self._arrangement
        clock = arrangement.clock
        points = [(cue.hit_sample, cue.label) for cue in cues] if self._cue_points else []
        reel = self._reel(reel_prefix, json.dumps([clock.stamp, arrangement.content]))
        return Stamp(clock.stamp, clock.rate, arrangement.label, note, reel, points)

    def of_pop(self, pop: TwoPop) -> Stamp:
        clock = self._arrangement.clock
        time_reference = clock.stamp + pop.at.clip_start
        reel = self._reel("POP", repr((pop.voice.name, time_reference, pop.at.start - pop.at.clip_start)))
        return Stamp(time_reference, clock.rate, note=TWO_POP, reel=reel, made=UNDATED)

    def _of_clip(self, cue: Placed, start: int) -> Stamp:
        clock = self._arrangement.clock
        time_reference = clock.stamp + start
        hit = cue.hit_sample - start
        voice = self._arrangement.mixer([cue], self._gain_db).describe(cue.at.start, cue.at.stop)
        reel = self._reel(cue.id, repr((voice, cue.at.start - start, time_reference, hit)))
        points = [(hit, cue.label)] if self._cue_points else []
        return Stamp(time_reference, clock.rate, note=cue.label, reel=reel, cues=points, made=UNDATED)

    def _reel(self, name: str, content: str) -> str:
        """Eight ASCII characters that no other file has: the end of `name`, then a hash of it and of `content`.

        An NLE relinks by reel and timecode, so a clip that moved or changed must not keep its old reel.
        """
        prefix = re.sub(r"[^A-Z0-9]", "", ascii_only(name).upper())[-4:] or "HP"
        hashes = (hashlib.sha256(ascii((attempt, name, content)).encode()).digest() for attempt in count())
        reels = (f"{prefix}{base64.b32hexencode(digest).decode()}"[:8] for digest in hashes)
        reel = next(reel for reel in reels if reel not in self._reels)
        self._reels.add(reel)
        return reel
