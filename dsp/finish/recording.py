"""The finish of a sound that has no layers, such as a file of the user's. All of it counts as the Body."""

from typing import Any

from ...schema.finish import TAIL_CONTROLS, FinishSettings
from ..audio import Audio
from .chain import finish_sound

_AS_IT_IS = FinishSettings(sub_level=0)
_ACTING = {"reverb", "drive", "width", "ember", "punch", "body_level", "body_tone", "body_low_db"}
_QUALIFYING = {"space", "tail_s", "distance", "ember_match"}
RECORDING_CONTROLS = _ACTING | _QUALIFYING | TAIL_CONTROLS
"""The others act on layers that a recording does not have."""


def recording_settings(controls: dict[str, Any]) -> FinishSettings | None:
    """Without the tail's controls. None if the rest leave the sound as it is."""
    settings = _AS_IT_IS.but({name: value for name, value in controls.items() if name in _ACTING | _QUALIFYING})
    return settings if any(getattr(settings, name) != getattr(_AS_IT_IS, name) for name in _ACTING) else None


def finish_recording(audio: Audio, hit: int, sample_rate: int, settings: FinishSettings) -> Audio:
    return finish_sound({"body": audio}, hit, sample_rate, settings).audio
