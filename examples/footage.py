"""Drawn footage for the teaser. A clip's picture and sound depend only on its name and its source frame."""

import colorsys
import re
import zlib

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter

WIDTH, HEIGHT = SIZE = 384, 216
SOUND_RATE = 48_000
CARDS = {
    "studio_logo.mov": "A HITPOINT PICTURE",
    "card_this_summer.mov": "THIS SUMMER",
    "card_seven_miles.mov": "SEVEN MILES DOWN",
    "main_title.mov": "DEEP WATER",
    "release_date.mov": "COMING SOON",
}
_PLATE = 2 * WIDTH, 2 * HEIGHT
_FISH = 9
_PING_FRAMES = 31
_RINGING_FRAMES = 24


class Clip:
    """A camera that drifts through lit water, past a reef, a wreck's girders and fish."""

    def __init__(self, name: str) -> None:
        # The versions of a VFX shot are one scene, with a lamp that each version lights anew.
        scene, *version = re.split(r"_v(\d+)", name)
        self._seed = zlib.crc32(scene.encode())
        rng = np.random.default_rng(self._seed)
        hue = rng.uniform(0.42, 0.68)
        self._card = CARDS.get(name)
        self._water = _water(rng, hue, 0.45 if self._card else 1)
        if version:
            self._water = _with_lamp(self._water, np.random.default_rng(int(version[0])))
        self._layers = [] if self._card else [_reef(rng, hue), _girders(rng, hue)]
        self._turns = rng.uniform(0.014, 0.022) * rng.choice([-1, 1]), rng.uniform(0.05, 0.08)
        self._fish = rng.uniform(0, 1, (_FISH, 4))
        self._fish_colour = _rgb(hue + rng.uniform(0.4, 0.6), 0.6, 1)
        self._font = ImageFont.load_default(30)

    def picture(self, frame: int) -> Image.Image:
        camera = 0.8 * np.exp(1j * self._turns[0] * frame) + 0.1 * np.exp(1j * self._turns[1] * frame)
        picture = _seen(self._water, 0.5 * camera)
        for depth, layer in zip((0.75, 1), self._layers, strict=False):
            near = _seen(layer, depth * camera)
            picture.paste(near, mask=near)
        draw = ImageDraw.Draw(picture)
        if self._card:
            draw.text((WIDTH / 2, HEIGHT / 2), self._card, (235, 245, 250), self._font, anchor="mm")
            return picture
        for start, depth, pace, size in self._fish:
            x = (start * WIDTH + frame * (1 + 2 * pace)) % (WIDTH + 60) - 30
            y = depth * HEIGHT + 6 * np.sin(frame / 7 + 9 * start)
            half = 5 + 8 * size
            draw.ellipse((x - half, y - half / 3, x + half, y + half / 3), self._fish_colour)
            tail = [(x - half / 2, y), (x - 1.6 * half, y - half / 2), (x - 1.6 * half, y + half / 2)]
            draw.polygon(tail, self._fish_colour)
        return picture

    def sound(self, first: int, frames: int, frame_samples: int) -> np.ndarray:
        """The wash of water, and a sonar's ping."""
        numbers = range(first - _RINGING_FRAMES, first + frames)
        noise = np.concatenate([np.random.default_rng([self._seed, n]).normal(size=frame_samples) for n in numbers])
        age_s = (numbers[0] * frame_samples + np.arange(len(noise))) % (_PING_FRAMES * frame_samples) / SOUND_RATE
        ping = np.sin(2 * np.pi * (700 + self._seed % 900) * age_s) * np.exp(-7 * age_s)
        return (lfilter([0.002], [1, -0.98], noise) + 0.03 * ping)[_RINGING_FRAMES * frame_samples :]


def _rgb(hue: float, saturation: float, value: float) -> tuple[int, ...]:
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def _noise(rng: np.random.Generator, *blur: float) -> np.ndarray:
    """The size of a plate, with a standard deviation of 1."""
    noise = gaussian_filter(rng.standard_normal((HEIGHT, WIDTH), np.float32), blur)
    return np.asarray(Image.fromarray(noise / noise.std()).resize(_PLATE, Image.Resampling.BICUBIC))


def _water(rng: np.random.Generator, hue: float, light: float) -> Image.Image:
    depth = np.linspace(0, 1, _PLATE[1])[:, None]
    ripples = np.exp(-6 * _noise(rng, 5, 11) ** 2)
    glow = 0.85 - 0.7 * depth + 0.1 * _noise(rng, 70, 4) + 0.08 * _noise(rng, 14, 14) + 0.2 * ripples * (1 - depth)
    glow = np.clip(light * glow, 0, 1)[..., None]
    colours = glow * _rgb(hue, 0.85, 0.85) + glow**3 * _rgb(hue - 0.25, 0.4, 0.6)
    return Image.fromarray(colours.clip(0, 255).astype(np.uint8))


def _with_lamp(water: Image.Image, rng: np.random.Generator) -> Image.Image:
    rows, columns = np.ogrid[: _PLATE[1], : _PLATE[0]]
    x, y = rng.uniform(0.35, 0.65, 2) * _PLATE
    glow = np.exp(-np.hypot(rows - y, columns - x) / 45)[..., None] * (255, 170, 60)
    return ImageChops.screen(water, Image.fromarray(glow.astype(np.uint8)))


def _reef(rng: np.random.Generator, hue: float) -> Image.Image:
    is_rock = np.linspace(-9, 5, _PLATE[1])[:, None] + _noise(rng, 22, 9) + 0.15 * _noise(rng, 2, 2)
    shade = (1 + 0.25 * _noise(rng, 3, 3))[..., None] * _rgb(hue + 0.06, 0.7, 0.3)
    return Image.fromarray(np.dstack([shade, 2000 * is_rock]).clip(0, 255).astype(np.uint8))


def _girders(rng: np.random.Generator, hue: float) -> Image.Image:
    plate = Image.new("RGBA", _PLATE)
    draw = ImageDraw.Draw(plate)
    lean = rng.uniform(-150, 150)
    for left in (np.arange(4) + rng.uniform(0, 0.7, 4)) * _PLATE[0] / 4:
        top = rng.uniform(0, 0.5) * _PLATE[1]
        rungs = np.linspace((left + lean, top), (left, _PLATE[1]), 9)
        braces = rungs + np.array([[0, 0], [30, 0]] * 5)[:9]
        for line, width in ((rungs, 6), (rungs + np.array([30, 0]), 6), (braces, 3)):
            draw.line(line.ravel().tolist(), _rgb(hue, 0.8, 0.1), width)
    return plate


def _seen(plate: Image.Image, camera: complex) -> Image.Image:
    left = round(WIDTH * (1 + camera.real) / 2)
    top = round(HEIGHT * (1 + camera.imag) / 2)
    return plate.crop((left, top, left + WIDTH, top + HEIGHT))
