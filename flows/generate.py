"""Words or a style in; one or two new takes, and their files, out."""

from pathlib import Path
from typing import Any

from ..schema.exports import Generate, GenerateResult
from ..schema.settings import Settings
from ..sounds.placeable import relying_on
from ..store.outputs.folder import open_delivery
from ..tasks.export import write_sounds
from ..tasks.generate import make_sounds, report_sounds, resolve_direction, save_sounds
from ..tasks.render import render_takes
from .job import job_flow, once


@job_flow()
def generate_impact(
    request: Generate | dict[str, Any],
    out: Path | str | None = None,
    settings: Settings | None = None,
) -> GenerateResult:
    """Make one or two takes from a direction or a style, and return them with their files.

    The files go into `out`, or else into the exports folder. Raises `HitpointError` for a wrong request, a source that
    is not ready, or a full disk.
    """
    generation = once(resolve_direction, request, out, settings)
    orders = once(save_sounds, generation, make_sounds(generation))
    sounds = render_takes([order.sound for order in orders])
    with open_delivery(generation.export_plan.folder, dated=not out) as folder, relying_on(sounds):
        files = write_sounds(orders, sounds, folder)
        return report_sounds(generation, orders, files, folder)
