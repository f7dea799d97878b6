"""Has sounds synthesised and finished on a Dask cluster, and brings their audio home by digest."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.take import TakeAudio
from ..schema.text import one_line
from ..sounds.cluster import OR_LOCAL, STAGE, as_they_end, bring_home, check_workers, open_exchange, unavailable
from ..sounds.design import Design
from ..sounds.sources import source_named
from ..sounds.worker import synthesise_sound
from ..store.progress import report

_CONNECT_S = 3

_synthesise = task(name="synthesise-sound", cache_policy=NO_CACHE, persist_result=False)(synthesise_sound)


def make_on_cluster(designs: Mapping[str, Design]) -> Iterator[tuple[str, TakeAudio]]:
    """Each sound whose source can go to Dask, by its key, as it arrives."""
    wanted = [(key, design) for key, design in designs.items() if source_named(design.sound.source).on_dask]
    if not wanted:
        return
    settings = caller().settings
    report(STAGE, 0, len(wanted))
    with open_exchange(settings.shared_folder) as exchange, connected(str(settings.dask_scheduler)) as client:
        check_workers(client, exchange.check)
        futures = {}
        for number, (_, design) in enumerate(wanted):
            report(STAGE, 0, len(wanted))
            # Worked out here, and sent along, because the user's own styles are in this home.
            _ = design.recipe, design.reading, design.lengths
            named = _synthesise.with_options(task_run_name=f"synthesise-sound: {literal(design.label)}")
            futures[number] = client.submit(named, design, exchange, number, pure=False)
        for number, answer in as_they_end(client, futures, partial(report, STAGE, total=len(wanted))):
            yield wanted[number][0], bring_home(TakeAudio.model_validate_json(answer), exchange.store(number))


def check_cluster() -> int:
    """The number of workers, if all could make a sound now."""
    settings = caller().settings
    with open_exchange(settings.shared_folder) as exchange, connected(str(settings.dask_scheduler)) as client:
        check_workers(client, exchange.check)
        return len(client.nthreads())


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Closing the client withdraws the tasks that have not started."""
    try:
        from prefect_dask.client import PrefectDaskClient
    except ImportError as error:
        hint = f"Install `hitpoint[dask]`, and run `hitpoint stop`. {OR_LOCAL}"
        raise HitpointError("feature_unavailable", "Dask is not installed.", hint=hint) from error
    try:
        client: Any = PrefectDaskClient(address, timeout=_CONNECT_S, set_as_default=False)  # pyright: ignore[reportArgumentType]
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        tls = ", and name the certificates in Dask's own configuration" if address.startswith("tls:") else ""
        raise unavailable(f"No Dask scheduler answers at {address}: {error}.", f"Start it{tls}.") from error
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close()


def literal(label: str) -> str:
    """Prefect reads a run's name as a format string."""
    return one_line(label)[:60].replace("{", "{{").replace("}", "}}")
