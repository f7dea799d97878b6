"""An X server with no monitor, whose pixels are read from outside the programs that draw them."""

import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from browsers import program

WIDTH = 1400
HEIGHT = 900


@dataclass
class Screen:
    display: str
    pixels: np.ndarray
    """Rows by columns by red, green and blue. They change as the screen does."""

    def box_of(self, colour):
        """The rows and the columns that a colour spans, as ranges. None if it is not on the screen."""
        found = (self.pixels == colour).all(axis=2)
        places = (np.flatnonzero(found.any(axis)) for axis in (1, 0))
        return [range(place[0], place[-1] + 1) for place in places] if found.any() else None


@contextmanager
def virtual_screen(folder):
    command = [program("Xvfb", "XVFB"), "-displayfd", "1", "-nolisten", "tcp"]
    command += ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start."
            # The file is a window dump, which ends with four bytes for each pixel, blue first.
            dump = np.memmap(folder / "Xvfb_screen0", mode="r")
            yield Screen(f":{number}", dump[-HEIGHT * WIDTH * 4 :].reshape(HEIGHT, WIDTH, 4)[..., 2::-1])
        finally:
            server.terminate()
