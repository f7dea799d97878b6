"""From a sound's fields to its take: the checks, the audio and the record."""

import hashlib
from datetime import datetime
from typing import Any

from ..schema.caller import caller
from ..schema.delivery import Notice
from ..schema.errors import Faults
from ..schema.neural import model_name
from ..schema.sound import SoundFields, Variation
from ..schema.sources import BUILT_IN_MODEL
from ..schema.take import USER, Take, TakeAudio
from ..schema.text import quoted
from ..store import takes
from ..store.audio import AudioStore
from . import take_audio
from .design import Design
from .lengths import check_length
from .sources import source_named
from .styles import can_be_read, unknown_style


def variation_seed(seed: int, variation: Variation) -> int:
    """A has the seed itself. B's is far from it, so that the B of one seed is not the A of the next."""
    return seed if variation == "A" else int(hashlib.sha256(f"B{seed}".encode()).hexdigest()[:8], 16)


def check_sound_fields(fields: dict[str, Any], where: str, faults: Faults) -> None:
    if not can_be_read(style := fields.get("style")):
        error = unknown_style(str(style))
        faults.add(f"{where}/style", error.message, error.hint)
    for key in ("model", "whoosh_model") if source_named(fields.get("source")).uses_models else ():
        model = fields.get(key, BUILT_IN_MODEL)
        if model != BUILT_IN_MODEL and model != model_name(caller().settings.ai_model):
            message = f"There is no model {quoted(fields[key])}."
            faults.add(f"{where}/{key}", message, f"Use `{BUILT_IN_MODEL}`.", code="feature_unavailable")


def check_new_sound(sound: SoundFields, faults: Faults) -> None:
    if not (sound.direction or "").strip() and sound.style is None and sound.kind is None:
        faults.add(
            "/direction", "There is no sound to make.", "Give a `direction` in plain words, a `style` or a `kind`."
        )
    check_sound_fields(dict(sound), "", faults)
    check_length(sound, "", faults)


def make_audio(design: Design, store: AudioStore | None = None) -> TakeAudio:
    """Have the design's source make it, and keep it in `store`; by default in the home."""
    made = source_named(design.sound.source).make(design)
    return take_audio.keep(made.sound, design.sample_rate, design.finish_for(made), made.made_from, store)


def designed_take(design: Design, audio: TakeAudio, **fields: Any) -> Take:
    sound = design.sound.model_dump(mode="json", include=set(SoundFields.model_fields) - {"seed"}, exclude_none=True)
    sound["length_s"] = design.reading.length_s
    return new_take(audio, design.reading.family, source=design.sound.source, seed=design.seed, sound=sound, **fields)


def new_take(audio: TakeAudio, family: str, **fields: Any) -> Take:
    """A take by the caller, not yet stored. `fields` are those of `Take` that have no default."""
    now = datetime.now().astimezone()
    author = caller().name
    return Take(
        **dict(audio),
        **fields,
        take_id=takes.new_id(now),
        created=now,
        family=family,
        author=author,
        folder=None if author == USER else "Agent",
        tags=[family] if author == USER else ["agent", family],
    )


def cue_take_notices(played: object, cue: str) -> list[Notice]:
    """The warnings of its source, if what a cue plays is a take."""
    notices = source_named(played.source).take_notices([played]) if isinstance(played, Take) else []
    return [notice.model_copy(update={"cue": cue}) for notice in notices]
