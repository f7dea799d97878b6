"""Makes a cue sheet of a movie's cuts, or of its likely hits."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from ..picture.edit_points import EditPoint, read_edit
from ..picture.fingerprint import Fingerprint
from ..picture.hit_points import HitPoint, find_hits
from ..picture.movie import is_movie, open_movie
from ..schema import limits
from ..schema.base import Json
from ..schema.errors import HitpointError, inside
from ..schema.importing import Import
from ..schema.own_file import OwnFile
from ..schema.spotting import EditPointFound, Evidence, HitFound, SpotPicture, Spotted
from ..schema.text import one_line
from ..schema.validation import validate
from ..sounds.styles import preset_for
from ..store.handovers import document, named_file
from ..timeline.spotting.spots import Spot, Spotting, Time, refusal
from .importing import naming, sheet_of
from .movie_clock import MovieClock, clock_of

_SECONDS_PER_HIT = 3
_FEWEST_HITS = 10


@dataclass(frozen=True)
class SpottingOrder:
    request: SpotPicture
    file: OwnFile
    clock: MovieClock


def check_spotting(arguments: Json) -> None:
    order_spotting(arguments)


def job_label(request: SpotPicture | Json) -> str:
    with suppress(HitpointError):  # A retry's movie may be gone.
        asked = validate(SpotPicture, request)
        return f"{asked.points.capitalize()} of {document(asked, 'path', 'asset_id').stem}"
    return "A movie"


def order_spotting(request: SpotPicture | Json) -> SpottingOrder:
    """Raises all that can be known without reading the movie through."""
    request = validate(SpotPicture, request)
    if request.style:
        preset_for(request.style)
    file = named_file(request, "path", "asset_id", "document")
    path = file.path
    name = one_line(path.name)
    if path.is_file() and not is_movie(path):
        hint = "Read a cut or a list with `import_cues` (`hitpoint import`, with `--points markers` or `cuts`)."
        raise refusal(f"{name} is neither a movie nor a guide track.", hint)
    with inside("/path"), file.discreetly():
        movie = open_movie(path)
    if request.points == "cuts" and not movie.rate:
        hint = "Give the movie, or set `points` to hits (`hitpoint import --points hits`) to spot from the sound."
        raise refusal(f"{name} has no picture, so it has no cuts.", hint, "/points")
    try:
        return SpottingOrder(request, file, clock_of(movie, request))
    except HitpointError as error:
        raise naming(name, error) from None


def spot(order: SpottingOrder, fingerprint: Fingerprint) -> Spotted:
    request = order.request
    clock = order.clock
    rate = clock.rate
    notes = [*fingerprint.notes, *clock.notes]
    spotting = Spotting(rate=rate, start=rate.label(clock.start), end=rate.label(clock.end), notes=notes)
    add = _add_cuts if request.points == "cuts" else _add_hits
    points = add(spotting, order, clock.spotted_part(fingerprint))
    # As for a cut's shots, the names describe no sound.
    imported = sheet_of(spotting, order.file.path, validate(Import, {"points": "cuts", "style": request.style}))
    cues = imported.sheet.pop("cues")
    named = {"picture": str(order.file.path)} if request.path else {"picture_id": request.asset_id}
    picture = named if fingerprint.has_picture else {}
    return Spotted(sheet={**imported.sheet, **picture, "cues": cues}, notes=imported.notes, points=points)


def _add_cuts(spotting: Spotting, order: SpottingOrder, fingerprint: Fingerprint) -> list[EditPointFound]:
    clock = order.clock
    points = read_edit(fingerprint, float(clock.rate.fps)).points or [EditPoint(0, "first_shot")]
    if [point.kind for point in points] == ["first_shot"]:
        spotting.notes.append("No cut was found, so the only cue is on the first frame. Try `points: hits`.")
    kept = _most_marked(points, len(fingerprint.luma), order.request.most)
    if len(kept) < len(points):
        spotting.notes.append(f"Of {len(points):,} points, {len(kept)} are kept. Cuts to short shots went first.")
    elif len(kept) > limits.CUES:
        spotting.notes.append(f"For a sheet that renders as it is, set `most` to {limits.CUES}.")
    counts: Counter[str] = Counter()
    found = []
    for point in kept:
        counts[point.kind] += 1
        words = f"{point.kind.replace('_', ' ')} {counts[point.kind]}".replace("first shot 1", "first shot")
        timecode = clock.rate.label(int(clock.first) + point.frame)
        found.append(
            EditPointFound(id=words.replace(" ", "-"), timecode=timecode, kind=point.kind, frames=point.frames)
        )
        name = words.capitalize() + (f" ({point.frames} frames)" if point.frames else "")
        spotting.spots.append(_spot(found[-1].id, name, Time("at_timecode", timecode)))
    return found


def _most_marked(points: list[EditPoint], frames: int, most: int | None) -> list[EditPoint]:
    """Plain cuts give way to the other kinds, and each to one that has longer until the next."""
    stops = [*(point.frame for point in points[1:]), frames]
    ranked = sorted(zip(points, stops, strict=True), key=lambda pair: (pair[0].kind == "cut", pair[0].frame - pair[1]))
    return sorted(point for point, _ in ranked[:most])


def _add_hits(spotting: Spotting, order: SpottingOrder, fingerprint: Fingerprint) -> list[HitFound]:
    clock = order.clock
    fps = clock.rate.fps
    seconds = (clock.end - clock.first) / fps
    hits = [hit for hit in find_hits(fingerprint, fps) if hit.seconds < seconds]
    if not hits:
        message = f"{one_line(order.file.path.name)} has no transient, flash or sudden motion that stands out."
        raise refusal(message, "Spot its cuts instead, or write the cues yourself.", "/points")
    most = order.request.most or min(max(_FEWEST_HITS, round(seconds / _SECONDS_PER_HIT)), limits.NEW_SOUNDS)
    spotting.notes.append(
        "These hits are suggestions, ranked by the evidence in their names. Check each one against the picture."
    )
    if len(hits) > most:
        spotting.notes.append(f"They are the likeliest {most} of {len(hits):,}. Set `most` for more or fewer.")
    if not fingerprint.guide.any():
        spotting.notes.append("The movie is silent, so they rest on its picture alone, and are far less sure.")
    found = [_hit(hit, rank, clock) for rank, hit in enumerate(hits[:most], 1)]
    for _, hit in sorted(zip(hits, found, strict=False), key=lambda pair: pair[0].seconds):
        name = f"Hit {hit.rank}: {'; '.join(sign.detail for sign in hit.evidence)}"
        time = Time("at_timecode", hit.timecode, Fraction(str(hit.offset_ms)) * fps / 1000)
        spotting.spots.append(_spot(hit.id, name, time))
    return found


def _hit(hit: HitPoint, rank: int, clock: MovieClock) -> HitFound:
    """On the frame that shows when it sounds, and from there to a tenth of a millisecond."""
    at = clock.first + hit.seconds * clock.rate.fps
    return HitFound(
        id=f"hit-{rank}",
        timecode=clock.rate.label(math.floor(at)),
        offset_ms=round(float(1000 * (at % 1) / clock.rate.fps), 1),
        rank=rank,
        score=round(hit.score, 2),
        evidence=[Evidence(kind=sign.kind, detail=sign.words) for sign in hit.signs],
    )


def _spot(cue_id: str, name: str, time: Time) -> Spot:
    return Spot(f"The point at {time.value}", time, name, fields={"id": cue_id})
