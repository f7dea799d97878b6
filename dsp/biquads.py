"""Second-order filters over long stereo audio, from a state of rest. Both channels run in one pass, in doubles.

Sections are SciPy's: `b0, b1, b2, 1, a1, a2`.
"""

import numpy as np

from .audio import Audio, as_stereo
from .compiled import kernel

_FLUSH_FRAMES = 128


def filtered(audio: Audio, section: np.ndarray, lead: int = 0) -> Audio:
    """The output of one section, behind `lead` frames of silence."""
    output = np.empty((lead + len(audio), 2), np.float32)
    output[:lead] = 0
    _filter(_flat(audio), tuple(section.tolist()), _FLUSH_FRAMES, output[lead:].reshape(-1))
    return output


def filtered_energies(audio: Audio, sections: np.ndarray, cell: int) -> np.ndarray:
    """The sum of squares in each `cell` frames of the output of two sections; the last cell may be short."""
    energies = np.empty(-(-len(audio) // cell), np.float32)
    (first, second) = map(tuple, sections.tolist())
    _energies(_flat(audio), first, second, cell, energies)
    return energies


def _flat(audio: Audio) -> np.ndarray:
    return np.ascontiguousarray(as_stereo(audio), np.float32).reshape(2 * len(audio))


@kernel("contract")
def _step(section: tuple[float, ...], x: float, state: tuple[float, float]) -> tuple[float, tuple[float, float]]:
    b0, b1, b2, _, a1, a2 = section
    y = b0 * x + state[0]
    return y, (b1 * x + state[1] - a1 * y, b2 * x - a2 * y)


@kernel()
def _flushed(state: tuple[float, float]) -> tuple[float, float]:
    """In silence a state decays to subnormal numbers, on which a processor is up to a hundred times slower."""
    return (0.0, 0.0) if abs(state[0]) + abs(state[1]) < 1e-25 else state


@kernel()
def _filter(samples: np.ndarray, section: tuple[float, ...], run: int, output: np.ndarray) -> None:
    left = right = (0.0, 0.0)
    for first in range(0, len(samples), 2 * run):
        into = samples[first : first + 2 * run]
        out = output[first : first + 2 * run]
        for frame in range(len(into) // 2):
            out[2 * frame], left = _step(section, into[2 * frame], left)
            out[2 * frame + 1], right = _step(section, into[2 * frame + 1], right)
        left, right = _flushed(left), _flushed(right)


@kernel("contract")
def _energies(
    samples: np.ndarray, first: tuple[float, ...], second: tuple[float, ...], cell: int, energies: np.ndarray
) -> None:
    left_1 = left_2 = right_1 = right_2 = (0.0, 0.0)
    for number in range(len(energies)):
        into = samples[2 * cell * number : 2 * cell * (number + 1)]
        energy = 0.0
        for frame in range(len(into) // 2):
            left, left_1 = _step(first, into[2 * frame], left_1)
            right, right_1 = _step(first, into[2 * frame + 1], right_1)
            left, left_2 = _step(second, left, left_2)
            right, right_2 = _step(second, right, right_2)
            energy += left * left + right * right
        energies[number] = energy
        left_1 = _flushed(left_1)
        left_2 = _flushed(left_2)
        right_1 = _flushed(right_1)
        right_2 = _flushed(right_2)
