"""Has movies read on a Dask cluster. It stands apart from `cluster.py`, so that the reader is in no sound's key."""

from collections.abc import Mapping
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from ..picture.fingerprint_store import adopt_fingerprint
from ..picture.movie import open_movie
from ..picture.worker import RemoteReading, fingerprint_on_worker
from ..schema.caller import caller
from ..sounds.cluster import as_they_end, check_workers, open_exchange
from ..store.progress import report
from .cluster import connected, literal

_STAGE = "Reading the movies on Dask"

_read_movie = task(name="read-movie", cache_policy=NO_CACHE, persist_result=False)(fingerprint_on_worker)


def fingerprint_on_cluster(movies: Mapping[str, Path]) -> None:
    """Fills the cache with the fingerprints of those movies, by digest, that the workers see at the same path.

    A guide track is left to this machine.
    """
    frames = {digest: track.frames for digest, path in movies.items() if (track := open_movie(path).picture)}
    if not frames:
        return
    settings = caller().settings
    with open_exchange(settings.shared_folder) as exchange, connected(str(settings.dask_scheduler)) as client:
        check_workers(client, exchange)
        readings = [RemoteReading(movies[digest].absolute(), digest, exchange.sign) for digest in frames]
        futures = {}
        for number, reading in enumerate(readings):
            named = _read_movie.with_options(task_run_name=f"read-movie: {literal(reading.path.name)}")
            futures[number] = client.submit(named, reading, pure=False)

        def tell(_: int) -> None:
            report(_STAGE, sum(reading.frames_read for reading in readings), sum(frames.values()))

        for number, _ in as_they_end(client, futures, tell):
            adopt_fingerprint(readings[number].fingerprint, readings[number].digest)
