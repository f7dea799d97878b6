"""Rebuilds a reference recording as a take, and grows variations from it."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..dsp.audio import Audio, as_stereo, db_to_gain
from ..dsp.main_attack import doubt_about_hit
from ..dsp.onset import find_hit, onset_offset_ms
from ..dsp.reconstruct.split import ceiling_gain_db, plain_finish, split
from ..dsp.reconstruct.vary import vary
from ..dsp.resample import resample
from ..dsp.synth.kind import LayeredSound
from ..schema import limits
from ..schema.base import Record, SampleRate, choices
from ..schema.delivery import Notice
from ..schema.errors import Faults, HitpointError
from ..schema.finish import FinishSettings
from ..schema.reconstruct import Reconstruct, Reference
from ..schema.settings import Settings, load_settings
from ..schema.sound import Variation
from ..schema.take import Take, TakeAudio
from ..schema.text import one_line
from ..schema.validation import validate
from ..store import handovers, takes, user_files
from . import take_audio
from .export_plan import ExportPlan, FileOrder, plan_export
from .making import new_take, variation_seed
from .variations import NAMES, Character, read_character

_SOURCE = "reference"
_SILENT_DB = -90
_STEERING = {"variation", "flavour", "prompt", "length_s"}


@dataclass(frozen=True)
class Rebuild:
    request: Reconstruct
    name: str
    reference: Reference
    audio: Audio
    """As the file has it."""
    seed: int
    character: Character
    export_plan: ExportPlan

    @property
    def content(self) -> Any:
        return [self.reference.sha256, self.export_plan.session_rate, self.request.finish.given]

    @property
    def label(self) -> str:
        return self.name

    @property
    def variations(self) -> list["VariationOrder"]:
        return [VariationOrder(self, letter) for letter in NAMES][: self.request.variations]

    def at_session_rate(self) -> Audio:
        return as_stereo(resample(self.audio, self.reference.sample_rate, self.export_plan.session_rate))


@dataclass(frozen=True)
class VariationOrder:
    rebuild: Rebuild
    letter: Variation

    @property
    def seed(self) -> int:
        return variation_seed(self.rebuild.seed, self.letter)

    @property
    def content(self) -> Any:
        request = self.rebuild.request
        character = self.rebuild.character
        steer = character.steer_for(self.letter, request.variation)
        guests = [asdict(r) for r in character.guests]
        return [self.rebuild.content, asdict(steer), guests, character.finish, request.length_s, self.seed]

    @property
    def label(self) -> str:
        return f"{self.rebuild.name} {NAMES[self.letter]}"


class Rebuilt(Record):
    audio: TakeAudio
    gain_db: float = 0
    struck: bool = True
    doubt: str | None = None


def check_reconstruct(
    request: Reconstruct | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> Rebuild:
    request = validate(Reconstruct, request)
    settings = settings or load_settings()
    faults = Faults()
    if not request.faithful and not request.variations:
        faults.add("/variations", "There is nothing to make.", "Set `faithful` to true, or `variations` to 2.")
    reference, audio = _read_reference(request)
    name = request.name or one_line(Path(reference.name).stem)[:70].strip() or "Reference"
    rate = reference.sample_rate if reference.sample_rate in choices(SampleRate) else settings.default_session_rate
    seconds = request.faithful * reference.duration_s + request.variations * (request.length_s or reference.duration_s)
    export_plan = plan_export(request, name, rate, seconds, out, settings, faults, makes_takes=True)
    seed = secrets.randbits(31) if request.seed is None else request.seed
    return Rebuild(request, name, reference, audio, seed, read_character(request), export_plan)


def save_rebuilt(rebuild: Rebuild, faithful: Rebuilt | None, variations: Sequence[Rebuilt]) -> list[FileOrder]:
    new = [_take(rebuild, faithful, f"{rebuild.name} Faithful", "A", 0, {})] if faithful else []
    asked = rebuild.request.model_dump(include=_STEERING, exclude_none=True)
    for order, made in zip(rebuild.variations, variations, strict=True):
        new.append(_take(rebuild, made, order.label, order.letter, order.seed, asked))
    return [rebuild.export_plan.order(take, take.name, {}) for take in map(takes.add, new)]


def rebuild_notices(rebuild: Rebuild, faithful: Rebuilt | None, gain_db: float | None) -> list[Notice]:
    request = rebuild.request
    texts = {}
    if gain_db:
        texts["turned_down"] = f"The faithful file is the reference turned down {-gain_db:g} dB, to fit the ceiling."
    if faithful and not faithful.struck:
        texts["no_clear_hit"] = "The reference has no clear attack at its HIT. Check the HIT by ear."
    elif faithful and faithful.doubt:
        texts["no_clear_hit"] = f"{faithful.doubt} Check the HIT by ear."
    if not request.variations and (unused := sorted(_STEERING & request.model_fields_set)):
        texts["no_variations"] = f"Only variations use {', '.join(f'`{key}`' for key in unused)}."
    return [Notice(code=code, text=text) for code, text in texts.items()] + rebuild.character.notices


def _read_reference(request: Reconstruct) -> tuple[Reference, Audio]:
    file = handovers.named_file(request, "audio_path", "source_id", "reference")
    try:
        with file.discreetly():
            seconds = user_files.seconds(file.path, limits.REFERENCE_SECONDS)
            sha256 = user_files.digest(file.path)
            audio, rate = user_files.decode(file.path, sha256)
            if np.ptp(audio, axis=0).max() < 2 * db_to_gain(_SILENT_DB):
                raise HitpointError("unsupported_audio", f"{file.path} is silent.", hint="Use a file with a sound.")
    except HitpointError as error:
        field = "/audio_path" if request.audio_path else "/source_id"
        hint = "Check the path." if error.code == "not_found" and "sheet" in (error.hint or "") else error.hint
        raise HitpointError(error.code, error.message, field, hint) from None
    return Reference(name=file.path.name, sha256=sha256, sample_rate=rate, duration_s=seconds), audio


def _take(rebuild: Rebuild, made: Rebuilt, name: str, letter: Variation, seed: int, asked: dict[str, Any]) -> Take:
    origin = rebuild.reference.model_dump(include={"name", "sha256"}) | ({} if asked else {"gain_db": made.gain_db})
    audio = made.audio.model_copy(update={"made_from": {"reference": origin}})
    return new_take(audio, _SOURCE, source=_SOURCE, name=name, seed=seed, variation=letter, sound=asked)


def split_faithfully(rebuild: Rebuild) -> Rebuilt:
    audio = rebuild.at_session_rate()
    rate = rebuild.export_plan.session_rate
    hit = find_hit(audio, rate)
    gain_db = ceiling_gain_db(audio)
    struck = onset_offset_ms(audio, rate, hit) is not None
    layers = split(audio * np.float32(db_to_gain(gain_db)), hit, rate, struck=struck)
    finish = plain_finish(layers, hit, rate).but(rebuild.request.finish.given)
    kept = take_audio.keep(LayeredSound(layers, hit), rate, finish, {})
    return Rebuilt(audio=kept, gain_db=gain_db, struck=struck, doubt=doubt_about_hit(audio, rate, hit))


def grow(order: VariationOrder) -> Rebuilt:
    rebuild = order.rebuild
    request = rebuild.request
    character = rebuild.character
    rate = rebuild.export_plan.session_rate
    steer = character.steer_for(order.letter, request.variation)
    sound = vary(
        rebuild.at_session_rate(), rate, steer, guests=character.guests, length_s=request.length_s, seed=order.seed
    )
    finish = FinishSettings(whoosh_level=float("whoosh" in sound.layers)).but(character.finish | request.finish.given)
    return Rebuilt(audio=take_audio.keep(sound, rate, finish, {}))
