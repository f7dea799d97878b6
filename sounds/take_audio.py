"""A take's audio: keeping it, loading it, and measuring it."""

from typing import Any

from ..dsp.audio import SAMPLE_BYTES, Audio
from ..dsp.card import measure_card
from ..dsp.finish.chain import NEW_TAKE, finish_sound
from ..dsp.finish.reverb import added_seconds
from ..dsp.synth.kind import LayeredSound
from ..schema.errors import HitpointError
from ..schema.finish import FinishSettings, SoundCard
from ..schema.output import STEREO
from ..schema.sound import Layer
from ..schema.sound_kinds import MOST_LAYERS
from ..schema.take import Take, TakeAudio
from ..store import cache
from ..store.audio import AudioStore, take_audio

SLACK_S = 0.1
FLOAT_FRAME_BYTES = STEREO * SAMPLE_BYTES


def keep(
    sound: LayeredSound,
    sample_rate: int,
    settings: FinishSettings,
    made_from: dict[str, Any],
    store: AudioStore | None = None,
) -> TakeAudio:
    """Finish new layers, and store them with their mix; by default in the home."""
    store = store or take_audio()
    finished = finish_sound(sound.layers, sound.hit_sample, sample_rate, settings)
    return TakeAudio(
        kind=sound.kind,
        sample_rate=sample_rate,
        hit_sample=sound.hit_sample,
        layers={name: store.put(audio) for name, audio in sound.layers.items()},
        made_from=made_from,
        finish=settings,
        mix=store.put(finished.audio),
        frames=len(finished.audio),
        limiting=finished.limiting,
    )


def is_kept(audio: TakeAudio) -> bool:
    store = take_audio()
    return store.holds(audio.mix, audio.frames) and all(store.path(digest).exists() for digest in audio.layers.values())


def load_mix(take: Take) -> Audio:
    return _load(take, take.mix)


def load_layers(take: Take) -> dict[Layer, Audio]:
    return {name: _load(take, digest) for name, digest in take.layers.items()}


def card_of(take: Take) -> SoundCard:
    key = _card_key(take)
    try:
        return SoundCard.model_validate_json(cache.read(key) or b"")
    except ValueError:
        card = measure_card(load_mix(take), take.hit_sample, take.sample_rate, take.limiting, take.kind, take.pitch_hz)
        remember_card(take, card)
        return card


def remember_card(take: Take, card: SoundCard) -> None:
    cache.write(_card_key(take), card.model_dump_json().encode())


def _card_key(take: Take) -> str:
    measured = [take.mix, take.hit_sample, take.sample_rate, take.limiting.model_dump(), take.kind, take.pitch_hz]
    return cache.key("card", measured, __name__)


def _load(take: Take, digest: str) -> Audio:
    try:
        return take_audio().load(digest)
    except HitpointError as error:
        raise HitpointError(error.code, f"Take {take.take_id}: {error.message}", hint=error.hint) from error


def new_take_bytes(seconds: float, sample_rate: int) -> int:
    """At most the size of a take whose layers are this long, with a new take's finish."""
    return round(((MOST_LAYERS + 1) * (seconds + SLACK_S) + added_seconds(NEW_TAKE)) * sample_rate * FLOAT_FRAME_BYTES)
