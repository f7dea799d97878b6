"""What is known of each finish control beyond its range: `configs/controls.toml`."""

from collections.abc import Collection
from typing import Any, get_args

from ... import configs
from ...schema.adjust import Value, control_range
from ...schema.finish import OWN_LEVEL_CONTROLS, FinishSettings, Space
from ...schema.library import ControlView
from ...schema.sound_kinds import CONTROL_GROUP, DEFAULT_KIND, KINDS
from ..idle_controls import acted_on, layer_of, why_idle


def label(control: str) -> str:
    return _about(control)["label"]


def safe_range(control: str) -> list[float] | None:
    return _about(control).get("safe")


def describe_controls(
    settings: FinishSettings, kind: str = DEFAULT_KIND, layers: Collection[str] = ()
) -> dict[str, ControlView]:
    """A hit has all but the controls of other kinds' layers. Another kind has those that can act on it."""
    layers = KINDS[kind].layers if kind == DEFAULT_KIND else layers
    own_last = sorted(settings, key=lambda item: item[0] in OWN_LEVEL_CONTROLS.values())
    return {
        control: ControlView(
            value=value,
            range=_range(control),
            safe=safe_range(control),
            studio=label(control),
            about=_about(control)["about"] + _reach(control, layers),
        )
        for control, value in own_last
        if not why_idle(control, kind, layers)
    }


def _reach(control: str, layers: Collection[str]) -> str:
    reached = acted_on(control, layers)
    return f" Here it acts on: {', '.join(reached)}." if set(reached) - {layer_of(control)} else ""


def shown(value: Value) -> str:
    if value is None or isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else f"{round(value, 3):g}"


def _about(control: str) -> dict[str, Any]:
    if control not in OWN_LEVEL_CONTROLS.values():
        return configs.load("controls")[control]
    layer = control.removesuffix("_level")
    group = f"{CONTROL_GROUP[layer]}_level"
    about = f"This layer alone; `{group}` acts on it too."
    return {"label": f"{layer.capitalize()} level", "safe": safe_range(group), "about": about}


def _range(control: str) -> list[Value]:
    choices = {"space": list(get_args(Space)), "ember_match": [False, True]}
    return choices.get(control) or _about(control).get("range") or list(control_range(control) or ())
