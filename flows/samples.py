"""A folder of samples in; the library, up to date with it, out. And its search by sound."""

from pathlib import Path
from typing import Any

from ..schema.samples import AddFolder, Scan, ScanResult
from ..schema.sound_search import FindSamples, SoundMatches
from ..schema.validation import validate
from ..sounds.samples import folders
from ..tasks.scan import analyse_samples, check_search, measure_files, rank_samples, report_scan, survey_folder
from .job import job_flow


@job_flow()
def add_samples(request: AddFolder | dict[str, Any]) -> ScanResult:
    """Add the folder at `path` to the library, and return what was found. Raises `HitpointError` if it is missing."""
    survey = survey_folder(folders.add(Path(validate(AddFolder, request).path)))
    return report_scan([survey], measure_files(survey))


@job_flow(run_name=lambda _: "Samples")
def rescan_samples(request: Scan | dict[str, Any] | None = None) -> ScanResult:
    """Scan the folder at `path`, or all, and return what changed. Raises `HitpointError` if it was never added."""
    path = validate(Scan, request or {}).path
    surveys = [survey_folder(root) for root in ([folders.find(Path(path))] if path else folders.roots())]
    return report_scan(surveys, sum(map(measure_files, surveys)))


@job_flow()
def find_samples(request: FindSamples | dict[str, Any]) -> SoundMatches:
    """The samples that are nearest in sound to the words of `sounds_like`, or to the sample with the id `like`.

    Raises `feature_unavailable` without the `ai` extra or its model, and `not_found` for an unknown sample or folder.
    """
    order = check_search(request)
    return rank_samples(order, analyse_samples(order))
