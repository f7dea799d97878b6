"""Pictures for the report of a conform: each `review` cue's old frame beside its candidates."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..picture.contact_sheet import Panel, Rgb, contact_sheet, pictures_at, thumbnails_at
from ..picture.fingerprint import Fingerprint
from ..schema.conform import ConformedCue
from ..schema.errors import HitpointError
from ..store.outputs.folder import DeliveryFolder
from ..store.progress import report
from ..timeline.cut import Cut

_WIDTH = 320
_CUES_A_PAGE = 6
_MOST_CANDIDATES = 3


@dataclass(frozen=True)
class Screening:
    """A movie on the sheet's clock."""

    cut: Cut
    movie: Fingerprint
    path: Path | None

    def pictures(self, timecodes: list[str]) -> dict[str, Rgb]:
        """Of those that are in the movie. If its file is gone, they are enlarged from its fingerprint."""
        rate = self.cut.rate
        frames = {label: (rate.frame(label) - self.cut.start) % rate.frames_per_day for label in timecodes}
        inside = {label: frame for label, frame in frames.items() if frame < len(self.movie.luma)}
        if self.path:
            with suppress(HitpointError):
                return dict(zip(inside, pictures_at(self.path, [*inside.values()], _WIDTH), strict=True))
        return dict(zip(inside, thumbnails_at(self.movie, [*inside.values()], _WIDTH), strict=True))


def write_review_frames(cues: list[ConformedCue], old: Screening, new: Screening, folder: DeliveryFolder) -> list[str]:
    """Gives the files' paths. Each has a row for each of a few cues."""
    doubted = [cue for cue in cues if cue.status == "review"]
    paths = []
    for first in range(0, len(doubted), _CUES_A_PAGE):
        report("Fetching the frames to review", first, len(doubted))
        page = doubted[first : first + _CUES_A_PAGE]
        before = old.pictures([cue.old_timecode for cue in page])
        after = new.pictures([timecode for cue in page for timecode in _candidates(cue)])
        if rows := [row for cue in page if (row := _row(cue, before, after))]:
            slot = folder.claim("review frames", ".jpg")
            slot.staged.write_bytes(contact_sheet(rows))
            paths.append(str(slot.final))
    return paths


def _candidates(cue: ConformedCue) -> list[str]:
    return [*filter(None, [cue.new_timecode]), *cue.alternatives][:_MOST_CANDIDATES]


def _row(cue: ConformedCue, before: dict[str, Rgb], after: dict[str, Rgb]) -> list[Panel]:
    if cue.old_timecode not in before:
        return []
    old = Panel(before[cue.old_timecode], f"{cue.old_timecode} old: {cue.id}", marked=True)
    shown = [timecode for timecode in _candidates(cue) if timecode in after]
    return [old, *(Panel(after[at], f"{at} {'placed here' if at == cue.new_timecode else 'or here'}") for at in shown)]
