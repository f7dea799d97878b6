"""What is known of each finish control beyond its range: `configs/controls.toml`."""

from typing import Any, get_args

from ... import configs
from ...schema.adjust import Value, control_range
from ...schema.finish import FinishSettings, Space
from ...schema.library import ControlView


def label(control: str) -> str:
    return _about(control)["label"]


def safe_range(control: str) -> list[float] | None:
    return _about(control).get("safe")


def describe_controls(settings: FinishSettings) -> dict[str, ControlView]:
    return {
        control: ControlView(
            value=value,
            range=_range(control),
            safe=safe_range(control),
            studio=label(control),
            about=_about(control)["about"],
        )
        for control, value in settings
    }


def shown(value: Value) -> str:
    if value is None or isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else f"{round(value, 3):g}"


def _about(control: str) -> dict[str, Any]:
    return configs.load("controls")[control]


def _range(control: str) -> list[Value]:
    choices = {"space": list(get_args(Space)), "ember_match": [False, True]}
    return choices.get(control) or _about(control).get("range") or list(control_range(control) or ())
