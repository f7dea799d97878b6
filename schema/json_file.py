"""Reads JSON that a person may have written: a key that stands twice is a fault."""

import json
from typing import Any

from . import limits
from .errors import HitpointError
from .text import quoted


def refusal(message: str, hint: str, where: str = "") -> HitpointError:
    return HitpointError("invalid_request", message, where, hint)


def too_deep(what: str = "file") -> HitpointError:
    return refusal(f"The {what} is nested too deeply.", "Check that it is a cue sheet.")


def read_json(content: bytes, what: str) -> Any:
    """`what` names the text in messages."""
    try:
        data = json.loads(content, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError as error:
        raise refusal(f"The {what} is not Unicode text (byte {error.start}).", "Save it as UTF-8.") from error
    except ValueError as error:
        raise refusal(f"The {what} is not valid JSON: {error}.", "Check the commas and quotes there.") from error
    except RecursionError as error:
        raise too_deep(what) from error
    level = [data]
    for _ in range(limits.SHEET_DEPTH):
        nested = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        level = [child for children in nested for child in children]
    if level:
        raise too_deep(what)
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise refusal(f"The key {quoted(key)} stands twice in one object.", "Keep one of them.")
        data[key] = value
    return data
