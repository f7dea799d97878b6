"""Has movies read on a Dask cluster. It stands apart from `cluster.py`, so that the reader is in no sound's key."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from ..picture.fingerprint_store import adopt_fingerprint, has_fingerprint
from ..picture.movie import open_movie
from ..picture.worker import RemoteReading, fingerprint_on_worker
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..sounds.cluster import Sender, as_they_end, check_workers, open_exchange
from ..sounds.worker import Exchange
from ..store.progress import report
from .cluster import connected, literal

_STAGE = "Reading the movies on Dask"

_read_movie = task(name="read-movie", cache_policy=NO_CACHE, persist_result=False)(fingerprint_on_worker)


def fingerprint_on_cluster(movies: Mapping[str, Path]) -> None:
    """Fills the cache with the fingerprints of those movies, by digest.

    Those that the workers do not see at the same path go through the shared folder. One such movie alone is left to
    this machine, which reads it as fast, and so is a guide track.
    """
    frames = {digest: track.frames for digest, path in movies.items() if (track := open_movie(path).picture)}
    if not frames:
        return
    settings = caller().settings
    with open_exchange(settings.shared_folder) as exchange, connected(str(settings.dask_scheduler)) as client:
        check_workers(client, exchange.check)
        _read(client, (RemoteReading(movies[digest].absolute(), digest, exchange.sign) for digest in frames), frames)
        unseen = {digest: movies[digest] for digest in frames if not has_fingerprint(digest)}
        if len(unseen) > 1:
            with suppress(HitpointError):  # This machine then reads the rest, and names a fault by its own path.
                _read(client, _sent(unseen, exchange), frames)


def _sent(movies: Mapping[str, Path], exchange: Exchange) -> Iterator[RemoteReading]:
    sender = Sender(exchange)
    for done, (digest, path) in enumerate(movies.items()):
        report("Sending the movies to Dask", done, len(movies))
        with suppress(OSError):
            yield RemoteReading(sender.send(path, f"{digest}/{path.name}"), digest, exchange.sign)


def _read(client: Any, movies: Iterable[RemoteReading], frames: Mapping[str, int]) -> None:
    readings: list[RemoteReading] = []
    futures = {}
    for number, reading in enumerate(movies):
        named = _read_movie.with_options(task_run_name=f"read-movie: {literal(reading.path.name)}")
        futures[number] = client.submit(named, reading, pure=False)
        readings.append(reading)
    total = sum(frames[reading.digest] for reading in readings)

    def tell(_: int) -> None:
        report(_STAGE, sum(reading.frames_read for reading in readings), total)

    for number, _ in as_they_end(client, futures, tell):
        adopt_fingerprint(readings[number].fingerprint, readings[number].digest)
