"""The steps that bring the sample library up to date with its folders, and search it by sound."""

from prefect.runtime import flow_run

from ..schema.samples import ScanResult
from ..sounds.samples import by_sound, scan
from .kinds import step

survey_folder = step(scan.LOOKING)(scan.survey_folder)
measure_files = step(scan.MEASURING)(scan.measure_files)
check_search = step("Listing the samples")(by_sound.check_search)
analyse_samples = step(by_sound.ANALYSING)(by_sound.analyse_samples)
rank_samples = step("Comparing")(by_sound.rank_samples)


def report_scan(surveys: list[scan.Survey], measured: int) -> ScanResult:
    return scan.describe_scan(surveys, measured, str(flow_run.id))
