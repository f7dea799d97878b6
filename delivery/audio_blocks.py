"""A stored sound in blocks, in stereo and at a browser's own rate, so that the page only has to add them up."""

from math import gcd
from typing import Any

from ..dsp.fold_down import fold_down
from ..dsp.resample import reach_frames, resample
from ..schema.errors import HitpointError
from ..schema.live_sounds import BLOCK_FRAMES, AudioBlock
from ..schema.output import STEREO
from ..schema.validation import validate
from ..store.audio import cached_audio, take_audio


def audio_block(request: AudioBlock | dict[str, Any]) -> bytes:
    """32-bit floats: the left channel, then the right. The blocks join to what the whole sound would convert to."""
    asked = validate(AudioBlock, request)
    stores = cached_audio(), take_audio()
    if not (store := next((store for store in stores if store.still_holds(asked.digest, asked.checksum)), None)):
        raise HitpointError("not_found", "The sound is no longer in the cache.", hint="`make_cue_sounds` makes it.")
    common = gcd(asked.sample_rate, asked.to_rate)
    up, down = asked.to_rate // common, asked.sample_rate // common
    first = asked.block * BLOCK_FRAMES
    if first * down >= asked.frames * up:
        raise HitpointError("invalid_request", "The sound ends before that block.", "/block", "Blocks count from 0.")
    reach = reach_frames(asked.sample_rate, asked.to_rate)
    # What is read begins on a moment that has a frame at both rates.
    periods = max(0, first * down // up - reach) // down
    stop = min(asked.frames, (first + BLOCK_FRAMES) * down // up + reach)
    audio = store.read(asked.digest, periods * down, stop)
    audio = resample(fold_down(audio) if audio.shape[1] > STEREO else audio, asked.sample_rate, asked.to_rate)
    return audio[first - periods * up :][:BLOCK_FRAMES].T.astype("<f4").tobytes()
