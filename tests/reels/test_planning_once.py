import pytest

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.caller import Caller, acting_as
from support import sheet_of


@pytest.fixture(autouse=True)
def one_call():
    with acting_as(Caller()):
        yield


def test_a_job_takes_over_the_plan_of_its_check_once(hit_file):
    sheet = sheet_of({"at_seconds": 1, "audio_path": hit_file})
    cues = check_sheet(sheet, for_job=True)[0].cues
    assert check_sheet(sheet)[0].cues is cues
    assert check_sheet(sheet)[0].cues is not cues


def test_a_sheet_that_changed_since_its_check_is_planned_again(hit_file):
    check_sheet(sheet_of({"at_seconds": 1, "audio_path": hit_file}), for_job=True)
    assert check_sheet(sheet_of({"at_seconds": 2, "audio_path": hit_file}))[0].cues[0].target == 96_000
