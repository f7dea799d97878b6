"""Ranks samples by how they sound. Their names, tags and descriptions play no part."""

from dataclasses import dataclass
from pathlib import Path

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.errors import HitpointError, blaming
from ...schema.sound_search import FindSamples, SoundMatch, SoundMatches
from ...schema.text import one_line
from ...schema.validation import validate
from ...store import user_files
from ...store.progress import report
from . import search
from .clap import Clap
from .clap_files import find_model
from .vectors import Vectors, open_vectors

ANALYSING = "Analysing the samples"


@dataclass(frozen=True)
class SoundSearch:
    words: str
    like: str | None
    limit: int
    model: Path
    files: dict[str, Path]
    """By sample id: those to search, and the one that they should be like."""


def check_search(request: FindSamples | Json) -> SoundSearch:
    asked = validate(FindSamples, request)
    caller().require_samples(None)
    words = one_line(asked.sounds_like or "").strip()
    if bool(words) == bool(asked.like):
        hint = "Describe the sound, or give a sample's id."
        raise HitpointError("invalid_request", "Give one of `sounds_like` and `like`.", "/sounds_like", hint)
    model = find_model(caller().settings)
    files = search.paths(asked.folder)
    if asked.like:
        with blaming("/like"):
            files[asked.like] = search.get(asked.like).path
    return SoundSearch(words, asked.like or None, asked.limit, model, files)


def analyse_samples(order: SoundSearch) -> int:
    """Gives each new or changed file its vector, and returns how many the model had to read."""
    model = Clap(order.model)
    analysed = 0
    with open_vectors(model.digest) as vectors:
        known = vectors.versions()
        versions = {key: _version(path) for key, path in order.files.items()}
        new = {key: version for key, version in versions.items() if version and version != known.get(key)}
        for done, (key, version) in enumerate(new.items()):
            report(ANALYSING, done, len(new))
            analysed += _analyse(key, order.files[key], version, model, vectors)
    return analysed


def rank_samples(order: SoundSearch, analysed: int) -> SoundMatches:
    model = Clap(order.model)
    with open_vectors(model.digest) as vectors:
        known = {key: vector for key, vector in vectors.by_sample().items() if key in order.files}
    left_out = len(order.files) - len(known)
    wanted = known.pop(order.like, None) if order.like else model.of_words(order.words)
    if wanted is None:
        message = "That sample's file is silent, offline or damaged."
        raise HitpointError("not_found", message, "/like", "Reconnect its drive, or choose another sample.")
    similarities = {key: float(vector @ wanted) for key, vector in known.items()}
    nearest = sorted(similarities, key=lambda key: (-similarities[key], key))[: order.limit]
    return SoundMatches(
        samples=[
            SoundMatch(**dict(search.describe(key)[1]), similarity=round(similarities[key], 3)) for key in nearest
        ],
        total=len(known),
        analysed=analysed,
        notes=[f"Samples that were left out as silent, offline or damaged: {left_out}."] if left_out else [],
    )


def _version(path: Path) -> tuple[int, int] | None:
    """None for a file that is offline. It keeps the vector that it had."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _analyse(sample_id: str, path: Path, version: tuple[int, int], model: Clap, vectors: Vectors) -> bool:
    """Whether the model read it. A copy of a known file needs no reading."""
    try:
        digest = user_files.digest(path)
        sound = None if vectors.has(digest) else user_files.decode(path, digest)
    except HitpointError:
        vectors.unlink(sample_id)
        return False
    if sound:
        vectors.put(digest, model.of_sound(*sound))
    vectors.link(sample_id, version, digest)
    return sound is not None
