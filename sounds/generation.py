"""A request for new sounds, checked: the design of each, and where its files go."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..schema.errors import Faults
from ..schema.exports import Generate
from ..schema.settings import Settings, load_settings
from ..schema.sound import Variation
from ..schema.take import TakeAudio
from ..schema.validation import validate
from ..store import takes
from .design import Design
from .export_plan import ExportPlan, FileOrder, plan_export
from .making import check_new_sound, designed_take, variation_seed
from .recipes import sound_name
from .sources import source_named


@dataclass(frozen=True)
class Generation:
    name: str
    designs: dict[Variation, Design]
    export_plan: ExportPlan


def check_generate(
    request: Generate | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> Generation:
    request = validate(Generate, request)
    settings = settings or load_settings()
    faults = Faults()
    check_new_sound(request, faults)
    source = source_named(request.source)
    source.check(request, "/source", faults)
    name = request.name or ("" if faults else sound_name(request))
    seconds = request.variations * source.longest_s(request)
    export_plan = plan_export(
        request, name, settings.default_session_rate, seconds, out, settings, faults, makes_takes=True
    )
    seed = secrets.randbits(31) if request.seed is None else request.seed
    letters: tuple[Variation, ...] = ("A", "B")[: request.variations]
    rate = export_plan.session_rate
    finish = request.finish.given
    return Generation(name, {v: Design(request, variation_seed(seed, v), rate, finish) for v in letters}, export_plan)


def with_material(generation: Generation) -> Generation:
    first = generation.designs["A"]
    material = source_named(first.sound.source).gather(first.sound, first.seed)
    designs = {letter: replace(design, material=material.get(letter)) for letter, design in generation.designs.items()}
    return replace(generation, designs=designs)


def save_takes(generation: Generation, sounds: list[TakeAudio]) -> list[FileOrder]:
    orders = []
    for (letter, design), audio in zip(generation.designs.items(), sounds, strict=True):
        name = f"{generation.name} {letter}" if len(sounds) > 1 else generation.name
        take = takes.add(designed_take(design, audio, name=name, variation=letter))
        orders.append(generation.export_plan.order(take, name, {}))
    return orders
