"""Writes a delivery's reference movies, from the track as it was delivered. A surround track is folded down."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..dsp.audio import Audio, db_to_gain
from ..dsp.fold_down import fold_down
from ..dsp.levels import gain_to_fit_db
from ..picture.mux.containers import Container
from ..picture.mux.copying import write_copy
from ..picture.mux.reference import Reference
from ..picture.mux.review_copy import REVIEW, write_review_copy
from ..picture.mux.sound import mixed_blocks, true_peak_of
from ..schema.delivery import Notice
from ..schema.file_digest import FileDigest, Part, digest_of
from ..schema.handoffs import MOVIE, REVIEW_MOVIE
from ..schema.output import Output
from ..store.outputs.folder import DeliveryFolder, Slot
from ..store.progress import report, stop_if_asked
from .audio import DeliveredAudio
from .encoder import reading_back
from .provenance import Signer

MEASURING = "Measuring the movie's sound"
_PART_BYTES = 2**24
_LOSSY_CEILING_DB = -1
"""AAC and Opus add to the peaks."""
_STAGES = {MOVIE: "Writing the movie", REVIEW_MOVIE: "Writing the review copy"}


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
    movie = reference.movie
    files = {}
    notices = []
    asked = {MOVIE: reference.container, REVIEW_MOVIE: REVIEW if reference.review_copy else None}
    containers = {key: container for key, container in asked.items() if container}
    limits_db = {key: _limit_db(audio.arrangement.output, container) for key, container in containers.items()}
    with reference.file.discreetly():
        with _sound(reference, audio, MEASURING, 0) as sound:
            peak = true_peak_of(sound, db_to_gain(min(limits_db.values())))
        for key, container in containers.items():
            slot = folder.claim(name if key == MOVIE else f"{name} review", container.suffix, signed=True)
            gain_db = gain_to_fit_db(peak, db_to_gain(limits_db[key]))
            with _sound(reference, audio, _STAGES[key], gain_db) as sound:
                if key == MOVIE:
                    write_copy(slot.staged, container, movie, reference.timecode, sound, rate)
                else:
                    write_review_copy(slot.staged, movie, reference.timecode, sound, rate)
            _sign(slot, reference, audio, gain_db)
            files[key] = str(slot.final)
            notices += [_turned_down(slot, limits_db[key], gain_db)] if gain_db else []
    return Movies(files, reference.timecode, notices)


def _limit_db(output: Output, container: Container) -> float:
    highest_db = _LOSSY_CEILING_DB if container.sound_bit_rate else 0
    return min(highest_db, output.ceiling_db if output.normalize == "ceiling" else 0)


def _turned_down(slot: Slot, limit_db: float, gain_db: float) -> Notice:
    text = f"The sound of {slot.final.name} would pass {limit_db:g} dBTP, so it is turned down by {-gain_db:g} dB."
    return Notice(code="movie_turned_down", text=f"{text} The track is as it was.")


def _sign(slot: Slot, reference: Reference, audio: DeliveredAudio, gain_db: float) -> None:
    claim = {
        "sheet": audio.arrangement.label,
        "file": {"name": slot.final.name, "start_timecode": reference.timecode, **_digest(slot.staged)},
        "picture": {"name": reference.file.name},
        "track": {"name": audio.track.slot.final.name, "digest": audio.track.file.digest},
        "guide_db": reference.guide_db,
        "gain_db": gain_db,
    }
    Signer().write(slot, claim)


@contextmanager
def _sound(reference: Reference, audio: DeliveredAudio, stage: str, gain_db: float) -> Iterator[Iterator[Audio]]:
    gain = db_to_gain(gain_db)
    with (
        reading_back(audio.track.slot.staged) as track,
        closing(mixed_blocks(reference, lambda start, stop: fold_down(track(start, stop)), stage)) as blocks,
    ):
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
