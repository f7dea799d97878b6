"""The steps that bring the sample library up to date with its folders."""

from prefect.runtime import flow_run

from ..schema.samples import ScanResult
from ..sounds.samples import scan
from ..sounds.samples.folders import Root
from .kinds import step


@step(scan.LOOKING)
def survey_folder(root: Root) -> scan.Survey:
    return scan.survey_root(root)


@step(scan.MEASURING)
def measure_files(survey: scan.Survey) -> int:
    return scan.measure_pending(survey)


def report_scan(surveys: list[scan.Survey], measured: int) -> ScanResult:
    return scan.describe_scan(surveys, measured, str(flow_run.id))
