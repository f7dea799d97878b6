"""Runs steps that do not depend on each other on two cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def together(one: Callable[[], A], other: Callable[[], B]) -> tuple[A, B]:
    """Both run in the job's context, so both can be stopped."""
    with ThreadPoolExecutor(1) as pool:
        beside = pool.submit(copy_context().run, other)
        return one(), beside.result()
