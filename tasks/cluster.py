"""Has sounds synthesised and finished on a Dask cluster, and brings their audio home by digest."""

import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.take import TakeAudio
from ..schema.text import one_line
from ..sounds.making import Design
from ..store.audio import AudioStore, take_audio
from ..store.progress import report
from .worker import Exchange, check_worker, code_version, synthesise_sound

_STAGE = "Making sounds on Dask"
_CONNECT_S = 3
_POLL_S = 0.05
_NO_WORKERS_S = 60
_OR_LOCAL = "Or remove the setting `dask_scheduler`, to work on this machine."

_synthesise = task(name="synthesise-sound", cache_policy=NO_CACHE, persist_result=False)(synthesise_sound)


def make_on_cluster(designs: Mapping[str, Design]) -> Iterator[tuple[str, TakeAudio]]:
    """Each synthesised sound, by its key, as it arrives. Samples and the neural model are on this machine only."""
    wanted = [(key, design) for key, design in designs.items() if design.sound.source == "synth"]
    if not wanted:
        return
    settings = caller().settings
    report(_STAGE, 0, len(wanted))
    with _exchange(settings.shared_folder) as exchange, _connected(str(settings.dask_scheduler)) as client:
        _check_workers(client, exchange)
        futures = {}
        for number, (_, design) in enumerate(wanted):
            report(_STAGE, 0, len(wanted))
            # Worked out here, and sent along, because the user's own styles are in this home.
            _ = design.recipe, design.reading
            named = _synthesise.with_options(task_run_name=f"synthesise-sound: {_literal(design.label)}")
            futures[number] = client.submit(named, design, exchange, number, pure=False)
        for number, answer in _as_they_end(client, futures):
            yield wanted[number][0], _bring_home(TakeAudio.model_validate_json(answer), exchange.store(number))


def check_cluster() -> int:
    """The number of workers, if all could make a sound now."""
    settings = caller().settings
    with _exchange(settings.shared_folder) as exchange, _connected(str(settings.dask_scheduler)) as client:
        _check_workers(client, exchange)
        return len(client.nthreads())


@contextmanager
def _exchange(shared: Path | None) -> Iterator[Exchange]:
    hint = "Set `shared_folder` to the absolute path of a folder that this machine and every worker can write to."
    if not shared or not shared.is_absolute():
        raise HitpointError("invalid_settings", "Dask needs a shared folder.", "/shared_folder", hint)
    exchange = Exchange(shared / f"hitpoint-{secrets.token_hex(6)}", code_version())
    try:
        try:
            exchange.folder.mkdir()
            exchange.sign.touch()
        except OSError as error:
            raise _unavailable(f"Cannot write to the shared folder {shared}: {error.strerror}.", hint) from error
        yield exchange
    finally:
        with suppress(OSError):
            exchange.sign.unlink()
        shutil.rmtree(exchange.folder, ignore_errors=True)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Closing the client withdraws the tasks that have not started."""
    try:
        from prefect_dask.client import PrefectDaskClient
    except ImportError as error:
        hint = f"Install `hitpoint[dask]`, and run `hitpoint stop`. {_OR_LOCAL}"
        raise HitpointError("feature_unavailable", "Dask is not installed.", hint=hint) from error
    try:
        client: Any = PrefectDaskClient(address, timeout=_CONNECT_S, set_as_default=False)  # pyright: ignore[reportArgumentType]
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        tls = ", and name the certificates in Dask's own configuration" if address.startswith("tls:") else ""
        raise _unavailable(f"No Dask scheduler answers at {address}: {error}.", f"Start it{tls}.") from error
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close()


def _check_workers(client: Any, exchange: Exchange) -> None:
    with _naming_the_cluster():
        answers = client.run(check_worker, exchange, on_error="return")
    if not answers:
        raise _unavailable("The Dask scheduler has no workers.", "Start one with `dask worker`.")
    for address, error in answers.items():
        if isinstance(error, HitpointError):
            raise HitpointError(error.code, f"{error.message} It is {address}.", hint=error.hint)
        if error and not isinstance(error, OSError):  # One that has just died is the scheduler's concern.
            message = f"The Dask worker {address} cannot run this version of Hitpoint: {error!r}."
            raise _unavailable(message, "Install the same `hitpoint[dask]` there.")


def _as_they_end(client: Any, futures: dict[int, Any]) -> Iterator[tuple[int, str]]:
    total = len(futures)
    last_seen = time.monotonic()
    last_asked = time.monotonic()
    while futures:
        report(_STAGE, total - len(futures), total)
        number = next((number for number, future in futures.items() if future.done()), None)
        if number is not None:
            with _naming_the_cluster():
                answer = futures.pop(number).result()
            yield number, answer
            continue
        time.sleep(_POLL_S)
        if (now := time.monotonic()) - last_asked > 1:
            with _naming_the_cluster():
                last_asked = now
                last_seen = now if client.nthreads() else last_seen
            if now - last_seen > _NO_WORKERS_S:
                raise _unavailable(f"Dask has had no workers for {_NO_WORKERS_S} s.", "Start one, and run it again.")


def _bring_home(audio: TakeAudio, shared: AudioStore) -> TakeAudio:
    for digest in {audio.mix, *audio.layers.values()}:
        take_audio().put(shared.load(digest))
    shutil.rmtree(shared.folder, ignore_errors=True)
    return audio


@contextmanager
def _naming_the_cluster() -> Iterator[None]:
    try:
        yield
    except HitpointError:
        raise
    except Exception as error:
        message = f"The work on Dask failed: {type(error).__name__}: {error}"
        raise _unavailable(message, "Run it again: the sounds already made are kept.") from error


def _unavailable(message: str, hint: str) -> HitpointError:
    return HitpointError("cluster_unavailable", message, hint=f"{hint} {_OR_LOCAL}")


def _literal(label: str) -> str:
    """Prefect reads a run's name as a format string."""
    return one_line(label)[:60].replace("{", "{{").replace("}", "}}")
