"""Fields of a recipe that have a range."""

from dataclasses import field


def number(default: float, low: float, high: float) -> float:
    return field(default=default, metadata={"range": (low, high)})


def amount(default: float = 0.0) -> float:
    return number(default, 0.0, 1.0)
