"""The steps that make new sounds on request."""

from pathlib import Path
from typing import Any

from ..schema.exports import ExportedSound, Generate, GenerateResult
from ..schema.settings import Settings
from ..schema.take import TakeAudio
from ..sounds import take_audio
from ..sounds.design import Design
from ..sounds.export_plan import FileOrder, file_notices
from ..sounds.generation import Generation, check_generate, save_takes, with_material
from ..sounds.making import make_audio
from ..sounds.sources import source_named
from ..store.outputs.folder import DeliveryFolder
from .build import MAKING
from .cluster import make_on_cluster
from .export import write_result
from .kinds import Outcome, cached, step


class KeptAudio(Outcome):
    audio: TakeAudio

    def still_holds(self) -> bool:
        return take_audio.is_kept(self.audio)


@step("Reading the direction")
def resolve_direction(
    request: Generate | dict[str, Any], out: Path | str | None, settings: Settings | None
) -> Generation:
    return with_material(check_generate(request, out, settings))


def make_sounds(generation: Generation) -> list[TakeAudio]:
    return [made.audio for made in _make_sound(list(generation.designs.values()))]


save_sounds = step("Saving takes")(save_takes)


@step("Writing the result")
def report_sounds(
    generation: Generation, orders: list[FileOrder], sounds: list[ExportedSound], folder: DeliveryFolder
) -> GenerateResult:
    design = generation.designs["A"]
    source = source_named(design.sound.source)
    warnings = source.notices(design.sound, design.material) + source.take_notices([order.take for order in orders])
    return write_result(
        GenerateResult,
        folder,
        warnings=warnings + file_notices(orders[0], sounds[0]),
        source=source.name,
        seed=design.seed,
        label=design.reading.label,
        variations=sounds,
    )


@cached(MAKING, KeptAudio, lambda designs: ((key, KeptAudio(audio=audio)) for key, audio in make_on_cluster(designs)))
def _make_sound(design: Design) -> KeptAudio:
    return KeptAudio(audio=make_audio(design))
