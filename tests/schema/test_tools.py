import inspect

import pytest
from prefect import Flow

from hitpoint import flows
from hitpoint.schema.tool import resolve
from hitpoint.schema.tools import TOOLS

JOBS = [tool for tool in TOOLS.values() if tool.is_job]


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_all_that_a_declaration_names_is_there(tool):
    handler = tool.load_handler()
    assert callable(handler)
    assert isinstance(handler, Flow) == tool.is_job
    if tool.check:
        assert inspect.isfunction(resolve(tool.check))
    if isinstance(tool.label, str):
        assert inspect.isfunction(resolve(tool.label))
    else:
        assert set(tool.label) <= tool.request.model_fields.keys()


def test_only_a_job_has_a_check_and_a_plan_comes_from_a_check_of_a_dry_run():
    assert all(tool.is_job for tool in TOOLS.values() if tool.check)
    assert all(tool.check and "dry_run" in tool.request.model_fields for tool in JOBS if tool.plan)


def test_a_label_is_the_first_field_that_is_given():
    adjust = TOOLS["adjust_take"]
    asked = {"take_id": "T1", "moves": ["bigger", "darker"]}
    assert adjust.label_of(asked) == adjust.label_of(adjust.request(**asked)) == "bigger + darker"
    assert adjust.label_of(asked | {"name": "Door"}) == "Door"
    assert adjust.label_of(None) == ""


def test_a_flow_that_is_also_in_the_python_api_is_the_tool_s_handler():
    exported = {name for name in flows.__all__ if isinstance(getattr(flows, name), Flow)}
    assert exported
    assert all(TOOLS[name].load_handler() is getattr(flows, name) for name in exported)
