"""Finds how the new movie as a whole frames the old one's picture."""

import numpy as np

from ..fingerprint import HEIGHT, WIDTH
from .film import Area, Film, Floats
from .views import Framing, View, likeness, register

REFRAMES = [
    (zoom, x * 0.045, y * 0.045)
    for zoom in (1.11, 0.9)
    for x, y in ((0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1), (0, -1), (0, 1), (-1, 0), (1, 0))
]
"""A tenth closer or wider, about the centre, a corner or an edge."""
_OLD_SAMPLES = 2400
_NEW_SAMPLES = 96
_PAIRS = 16


def calibrate(old: Film, new: Film) -> tuple[View, View]:
    """A view of each movie, of all the picture that both have."""
    framing = _framing(old, new)
    ours = old.area
    theirs = new.area
    zoom_x, zoom_y, shift_x, shift_y = framing
    window = Area(
        max(ours.left, 0.5 + (theirs.left - 0.5 - shift_x) / zoom_x) + 0.5 / WIDTH,
        min(ours.right, 0.5 + (theirs.right - 0.5 - shift_x) / zoom_x) - 0.5 / WIDTH,
        max(ours.top, 0.5 + (theirs.top - 0.5 - shift_y) / zoom_y) + 0.5 / HEIGHT,
        min(ours.bottom, 0.5 + (theirs.bottom - 0.5 - shift_y) / zoom_y) - 0.5 / HEIGHT,
    )
    shown = View(new, window, framing, View(old, window).shown).shown
    return View(old, window, others=shown), View(new, window, framing, shown)


def _framing(old: Film, new: Film) -> Framing:
    centre = View(old, old.area.inset(0.08, 0.12))
    stride = max(1, len(old) // _OLD_SAMPLES)
    known = centre.detail(old.luma[::stride])
    keys = new.luma[np.linspace(0, len(new) - 1, min(len(new), _NEW_SAMPLES)).astype(int)]

    def alike(framing: Framing) -> Floats:
        return likeness(View(new, centre.window, framing, centre.shown).detail(keys), known)

    def worth(framing: Framing) -> float:
        return float(-np.log(1.02 - alike(framing).max(1)).mean())

    plain = max(_plain_framings(old, new), key=worth)
    guess = max([plain, *(plain.reframed(*reframe) for reframe in REFRAMES)], key=worth)
    found = alike(guess)
    best = np.argsort(-found.max(1))[: 2 * _PAIRS : 2]
    around = [np.s_[max(0, (at - 2) * stride - 4) : (at + 2) * stride + 5] for at in found.argmax(1)[best]]
    nearby = [centre.detail(old.luma[frames]) for frames in around]
    view = View(new, centre.window, guess, centre.shown)
    for _ in range(2):
        fits = []
        for key, details in zip(keys[best], nearby, strict=True):
            closest = details[likeness(view.detail(key[None]), details).argmax()]
            fitted, how_alike = register(view, key, closest)
            fits += [fitted.framing] * (how_alike > 0.7)
        view = view.reframed(Framing(*np.median(fits, 0).tolist())) if fits else view
    return view.framing if worth(view.framing) > worth(plain) + 0.02 else plain


def _plain_framings(old: Film, new: Film) -> list[Framing]:
    """Frame on frame, as under a matte; picture on picture, as in a letterbox; and cropped to a width or a height."""
    ours = old.area
    theirs = new.area
    zoom_x = (theirs.right - theirs.left) / (ours.right - ours.left)
    zoom_y = (theirs.bottom - theirs.top) / (ours.bottom - ours.top)
    wider = new.aspect / old.aspect
    zooms = ((zoom_x, zoom_y), (zoom_x, zoom_x * wider), (zoom_y / wider, zoom_y), (1, wider), (1 / wider, 1))
    x = ((ours.left + ours.right - 1) / 2, (theirs.left + theirs.right - 1) / 2)
    y = ((ours.top + ours.bottom - 1) / 2, (theirs.top + theirs.bottom - 1) / 2)
    centred = (Framing(across, down, x[1] - across * x[0], y[1] - down * y[0]) for across, down in zooms)
    return list(dict.fromkeys([Framing(), *centred]))
