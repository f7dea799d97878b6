"""A recording in; a take that sums back to it, two variations of it, and their files, out."""

from pathlib import Path
from typing import Any

from ..schema.reconstruct import Reconstruct, ReconstructResult
from ..schema.settings import Settings
from ..sounds.placeable import relying_on
from ..store.outputs.folder import open_delivery
from ..tasks.export import write_sounds
from ..tasks.rebuild import grow_variations, report_rebuilt, resolve_reference, save_rebuilt_takes, split_reference
from ..tasks.render import render_takes
from .job import job_flow, once


def _run_name(parameters: dict[str, Any]) -> str:
    request = dict(parameters["request"] or {})
    return str(request.get("name") or Path(str(request.get("audio_path") or "")).stem or "Reference")


@job_flow(run_name=_run_name)
def reconstruct_from_audio(
    request: Reconstruct | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> ReconstructResult:
    """Rebuild a recording as a take, grow two variations from it, and return them with their files.

    The files go into `out`, or else into the exports folder. Raises `HitpointError` for a wrong request, or a recording
    that is unreadable, silent, too short or too long.
    """
    rebuild = once(resolve_reference, request, out, settings)
    faithful = once(split_reference, rebuild)
    orders = once(save_rebuilt_takes, rebuild, faithful, grow_variations(rebuild))
    sounds = render_takes([order.sound for order in orders])
    with open_delivery(rebuild.export_plan.folder, dated=not out) as folder, relying_on(sounds):
        files = write_sounds(orders, sounds, folder)
        return report_rebuilt(rebuild, faithful, orders, files, folder)
