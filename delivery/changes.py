"""Compares a delivery with an earlier one, cue by cue. A clip is `unchanged` only if that is certain."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ..schema.changes import Changes, EarlierDelivery, HeldClip, Ledger
from ..schema.cue_sheet import CueSheet
from ..schema.delivery import Notice
from ..schema.text import listed
from .arrangement import Arrangement
from .audio import DeliveredAudio
from .ledger import earlier_selves, has_same_source
from .session import Session

Status = Literal["added", "moved", "changed", "removed", "unchanged", "skipped"]


@dataclass(frozen=True)
class CueChange:
    status: Status
    old: HeldClip | None
    new: HeldClip | None
    why: str = ""
    """Empty if its only reason is the one that every clip has."""

    @property
    def clip(self) -> HeldClip:
        clip = self.new or self.old
        assert clip
        return clip


@dataclass(frozen=True)
class Comparison:
    sheet: CueSheet
    arrangement: Arrangement
    now: Ledger
    earlier: EarlierDelivery | None
    """None for a full delivery."""
    numbered: frozenset[str]
    """The cues that have no id of their own."""
    disabled: frozenset[str]
    failed: frozenset[str]
    in_doubt: frozenset[str] = frozenset()
    """A conform left these for review."""

    @cached_property
    def cues(self) -> list[CueChange]:
        old = {clip.id: clip for clip in self.earlier.ledger.clips} if self.earlier else {}
        present = [self._compared(old.pop(clip.id, None), clip) for clip in self.now.clips]
        return present + list(map(self._absent, old.values()))

    def ids(self, status: Status) -> list[str]:
        return [cue.clip.id for cue in self.cues if cue.status == status]

    @cached_property
    def unchanged(self) -> frozenset[str]:
        return frozenset(self.ids("unchanged"))

    @property
    def changes(self) -> Changes | None:
        if not self.earlier:
            return None
        return Changes(
            since=self.earlier.folder,
            gain_kept=self.now.gain_db == self.earlier.ledger.gain_db,
            added=self.ids("added"),
            moved=self.ids("moved"),
            changed=self.ids("changed"),
            removed=self.ids("removed"),
            unchanged=self.ids("unchanged"),
            skipped=self.ids("skipped"),
        )

    @cached_property
    def reasons_for_all(self) -> list[str]:
        """Why no earlier clip can stay, apart from the gain."""
        if not self.earlier:
            return []
        if not (old := self.earlier.ledger.coding):
            return ["The earlier delivery is from a version of Hitpoint that did not record its tracks and samples."]
        new = self.now.coding
        return [f"The {key} was {old.get(key)}, and is now {now}." for key, now in new.items() if old.get(key) != now]

    @property
    def notices(self) -> list[Notice]:
        texts = {}
        if self.reasons_for_all:
            texts["every_clip_changed"] = " ".join(["Every clip is sent again.", *self.reasons_for_all])
        if self._former_ids:
            texts["cues_renumbered"] = (
                f"{listed(list(self._former_ids), 5)} had other numbers before, so their clips have new names and are "
                "sent again. Give each cue an `id`."
            )
        return [Notice(code=code, text=text) for code, text in texts.items()]

    def ledger(self, audio: DeliveredAudio, placed_right: list[bool]) -> Ledger:
        def held(cue: CueChange, is_right: bool) -> HeldClip:
            if cue.status == "unchanged" and cue.old:
                return cue.old
            clip = audio.clips.get(cue.clip.id)
            file = {"file": clip.slot.final.name, "reel": clip.file.reel} if clip else {}
            return cue.clip.model_copy(update=file | ({} if is_right else {"sound": None}))

        standing = [cue.clip for cue in self.cues if cue.status == "skipped"]
        return self.now.model_copy(update={"clips": [*map(held, self.cues, placed_right), *standing]})

    @property
    def keeps_pop(self) -> bool:
        """Whether the 2-pop, or the lack of one, is as it was."""
        before = self.earlier.ledger if self.earlier else None
        return before is not None and (before.two_pop, before.coding) == (self.now.two_pop, self.now.coding)

    def narrowed(self, session: Session, audio: DeliveredAudio) -> Session:
        """With only the clips that differ, and their markers. The full track is no stand-in for them."""
        if not self.earlier or self.sheet.stems == "none":
            return session
        tracks = [track for track in session.tracks if any(one.slot != audio.track.slot for one in track.regions)]
        return replace(session, tracks=tracks, hits=[hit for hit in session.hits if hit.cue not in self.unchanged])

    @cached_property
    def _former_ids(self) -> dict[str, str]:
        if not self.earlier:
            return {}
        selves = earlier_selves(self.earlier.ledger, self.arrangement.cues, self.numbered, self.arrangement.clock.stamp)
        return {cue_id: clip.id for cue_id, clip in selves.items() if clip.id != cue_id}

    def _compared(self, old: HeldClip | None, new: HeldClip) -> CueChange:
        if not old:
            return CueChange("added", None, new)
        if old.coding != new.coding:
            return CueChange("changed", old, new)
        if why := self._difference(old, new):
            return CueChange("changed", old, new, why)
        return CueChange("unchanged" if old.hit_reference == new.hit_reference else "moved", old, new)

    def _difference(self, old: HeldClip, new: HeldClip) -> str:
        """What a move alone would not mend."""
        stays = old.hit_reference == new.hit_reference
        if old.sound is None:
            return "the earlier clip failed its check"
        if old.sound != new.sound or old.name != new.name:
            if former := self._former_ids.get(new.id):
                return f"it was numbered {former}"
            if old.sound == new.sound:
                return "new name"
            return "new gain or length" if has_same_source(old, new) else "new sound"
        if _group(old) != _group(new) or (stays and old.track != new.track):
            return "new track"
        spans = [(clip.time_reference, clip.duration_samples, clip.start_timecode) for clip in (old, new)]
        return "new length" if stays and spans[0] != spans[1] else ""

    def _absent(self, old: HeldClip) -> CueChange:
        if old.id in self.failed:
            return CueChange("skipped", old, None)
        return CueChange("removed", old, None, "switched off" if old.id in self.disabled else "no longer in the sheet")


def _group(clip: HeldClip) -> str:
    return (clip.track or "").rpartition(" ")[0]
