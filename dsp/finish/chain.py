"""The finish chain, in its order. No stage delays the sound, so the HIT stays on its sample."""

from dataclasses import dataclass

import numpy as np

from ...schema.finish import CEILING_DBTP, FinishSettings, Limiting
from ...schema.sound import Layer
from ..audio import Audio
from ..fades import cut_tail
from .drive import drive
from .ember import ember
from .layers import shape_layers
from .limiter import limiter_gain
from .reverb import reverberate

NEW_TAKE = FinishSettings(reverb=0.1, whoosh_level=0.65, punch=0.25)


@dataclass(frozen=True)
class Finished:
    audio: Audio
    limiting: Limiting


def finish_sound(layers: dict[Layer, Audio], hit: int, sample_rate: int, settings: FinishSettings) -> Finished:
    """Layers of one length to the finished sound. A new take has `NEW_TAKE`, but for what its direction asks."""
    shaped, whoosh_trim_db = shape_layers(layers, hit, sample_rate, settings)
    audio = sum(shaped.values(), np.zeros_like(next(iter(layers.values()))))
    del shaped  # A long sound's layers are large.
    audio = master(audio, hit, sample_rate, settings)
    gain = limiter_gain(audio, sample_rate, CEILING_DBTP)
    limiting = Limiting(
        limiter_db=round(gain.limiter_db, 2),
        turned_down_db=round(gain.turned_down_db, 2),
        whoosh_trim_db=whoosh_trim_db,
    )
    return Finished(audio * gain.curve, limiting)


def finish_stems(
    layers: dict[Layer, Audio], hit: int, sample_rate: int, settings: FinishSettings
) -> dict[Layer, Audio]:
    """Each sounding layer, finished. They sum to the sound without its drive and Ember, which cannot be shared out."""
    linear = settings.but({"drive": 0, "ember": 0})
    shaped, _ = shape_layers(layers, hit, sample_rate, linear)
    stems: dict[Layer, Audio] = {name: master(audio, hit, sample_rate, linear) for name, audio in shaped.items()}
    if not stems:
        return {}
    gain = limiter_gain(np.sum(list(stems.values()), axis=0), sample_rate, CEILING_DBTP)
    return {name: audio * gain.curve for name, audio in stems.items()}


def master(audio: Audio, hit: int, sample_rate: int, settings: FinishSettings) -> Audio:
    """The stages between the layers and the limiter, for stereo."""
    audio = reverberate(audio, sample_rate, settings)
    audio = drive(audio, sample_rate, settings.drive)
    audio = _with_width(audio, settings.width)
    audio = ember(audio, sample_rate, settings.ember, match=settings.ember_match)
    return cut_tail(audio, sample_rate, hit=hit, max_tail_s=settings.max_tail_s, fade_out_s=settings.fade_out_s)


def _with_width(audio: Audio, width: float) -> Audio:
    if width == 1:
        return audio
    middle = (audio[:, 0] + audio[:, 1]) / 2
    side = (audio[:, 0] - audio[:, 1]) * np.float32(width / 2)
    return np.stack([middle + side, middle - side], axis=1, dtype=np.float32)
