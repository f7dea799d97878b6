"""Finds how the new movie as a whole frames the old one's picture."""

from dataclasses import replace

import numpy as np

from ..fingerprint import HEIGHT, WIDTH, Thumbnails
from .film import Area, Film, Floats
from .views import Framing, View, likeness, register

REFRAMES = [
    (zoom, x * 0.045, y * 0.045)
    for zoom in (1.11, 0.9)
    for x, y in ((0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1), (0, -1), (0, 1), (-1, 0), (1, 0))
]
"""A tenth closer or wider, about the centre, a corner or an edge."""
_OLD_SAMPLES = 1600
_NEW_SAMPLES = 96
_PAIRS = 16
_AROUND = 12
_NUDGES = (0.016, 0.008, 0.004, 0.002)
_TIGHT = 0.01
_SAME = 0.7


def calibrate(old: Film, new: Film) -> tuple[View, View]:
    """A view of each movie, of all the picture that both have."""
    framing, pairs = _framing(old, new)
    ours = old.interior
    theirs = new.interior
    zoom_x, zoom_y, shift_x, shift_y = framing
    window = Area(
        max(ours.left, 0.5 + (theirs.left - 0.5 - shift_x) / zoom_x) + 0.5 / WIDTH,
        min(ours.right, 0.5 + (theirs.right - 0.5 - shift_x) / zoom_x) - 0.5 / WIDTH,
        max(ours.top, 0.5 + (theirs.top - 0.5 - shift_y) / zoom_y) + 0.5 / HEIGHT,
        min(ours.bottom, 0.5 + (theirs.bottom - 0.5 - shift_y) / zoom_y) - 0.5 / HEIGHT,
    )
    shown = View(new, window, framing, View(old, window).shown).shown
    return _graded_alike(View(old, window, others=shown), View(new, window, framing, shown), *pairs)


def _framing(old: Film, new: Film) -> tuple[Framing, tuple[Thumbnails, Thumbnails]]:
    """Also some old frames, and new ones that are like them."""
    centre = View(old, old.area.inset(0.08, 0.14))
    stride = max(1, len(old) // _OLD_SAMPLES)
    grids = centre.grids(old.luma[::stride])
    known = centre.detail_of(grids)
    keys = new.luma[np.linspace(0, len(new) - 1, min(len(new), _NEW_SAMPLES)).astype(int)]

    def seen(framing: Framing) -> View:
        return View(new, centre.window, framing, centre.shown)

    def alike(framing: Framing) -> Floats:
        view = seen(framing)
        return likeness(view.detail(keys), known * view.shown.ravel())

    def worth(framing: Framing) -> float:
        return float(-np.log(1.05 - alike(framing).max(1)).mean())

    plain = max(_plain_framings(old, new), key=worth)
    view = seen(max([plain, *(plain.reframed(*reframe) for reframe in REFRAMES)], key=worth))
    found = alike(view.framing)
    # Not only the very best, which may all be of one pan that makes up for a wrong framing.
    best = np.argsort(-found.max(1))[: 4 * _PAIRS : 4]
    nearby = [
        old.luma[max(0, (at - 2) * stride - _AROUND) : (at + 2) * stride + _AROUND] for at in found.argmax(1)[best]
    ]

    def closest(key: Thumbnails, frames: Thumbnails) -> Thumbnails:
        return frames[likeness(view.detail(key[None]), view.detail_of(centre.grids(frames))).argmax()]

    for _ in range(2):
        fits = [
            register(view, key, centre.grids(closest(key, some))) for key, some in zip(keys[best], nearby, strict=True)
        ]
        if framings := [fitted.framing for fitted, how_alike in fits if how_alike > _SAME]:
            view = seen(Framing(*np.median(framings, 0).tolist()))
    view = _polished(view, keys[best], [centre.detail(some) for some in nearby])
    view = view if worth(view.framing) > worth(plain) + 0.02 else seen(plain)
    found = alike(view.framing)
    paired = found.max(1) > max(_SAME, np.percentile(found.max(1), 30) - 0.01)
    return view.framing, (old.luma[found.argmax(1)[paired] * stride], keys[paired])


def _polished(view: View, keys: Thumbnails, nearby: list[Floats]) -> View:
    """In a pan, a wrong frame fits as well under a wrong framing. Only the right one fits all shots at once."""

    def misfit(view: View) -> float:
        pairs = zip(view.detail(keys), nearby, strict=True)
        return float(
            np.mean([np.log(1.003 - likeness(key[None], some * view.shown.ravel()).max()) for key, some in pairs])
        )

    least = misfit(view)
    ways = np.array([[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    for nudge in np.repeat(_NUDGES, 2) if least > np.log(_TIGHT) else ():
        for way in (*ways, *-ways):
            nudged = view.reframed(Framing(*(view.framing + nudge * way).tolist()))
            if (own := misfit(nudged)) < least:
                view, least = nudged, own
    return view


def _graded_alike(old: View, new: View, before: Thumbnails, after: Thumbnails) -> tuple[View, View]:
    """One is given the other's grade, if that helps. Crushed shadows cannot be brought back, so both ways are tried."""
    if not (len(before) and old.shown.any()):
        return old, new
    shares = 50 - 50 * np.cos(np.linspace(0.02, 0.98, 25) * np.pi)
    ours, theirs = (
        np.percentile(view.grids(frames)[:, old.shown > 0], shares) for view, frames in ((old, before), (new, after))
    )

    def misfit(views: tuple[View, View]) -> float:
        return float(np.log(1.003 - likeness(views[0].detail(before), views[1].detail(after)).diagonal()).mean())

    graded = min(
        (replace(old, grade=_curve(ours, theirs)), new), (old, replace(new, grade=_curve(theirs, ours))), key=misfit
    )
    return graded if misfit(graded) < misfit((old, new)) - 0.02 else (old, new)


def _curve(levels: Floats, to: Floats) -> Floats:
    """Beyond the levels that were seen, it goes on with a slope of 1."""
    ends = np.interp(np.arange(256), [levels[0] - 256, *levels, levels[-1] + 256], [to[0] - 256, *to, to[-1] + 256])
    return np.clip(ends, 0, 255).astype(np.float32)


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
