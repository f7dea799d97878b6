"""Long jobs stand still at their progress points while a short one runs, since all share one interpreter."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_TURN_S = 3.0
"""If short jobs keep coming, or one proves slow, long jobs stand and run in turns of this length."""
_LINGER_S = 0.1
"""For the short job's answer to reach its client."""
_BREAK_S = 1.0
"""After this long with no short job, the next one gets a whole turn."""
_LOOK_S = 0.02


class RightOfWay:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._since = 0.0
        self._released = -_BREAK_S

    @contextmanager
    def taken(self) -> Iterator[None]:
        with self._lock:
            if not self._holders and time.monotonic() - self._released > _BREAK_S:
                self._since = time.monotonic()
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._released = time.monotonic()
                self._holders -= 1

    def give(self, stop: threading.Event) -> None:
        """The wait is bounded, so a job that stands with a lock in hand cannot block the short job for good."""
        while self._is_taken() and not stop.wait(_LOOK_S):
            pass

    def _is_taken(self) -> bool:
        now = time.monotonic()
        is_wanted = self._holders > 0 or now - self._released < _LINGER_S
        return is_wanted and (now - self._since) % (2 * _TURN_S) < _TURN_S
