"""The records of watched folders and their turnovers."""

from typing import Any, TypeVar

from ..schema.base import Record
from ..schema.errors import HitpointError
from ..schema.text import quoted
from ..schema.watching import WATCH_FORMAT, Lookout, TurnoverRecord, Watch
from .database import run
from .reels import records

R = TypeVar("R", bound=Record)


def save(watch: Watch) -> Watch:
    records.put(None, "watch", watch.watch_id, watch.model_dump(mode="json"))
    return watch


def get(watch_id: str) -> Watch:
    return _read(Watch, records.find("watch", watch_id) or {})


def active() -> list[Watch]:
    return list(map(get, active_ids()))


def active_ids() -> list[str]:
    query = "SELECT name FROM reel_records WHERE reel = 0 AND kind = 'watch' AND NOT json_extract(record, '$.ended')"
    return [watch_id for (watch_id,) in run(f"{query} ORDER BY id")]


def lookout(watch_id: str) -> Lookout:
    return Lookout(**records.find("watch lookout", watch_id) or {})


def save_lookout(watch_id: str, seen: Lookout) -> None:
    if seen != lookout(watch_id):
        records.put(None, "watch lookout", watch_id, seen.model_dump(mode="json"))


def turnovers(watch_id: str) -> list[TurnoverRecord]:
    """Oldest first."""
    return [_read(TurnoverRecord, found) for found in records.of(None, _kind(watch_id)).values()]


def turnover(turnover_id: str) -> TurnoverRecord:
    """Its id is that of its watch, and its number."""
    if found := records.find(_kind(turnover_id.rpartition("-")[0]), turnover_id):
        return _read(TurnoverRecord, found)
    message = f"There is no turnover {quoted(turnover_id)}."
    raise HitpointError("not_found", message, "/turnover_id", "`hitpoint watches` lists them.")


def update(turnover: TurnoverRecord, **fields: Any) -> TurnoverRecord:
    turnover = turnover.model_copy(update=fields)
    records.put(None, _kind(turnover.watch_id), turnover.turnover_id, turnover.model_dump(mode="json"))
    return turnover


def _kind(watch_id: str) -> str:
    return f"watch turnover {watch_id}"


def _read(model: type[R], found: dict[str, Any]) -> R:
    if found["format_version"] > WATCH_FORMAT:
        raise HitpointError("invalid_request", "A watch was stored by a later Hitpoint.", hint="Upgrade Hitpoint.")
    return model.model_validate(found)
