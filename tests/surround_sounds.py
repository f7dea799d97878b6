"""A cue's sound in a layout, made with no flow run, and the measures that compare it with its stereo self."""

from typing import NamedTuple

import numpy as np
from scipy import signal

from hitpoint.reels.rendering import check_sheet
from hitpoint.sheets.pan_orders import pan_order
from hitpoint.sheets.panning import is_panned
from hitpoint.sheets.rendered import sound_orders, with_sounds
from hitpoint.sounds import placeable
from hitpoint.sounds.design import Design
from hitpoint.sounds.making import designed_take, make_audio
from hitpoint.sounds.panned import render_panned
from hitpoint.sounds.shaped import render_shape
from hitpoint.store import takes
from support import RATE, sheet_of

HALF = 0.5**0.5
L, R, C, LFE = range(4)
_K_WEIGHTING = [
    [1.53512485958697, -2.69169618940638, 1.19839281085285, 1, -1.69065929318241, 0.73248077421585],
    [1, -2, 1, 1, -1.99004745483398, 0.99007225036621],
]
_WEIGHTS = {2: [1, 1], 6: [1, 1, 1, 0, 1.41, 1.41], 8: [1, 1, 1, 0, 1, 1, 1.41, 1.41]}


class Played(NamedTuple):
    audio: np.ndarray
    sync: int
    warnings: list[str]


def played(channels="stereo", **cue):
    sheet = sheet_of({"at_seconds": 10} | cue, timeline={"duration_seconds": 60}, output={"channels": channels})
    plan = check_sheet(sheet)[0]
    made = {identity: takes.find(identity) or _take(new) for identity, new in plan.described.items()}
    orders = sound_orders(plan, made)
    (item,) = with_sounds(plan, made, orders, [placeable.render(order) for order in orders]).cues
    if item.shape_order:
        item = type(item)(item.cue, item.parts, render_shape(item.shape_order))
    layout = plan.sheet.output.layout
    sound = render_panned(pan_order(item, layout)) if is_panned(item.cue, layout) else item.sound
    return Played(sound.load().astype(float), sound.sync_sample, [notice.code for notice in item.cue.notices])


def _take(new):
    design = Design(new.sound, new.seed, RATE, dict(new.finish or {}), fit=new.fit)
    return takes.add(designed_take(design, make_audio(design), name="take", variation="A"), new.identity)


def lo_ro(audio):
    """ITU-R BS.775."""
    return audio[:, :2] + HALF * (audio[:, [C]] + audio[:, 4:].reshape(len(audio), -1, 2).sum(1))


def level_db(audio):
    return 10 * np.log10(np.square(audio).sum() + 1e-30)


def loudness_db(audio):
    """ITU-R BS.1770 with no gate, so that a tick has one too."""
    return level_db(signal.sosfilt(_K_WEIGHTING, audio, axis=0) * np.sqrt(_WEIGHTS[audio.shape[1]]))


def band_changes_db(audio, stereo):
    """In each third of an octave from 25 Hz to 16 kHz where the stereo sound is within 50 dB of its strongest."""
    size = max(len(audio), RATE)
    edges = np.searchsorted(np.fft.rfftfreq(size, 1 / RATE), 1000 * 2 ** (np.arange(-16.5, 13) / 3))
    new, old = (np.add.reduceat((abs(np.fft.rfft(x, size, axis=0)) ** 2).sum(1), edges)[:-1] for x in (audio, stereo))
    return 10 * np.log10(new / old)[old > 1e-5 * old.max()]
