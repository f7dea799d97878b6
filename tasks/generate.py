"""The steps that make new sounds on request."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect.runtime import flow_run

from ..schema.delivery import Notice
from ..schema.exports import ExportedSound, Generate, GenerateResult
from ..schema.settings import Settings
from ..schema.take import TakeAudio
from ..sounds import take_audio
from ..sounds.export_plan import FileOrder, file_notices
from ..sounds.generation import Generation, check_generate
from ..sounds.making import Design, new_take
from ..sounds.sources.ai import strike_notices, with_model
from ..sounds.sources.samples import pick_material
from ..sounds.words.directions import direction_notices
from ..store import takes
from ..store.outputs.folder import DeliveryFolder
from .build import MAKING, make_audio
from .cluster import make_on_cluster
from .kinds import Outcome, cached, step


class _Made(Outcome):
    audio: TakeAudio

    def still_holds(self) -> bool:
        return take_audio.is_kept(self.audio)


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
