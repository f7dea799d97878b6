"""The space that belongs to a sound: a few reflections, and a wide tail that darkens as it fades."""

import numpy as np

from .noise import GRID_HZ, column_s, high_pass, knots_for, low_pass, moving_filter, white
from .parts import Rng, convolved, decay, energy, faded, frames_in, impulses, mixed, rise, seconds, with_energy
from .recipe import Recipe

_LEAST_SPACE = 0.01


class Room:
    def __init__(self, recipe: Recipe, rng: Rng, frames: int) -> None:
        self._space = recipe.space
        self._frames = frames
        self._response = _response(recipe, rng, frames) if recipe.space >= _LEAST_SPACE else None

    def around(self, audio: np.ndarray, send: float = 1.0) -> np.ndarray:
        """The audio with its reverberation. Bass is left dry."""
        if self._response is None:
            return audio
        wet = convolved(audio[0], self._response, self._frames)
        most = send * self._space * energy(audio)
        return mixed(audio, with_energy(wet, min(send * self._space * energy(wet), most)))


def _response(recipe: Recipe, rng: Rng, most_frames: int) -> np.ndarray:
    frames = min(most_frames, frames_in(1.1 * recipe.space_s))
    time = seconds(frames)
    knots = knots_for(frames, first_step=960)
    gap_s = 0.004 + 0.006 * min(recipe.space_s, 4)
    at_s = gap_s * (1 + rng.exponential(2.5, (2, 7)))
    echoes = np.stack([impulses(row, rng.normal(0, 9, len(row)), frames) for row in at_s])
    source = white(rng, 2, frames) * rise(time - gap_s / 2, 3 * gap_s) + echoes
    rt60_s = recipe.space_s / np.hypot(1, GRID_HZ / (500 + 0.8 * recipe.top_hz))
    tail = moving_filter(source, knots, decay(column_s(knots), rt60_s) * high_pass(170) * low_pass(8000, 1))
    tail[1] *= recipe.width
    tail *= rise(time, gap_s)
    # About unit gain for a sound in the middle of the spectrum.
    return faded(tail * float(np.sqrt(0.4 / np.square(tail).sum())))
