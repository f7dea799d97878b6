"""A recursive filter as matrix products, which for long stereo audio is several times faster than a sample loop.

The audio is cut into short rows. A row's output is its own samples through the start of the impulse response, plus
the ringing of the state that earlier rows left. Those states are summed over 1, 2, 4... rows until they have died.
"""

import numpy as np
from scipy import signal

from .audio import Audio

ROW = 32
_DEAD = 1e-9


class BlockFilter:
    def __init__(self, sos: np.ndarray) -> None:
        states = 2 * len(sos)

        def respond(rows: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """The output and the final state of each row, for interleaved stereo."""
            output, final = signal.sosfilt(sos, rows, zi=state.reshape(len(rows), -1, 2).transpose(1, 0, 2))
            return np.kron(output, np.eye(2)), np.kron(final.transpose(1, 0, 2).reshape(len(rows), -1), np.eye(2))

        self._direct, self._to_state = (m.astype(np.float32) for m in respond(np.eye(ROW), np.zeros((ROW, states))))
        ringing, carry = respond(np.zeros((states, ROW)), np.eye(states))
        self._ringing = ringing.astype(np.float32)
        self._carries = []
        while np.abs(carry).max() > _DEAD:
            self._carries.append(carry)
            carry = carry @ carry

    def apply(self, audio: Audio) -> Audio:
        """Filter stereo audio whose length is a multiple of `ROW`, from a state of rest."""
        rows = audio.reshape(-1, 2 * ROW)
        state = (rows @ self._to_state).astype(np.float64)
        for doubling, carry in enumerate(self._carries):
            state[1 << doubling :] += state[: -(1 << doubling)] @ carry
        output = rows @ self._direct
        output[1:] += state[:-1].astype(np.float32) @ self._ringing
        return output.reshape(-1, 2)
