"""Writes a delivery's reference movies, from the track as it was delivered."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..dsp.audio import Audio, db_to_gain
from ..dsp.levels import gain_to_fit_db
from ..dsp.pcm import step
from ..picture.mux.copying import write_copy
from ..picture.mux.reference import Reference
from ..picture.mux.review_copy import REVIEW, write_review_copy
from ..picture.mux.sound import mixed_blocks, true_peak_of
from ..schema.delivery import Notice
from ..schema.file_digest import FileDigest, Part, digest_of
from ..schema.handoffs import MOVIE, REVIEW_MOVIE
from ..store.outputs.folder import DeliveryFolder
from ..store.progress import report, stop_if_asked
from .audio import DeliveredAudio
from .encoder import reading_back
from .provenance import Signer

MEASURING = "Measuring the movie's sound"
_PART_BYTES = 2**24
_FULL_SCALE = 1 - step(24), "full scale"


@dataclass(frozen=True)
class Movies:
    files: dict[str, str]
    """Their paths, by their keys in the result."""
    timecode: str | None
    notices: list[Notice]


NO_MOVIES = Movies({}, None, [])


def write_movies(reference: Reference, audio: DeliveredAudio, folder: DeliveryFolder) -> Movies:
    folder.spool.finish(stop_if_asked)
    name = audio.arrangement.label
    rate = reference.clock.sample_rate
    slots = {}
    with reference.file.discreetly():
        gain_db, notices = _gain_to_fit(reference, audio)
        if container := reference.container:
            slots[MOVIE] = slot = folder.claim(name, container.suffix, signed=True)
            with _sound(reference, audio, "Writing the movie", gain_db) as sound:
                write_copy(slot.staged, container, reference.movie, reference.timecode, sound, rate)
        if reference.review_copy:
            slots[REVIEW_MOVIE] = slot = folder.claim(f"{name} review", REVIEW.suffix, signed=True)
            with _sound(reference, audio, "Writing the review copy", gain_db) as sound:
                write_review_copy(slot.staged, reference.movie, reference.timecode, sound, rate)
    for slot in slots.values():
        claim = {
            "sheet": name,
            "file": {"name": slot.final.name, "start_timecode": reference.timecode, **_digest(slot.staged)},
            "picture": {"name": reference.file.name},
            "track": {"name": audio.track.slot.final.name, "digest": audio.track.file.digest},
            "guide_db": reference.guide_db,
            "gain_db": gain_db,
        }
        Signer().write(slot, claim)
    return Movies({key: str(slot.final) for key, slot in slots.items()}, reference.timecode, notices)


def _gain_to_fit(reference: Reference, audio: DeliveredAudio) -> tuple[float, list[Notice]]:
    """The track and the guide are turned down together, so that their balance stays as it was set."""
    output = audio.arrangement.output
    with _sound(reference, audio, MEASURING, 0) as sound:
        peak = true_peak_of(sound)
    limit, limit_name = (db_to_gain(output.ceiling_db), "the ceiling") if output.normalize == "ceiling" else _FULL_SCALE
    if not (gain_db := gain_to_fit_db(peak, limit)):
        return 0, []
    text = (
        f"The movie's sound would pass {limit_name}, so it is turned down by {-gain_db:g} dB. The track is as it was."
    )
    return gain_db, [Notice(code="movie_turned_down", text=text)]


@contextmanager
def _sound(reference: Reference, audio: DeliveredAudio, stage: str, gain_db: float) -> Iterator[Iterator[Audio]]:
    gain = db_to_gain(gain_db)
    with reading_back(audio.track.slot.staged) as track, closing(mixed_blocks(reference, track, stage)) as blocks:
        yield (block * gain for block in blocks)


def _digest(path: Path) -> FileDigest:
    """In parts, so that a long movie's can be stopped."""
    parts: list[Part] = []
    total = -(-path.stat().st_size // _PART_BYTES)
    with path.open("rb") as file:
        while data := file.read(_PART_BYTES):
            report("Signing the movie", len(parts), total)
            parts.append(Part(len(data), hashlib.sha256(data).digest()))
    return digest_of(parts)
