"""Which finish controls cannot act on a sound, and why."""

from collections.abc import Collection
from typing import Any

from ..schema.delivery import Notice
from ..schema.finish import LEVEL_CONTROLS, OWN_LEVEL_CONTROLS
from ..schema.sound_kinds import CONTROL_GROUP, DEFAULT_KIND, KINDS


def layer_of(control: str) -> str | None:
    """The layer that a control is named for."""
    layer = "body" if control == "punch" else control.partition("_")[0]
    return layer if layer in CONTROL_GROUP else None


def acted_on(control: str, layers: Collection[str]) -> list[str]:
    """Those of the layers that a layer's control acts on."""
    return [layer for layer in layers if layer_of(control) in (layer, CONTROL_GROUP[layer])]


def why_idle(control: str, kind: str, layers: Collection[str]) -> str | None:
    """None if it can act on a sound of this kind that has these layers."""
    row = KINDS[kind]
    layer = layer_of(control)
    if control == "punch" and row.sync != "attack":
        return f"A {kind} has no attack, so `punch` has nothing to act on."
    if layer is None or acted_on(control, layers) or (kind == DEFAULT_KIND and layer == "sub"):
        return None
    if kind == DEFAULT_KIND and layer in LEVEL_CONTROLS:
        return f"This take has no {layer.capitalize()}, so `{control}` has nothing to act on."
    return f"`{control}` has nothing to act on: this {kind}'s layers are {', '.join(layers)}."


def idle_notices(finish: dict[str, Any], kind: str, layers: Collection[str]) -> list[Notice]:
    """For the controls that a request gives. Switching off what is not there is no mistake."""
    asked = [
        control
        for control, value in finish.items()
        if (kind != DEFAULT_KIND or control in OWN_LEVEL_CONTROLS.values()) and value != 0
    ]
    reasons = [reason for control in asked if (reason := why_idle(control, kind, layers))]
    if KINDS[kind].sync == "top" and "fade_out_s" in asked:
        reasons.append(f"`fade_out_s` shapes only what follows a {kind}'s top, which is little more than its reverb.")
    return [Notice(code="control_idle", text=" ".join(reasons))] if reasons else []
