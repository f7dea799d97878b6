"""A take in; a file of it, at any rate and with any finish, out."""

from pathlib import Path
from typing import Any

from ..schema.exports import Export, ExportResult
from ..schema.settings import Settings
from ..sounds.placeable import relying_on
from ..store.outputs.folder import open_delivery
from ..tasks.export import report_export, resolve_export, write_sounds
from ..tasks.render import render_takes
from .job import job_flow


@job_flow()
def export_take(
    request: Export | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> ExportResult:
    """Write a take as a file, at any rate and with any finish, and return where it is and where its HIT falls.

    The file goes into `out`, or else into the exports folder. Raises `HitpointError` for a wrong request, an unknown
    take, or a full disk.
    """
    order, path = resolve_export(request, out, settings)
    sounds = render_takes([order.sound])
    with open_delivery(path, dated=not out) as folder, relying_on(sounds):
        files = write_sounds([order], sounds, folder)
        return report_export(order, files[0], folder)
