"""A request for new sounds, checked: the design of each, and where its files go."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..schema.errors import Faults
from ..schema.exports import Generate
from ..schema.settings import Settings, load_settings
from ..schema.sound import Variation
from ..schema.validation import validate
from .export_plan import ExportPlan, plan_export
from .making import Design, check_new_sound, variation_seed
from .recipes import sound_name
from .sources.ai import check_engine
from .sources.samples import require_samples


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
