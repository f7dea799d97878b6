"""The steps that make new sounds on request."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from prefect.runtime import flow_run

from ..delivery.sound_files import FileOrder
from ..schema.delivery import Notice
from ..schema.errors import Faults
from ..schema.exports import ExportedSound, Generate, GenerateResult
from ..schema.settings import Settings, load_settings
from ..schema.sound import Variation
from ..schema.take import TakeAudio
from ..schema.validation import validate
from ..sounds import take_audio
from ..sounds.making import Design, check_new_sound, variation_seed
from ..sounds.recipes import sound_name
from ..sounds.sources.ai import check_engine, strike_notices, with_model
from ..sounds.sources.samples import pick_material, require_samples
from ..sounds.words.directions import direction_notices
from ..store import takes
from ..store.outputs.folder import DeliveryFolder
from .build import MAKING, make_audio, new_take
from .cluster import make_on_cluster
from .export import ExportPlan, file_notices, plan_export
from .kinds import Outcome, cached, step


@dataclass(frozen=True)
class Generation:
    name: str
    designs: dict[Variation, Design]
    export_plan: ExportPlan


class _Made(Outcome):
    audio: TakeAudio

    def still_holds(self) -> bool:
        return take_audio.is_kept(self.audio)


def check_generate(
    request: Generate | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> Generation:
    request = validate(Generate, request)
    settings = settings or load_settings()
    faults = Faults()
    check_new_sound(request, faults)
    check_engine(request, "", faults)
    name = request.name or ("" if faults else sound_name(request))
    seconds = request.variations * (request.whoosh_s + request.length_s)
    export_plan = plan_export(
        request, name, settings.default_session_rate, seconds, out, settings, faults, makes_takes=True
    )
    if request.source == "samples":
        require_samples("/source")
    seed = secrets.randbits(31) if request.seed is None else request.seed
    letters: tuple[Variation, ...] = ("A", "B")[: request.variations]
    rate = export_plan.session_rate
    finish = request.finish.given
    return Generation(name, {v: Design(request, variation_seed(seed, v), rate, finish) for v in letters}, export_plan)


@step("Reading the direction")
def resolve_direction(
    request: Generate | dict[str, Any], out: Path | str | None, settings: Settings | None
) -> Generation:
    generation = check_generate(request, out, settings)
    first = generation.designs["A"]
    if first.sound.source != "samples":
        return generation
    picks = pick_material(first.sound, first.seed)
    return replace(generation, designs={v: replace(one, material=picks[v]) for v, one in generation.designs.items()})


def make_sounds(generation: Generation) -> list[TakeAudio]:
    return [made.audio for made in _make_sound(list(map(with_model, generation.designs.values())))]


@step("Saving takes")
def save_takes(generation: Generation, sounds: list[TakeAudio]) -> list[FileOrder]:
    orders = []
    for (letter, design), audio in zip(generation.designs.items(), sounds, strict=True):
        name = f"{generation.name} {letter}" if len(sounds) > 1 else generation.name
        take = takes.add(new_take(design, audio, name, letter))
        orders.append(generation.export_plan.order(take, name, {}))
    return orders


@step("Writing the result")
def report_sounds(
    generation: Generation, orders: list[FileOrder], sounds: list[ExportedSound], folder: DeliveryFolder
) -> GenerateResult:
    design = generation.designs["A"]
    manifest = folder.claim("result", ".json")
    warnings = direction_notices(design.reading)
    if design.material:
        text = "The library has no `body` or `full` sample to pick, so the sound has no Body."
        warnings = [] if "body" in design.material.picks else [Notice(code="no_body", text=text)]
    if design.sound.source == "ai":  # The model reads words that the lexicon does not know.
        warnings = strike_notices(order.take for order in orders)
    result = GenerateResult(
        folder=str(folder.path),
        manifest=str(manifest.final),
        flow_run_id=str(flow_run.id),
        warnings=warnings + file_notices(orders[0], sounds[0]),
        source=design.sound.source,
        seed=design.seed,
        label=design.reading.label,
        variations=sounds,
    )
    manifest.write_json(result.model_dump_json(indent=1))
    return result


@cached(MAKING, _Made, lambda designs: ((key, _Made(audio=audio)) for key, audio in make_on_cluster(designs)))
def _make_sound(design: Design) -> _Made:
    return _Made(audio=make_audio(design))
