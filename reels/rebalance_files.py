"""The reports of a `conform_show`: those of a conform for each reel, side by side under the reels' names."""

from dataclasses import dataclass

from pydantic_core import to_json

from ..delivery.reports import CSV_ENCODING, table_csv
from ..picture.contact_sheet import Rgb
from ..schema.base import Json
from ..schema.conform import ConformedCue, ConformFiles
from ..schema.rebalance import ReelPlan, ShowCue
from ..schema.text import one_line
from ..store.outputs.folder import DeliveryFolder
from ..timeline.edl import event_line, header_lines
from .conform_files import CUE_COLUMNS, EDGE_COLUMNS
from .conforming import picture_of
from .rebalance_request import ShowChange
from .rebalancing import FollowedShow
from .review_frames import Screening, write_review_frames

SHOW_COLUMNS = (*CUE_COLUMNS, "from_reel", "to_reel", "old_id", *EDGE_COLUMNS)
_IN_REEL = " in reel "


def write_reel_files(change: ShowChange, followed: FollowedShow, number: int, folder: DeliveryFolder) -> ConformFiles:
    plan = followed.conformed[number].plan
    cues = table_csv(SHOW_COLUMNS, cue_rows([*plan.cues, *plan.left]))
    shots = table_csv(("name", "timecode", "frames"), map(dict, plan.new_shots))
    return ConformFiles(
        sheet=str(folder.write_text(f"{plan.name} sheet", ".json", to_json(plan.sheet, indent=1).decode())),
        report_csv=str(folder.write_text(f"{plan.name} changes", ".csv", cues, CSV_ENCODING)),
        change_edl=str(folder.write_text(f"{plan.name} changes", ".edl", _change_edl(followed, number))),
        new_shots_csv=str(folder.write_text(f"{plan.name} new shots", ".csv", shots, CSV_ENCODING)),
        review_frames=_review_frames(change, followed, plan, folder),
    )


def cue_rows(cues: list[ShowCue]) -> list[Json]:
    def places(cue: ShowCue) -> str:
        named = [f"{at} in {reel}" for at, reel in zip(cue.alternatives, cue.alternative_reels, strict=False)]
        return "; ".join(named) or " ".join(cue.alternatives)

    return [cue.model_dump(include=set(SHOW_COLUMNS)) | {"alternatives": places(cue)} for cue in cues]


def _change_edl(followed: FollowedShow, number: int) -> str:
    """A source reel goes by its place in the show, as a list has room for only eight letters."""
    one = followed.conformed[number]
    rate = next(iter(one.cuts.values())).rate
    lines = header_lines(f"{one.plan.name}: {' to '.join(cut.name for cut in one.cuts.values())}", rate)
    for event, transfer in enumerate(one.transfers, 1):
        part = transfer.stretch
        source = followed.conformed[transfer.source]
        frames = (part.start - part.shift, part.stop - part.shift, part.start, part.stop)
        lines.append(event_line(event, f"REEL{transfer.source + 1}", "B", rate, frames))
        lines.append(one_line(f"* FROM CLIP NAME: {source.plan.name} ({source.cuts['old'].name})"))
    return "\r\n".join([*lines, ""])


@dataclass(frozen=True)
class _Screenings(Screening):
    """The movies of one side of a show. A timecode comes with its reel's number."""

    reels: dict[int, Screening]

    def pictures(self, timecodes: list[str]) -> dict[str, Rgb]:
        found = {}
        for number, movie in self.reels.items():
            tail = f"{_IN_REEL}{number + 1}"
            if own := [label.removesuffix(tail) for label in timecodes if label.endswith(tail)]:
                found |= {label + tail: picture for label, picture in movie.pictures(own).items()}
        return found


def _review_frames(change: ShowChange, followed: FollowedShow, plan: ReelPlan, folder: DeliveryFolder) -> list[str]:
    old, new = (_screenings(change, followed, which) for which in ("old", "new"))
    if not (old and new):
        return []
    if len(followed.conformed) == 1:
        return write_review_frames(list(plan.cues), old.reels[0], new.reels[0], folder)
    numbers = {one.plan.name: number for number, one in enumerate(followed.conformed, 1)}

    def in_reels(cue: ShowCue) -> ConformedCue:
        def at(timecode: str, reel: str | None) -> str:
            return f"{timecode}{_IN_REEL}{numbers[reel or plan.name]}"

        reels = cue.alternative_reels or [plan.name] * len(cue.alternatives)
        places = {
            "old_timecode": at(cue.old_timecode, cue.from_reel),
            "new_timecode": cue.new_timecode and at(cue.new_timecode, None),
            "alternatives": list(map(at, cue.alternatives, reels)),
        }
        return cue.model_copy(update=places)

    return write_review_frames(list(map(in_reels, plan.cues)), old, new, folder)


def _screenings(change: ShowChange, followed: FollowedShow, which: str) -> _Screenings | None:
    found = {}
    for number, (asked, reel, one) in enumerate(zip(change.reels, followed.reels, followed.conformed, strict=True)):
        if which in one.movies and (movie := reel.sides[which].movie) and movie.has_picture:
            file = (asked.old if which == "old" else asked.new).movie
            path = file.path if file else asked.timed and picture_of(asked.timed, movie)
            found[number] = Screening(one.movies[which], movie, path)
    first = next(iter(found.values()), None)
    return first and _Screenings(first.cut, first.movie, first.path, found)
