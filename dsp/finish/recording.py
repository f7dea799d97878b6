"""The finish of a sound that has no layers, such as a file of the user's. All of it counts as the Body."""

from typing import Any

import numpy as np

from ...schema.finish import CEILING_DBTP, TAIL_CONTROLS, FinishSettings
from ...schema.layouts import LAYOUT_OF_COUNT
from ...schema.output import STEREO
from ..audio import Audio, as_stereo, silence
from ..surround.speakers import CENTRE, FRONT, LFE, surround_pairs
from .chain import finish_sound, master
from .layers import shape_layers
from .limiter import limiter_gain

_AS_IT_IS = FinishSettings(sub_level=0)
_ACTING = {"reverb", "drive", "width", "ember", "punch", "body_level", "body_tone", "body_low_db"}
_QUALIFYING = {"space", "tail_s", "distance", "ember_match"}
RECORDING_CONTROLS = _ACTING | _QUALIFYING | TAIL_CONTROLS
"""The others act on layers that a recording does not have."""


def recording_settings(controls: dict[str, Any]) -> FinishSettings | None:
    """Without the tail's controls. None if the rest leave the sound as it is."""
    if not controls:
        return None
    settings = _AS_IT_IS.but({name: value for name, value in controls.items() if name in _ACTING | _QUALIFYING})
    return settings if any(getattr(settings, name) != getattr(_AS_IT_IS, name) for name in _ACTING) else None


def finish_recording(audio: Audio, hit: int, sample_rate: int, settings: FinishSettings) -> Audio:
    if audio.shape[1] == STEREO:
        return finish_sound({"body": audio}, hit, sample_rate, settings).audio
    shaped, _ = shape_layers({"body": audio}, hit, sample_rate, settings)
    audio = _in_pairs(shaped.get("body", np.zeros_like(audio)), hit, sample_rate, settings)
    return audio * limiter_gain(audio, sample_rate, CEILING_DBTP).curve


def _in_pairs(audio: Audio, hit: int, sample_rate: int, settings: FinishSettings) -> Audio:
    """Each pair of a surround sound is finished as stereo, and the centre as mono. The LFE stays dry."""
    centre = master(as_stereo(audio[:, CENTRE, None]), hit, sample_rate, settings).mean(1)
    finished = silence(len(centre), audio.shape[1])
    finished[:, CENTRE] = centre
    finished[: len(audio), LFE] = audio[:, LFE]
    for pair in (FRONT, *surround_pairs(LAYOUT_OF_COUNT[audio.shape[1]])):
        finished[:, pair] = master(audio[:, pair].copy(), hit, sample_rate, settings)
    return finished
