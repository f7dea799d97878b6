"""The steps that bring the sample library up to date with its folders."""

from prefect.runtime import flow_run

from ..schema.samples import ScanResult
from ..sounds.samples import scan
from .kinds import step

survey_folder = step(scan.LOOKING)(scan.survey_folder)
measure_files = step(scan.MEASURING)(scan.measure_files)


def report_scan(surveys: list[scan.Survey], measured: int) -> ScanResult:
    return scan.describe_scan(surveys, measured, str(flow_run.id))
