"""Second-order filters over long audio, from a state of rest. Channels run together, in doubles.

Sections are SciPy's: `b0, b1, b2, 1, a1, a2`. The channels' states are a tuple that turns by one with each sample:
it stays in registers, which an array does not, at half the speed.
"""

import numpy as np

from .audio import Audio
from .compiled import inlined, kernel

_FLUSH_FRAMES = 128
_REST = (0.0, 0.0)


def filtered(audio: Audio, section: np.ndarray, lead: int = 0) -> Audio:
    """The output of one section, behind `lead` frames of silence."""
    output = np.empty((lead + len(audio), audio.shape[1]), np.float32)
    output[:lead] = 0
    _filter(_flat(audio), tuple(section.tolist()), (_REST,) * audio.shape[1], output[lead:].reshape(-1))
    return output


def filtered_energies(audio: Audio, weights: tuple[float, ...], sections: np.ndarray, cell: int) -> np.ndarray:
    """The sum of squares, weighted by channel, in each `cell` frames out of the sections; the last may be short."""
    assert len(weights) == audio.shape[1]
    energies = np.zeros(-(-len(audio) // cell), np.float32)
    samples = _flat(audio)
    stages = tuple(map(tuple, sections.tolist()))
    # The states of more than two channels do not fit in the registers.
    for first in range(0, len(weights), 2):
        pair = weights[first : first + 2]
        _add_energies(samples[first:], len(weights), stages, (_REST,) * len(stages) * len(pair), pair, cell, energies)
    return energies


def _flat(audio: Audio) -> np.ndarray:
    return np.ascontiguousarray(audio, np.float32).reshape(-1)


@inlined("contract")
def _step(section: tuple, x: float, states: tuple) -> tuple[float, tuple]:
    b0, b1, b2, _, a1, a2 = section
    y = b0 * x + states[0][0]
    return y, states[1:] + ((b1 * x + states[0][1] - a1 * y, b2 * x - a2 * y),)  # noqa: RUF005 (Numba cannot unpack)


@inlined()
def _flushed(states: tuple) -> tuple:
    """In silence a state decays to subnormal numbers, on which a processor is up to a hundred times slower."""
    for state in states:
        states = states[1:] + (_REST if abs(state[0]) + abs(state[1]) < 1e-25 else state,)  # noqa: RUF005
    return states


@kernel()
def _filter(samples: np.ndarray, section: tuple, states: tuple, output: np.ndarray) -> None:
    channels = len(states)
    for first in range(0, len(samples), channels * _FLUSH_FRAMES):
        into = samples[first : first + channels * _FLUSH_FRAMES]
        out = output[first : first + channels * _FLUSH_FRAMES]
        for frame in range(len(into) // channels):
            for channel in range(channels):
                out[channels * frame + channel], states = _step(section, into[channels * frame + channel], states)
        states = _flushed(states)


@kernel("contract")
def _add_energies(
    samples: np.ndarray, channels: int, sections: tuple, states: tuple, weights: tuple, cell: int, out: np.ndarray
) -> None:
    """Of the first channels, one for each weight."""
    for number in range(len(out)):
        into = samples[channels * cell * number : channels * cell * (number + 1)]
        energy = 0.0
        for frame in range(-(-len(into) // channels)):
            power = 0.0
            for channel in range(len(weights)):
                y = np.float64(into[np.uintp(channels * frame + channel)])
                for section in sections:
                    y, states = _step(section, y, states)
                power += weights[channel] * y * y
            energy += power
        out[number] += energy
        states = _flushed(states)
