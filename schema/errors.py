"""The one error type, and a collector that lets a reader report all its faults together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from typing import Any

_FAULTS_IN_MESSAGE = 10
_RETRY_AFTER_S = {"busy": 30, "rate_limited": 1, "app_starting": 10}


@dataclass(frozen=True)
class Fault:
    code: str
    message: str
    field: str | None = None
    """A JSON pointer into the request, like `/cues/3/at_timecode`."""
    hint: str | None = None


class HitpointError(Exception):
    """A refusal or a failure with a cause that the user can act on."""

    def __init__(
        self, code: str, message: str, field: str | None = None, hint: str | None = None, faults: Sequence[Fault] = ()
    ) -> None:
        super().__init__(code, message, field, hint, faults)
        self.code = code
        self.message = message
        self.field = field
        self.hint = hint
        self.faults = tuple(faults) or (Fault(code, message, field, hint),)

    def __str__(self) -> str:
        where = f"{self.field}: " if self.field and len(self.faults) == 1 else ""
        return f"{self.code}: {where}{self.message}"

    @classmethod
    def of(cls, faults: Sequence[Fault]) -> "HitpointError":
        """One error for many faults. Its code, field and hint are those of the first wrong argument."""
        lead = next((fault for fault in faults if fault.code == "invalid_request"), faults[0])
        message = lead.message
        if len(faults) > 1:
            listed = " ".join(f"{fault.field}: {fault.message}" for fault in faults[:_FAULTS_IN_MESSAGE])
            more = " The rest are under `faults`." if len(faults) > _FAULTS_IN_MESSAGE else ""
            message = f"{len(faults)} faults. {listed}{more}"
        return cls(lead.code, message, lead.field, lead.hint, faults)

    @classmethod
    def from_json(cls, error: dict[str, Any]) -> "HitpointError":
        faults = [Fault(**fault) for fault in error.get("faults", ())]
        return cls(error["code"], error["message"], error["field"], error["hint"], faults)

    def to_json(self) -> dict[str, Any]:
        error: dict[str, Any] = asdict(Fault(self.code, self.message, self.field, self.hint))
        if self.code in _RETRY_AFTER_S:
            error["retry_after_s"] = _RETRY_AFTER_S[self.code]
        if len(self.faults) > 1:
            error["faults"] = [asdict(fault) for fault in self.faults]
        return error


class Faults:
    """Collects faults, so that one run reports everything that is wrong with a request."""

    def __init__(self) -> None:
        self._found: dict[Fault, None] = {}
        self.damaged: set[str] = set()
        """Pointers to objects that lost a bad key in validation."""

    def __len__(self) -> int:
        return len(self._found)

    def add(self, field: str | None, message: str, hint: str | None, code: str = "invalid_request") -> None:
        self._found[Fault(code, message, field, hint)] = None

    def missing(self, *parents: str, field: str, message: str, hint: str) -> None:
        """Report something absent, unless it may be absent only because it was misspelt or wrong."""
        if self.damaged.isdisjoint(parents):
            self.add(field, message, hint)

    def raise_any(self) -> None:
        if self._found:
            raise HitpointError.of(sorted(self._found, key=_reading_order))


@contextmanager
def blaming(field: str | None) -> Iterator[None]:
    """What is refused in the block is the fault of this field."""
    try:
        yield
    except HitpointError as error:
        raise HitpointError(error.code, error.message, field, error.hint) from None


@contextmanager
def inside(field: str) -> Iterator[None]:
    """The block checks one part of a request, so its faults' pointers count from this field."""
    try:
        yield
    except HitpointError as error:
        raise HitpointError.of([replace(fault, field=field + (fault.field or "")) for fault in error.faults]) from None


def _reading_order(fault: Fault) -> int:
    cue = re.match(r"/cues/(\d+)", fault.field or "")
    return int(cue[1]) if cue else -1


def did_you_mean(word: str, choices: Iterable[str], *, most: int = 30, cutoff: float = 0.6) -> str:
    """A hint that names the nearest choice, or else what there is to choose from."""
    by_lower = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word[:100].lower(), by_lower, n=1, cutoff=cutoff)
    near = near or [choice for choice in by_lower if len(word) > 2 and word.lower() in choice]
    if near:
        return f"Did you mean `{by_lower[near[0]]}`?"
    if not by_lower:
        return "There are none yet."
    return f"Choose from: {', '.join(list(by_lower.values())[:most])}{', ...' if len(by_lower) > most else '.'}"
