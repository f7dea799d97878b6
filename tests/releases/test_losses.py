import pytest

from releases.losses import lost_data, lost_surface

RATE = {"type": "integer", "enum": [44100, 48000], "default": 48000}
GAIN = {"type": "number", "minimum": -60, "maximum": 12}


def tool(required=(), **fields):
    cue = {"type": "object", "properties": fields, "required": list(required)}
    cues = {"anyOf": [{"type": "array", "items": cue}, {"type": "null"}]}
    return {"tool": {"render": {"properties": {"cues": cues}}}}


@pytest.mark.parametrize(
    ("new", "loss"),
    [
        (tool(rate={"type": "number", "minimum": 8000}, gain=GAIN | {"maximum": 24}, pan={}), None),
        ({"tool": {}}, "render is gone"),
        (tool(rate=RATE), "gain is gone"),
        (tool(["gain"], rate=RATE, gain=GAIN), "gain is newly required"),
        (tool(rate=RATE | {"enum": [48000]}, gain=GAIN), "rate no longer has the value 44100"),
        (tool(rate=RATE | {"default": 44100}, gain=GAIN), "rate had the default 48000, and has 44100"),
        (tool(rate=RATE, gain=GAIN | {"maximum": 6}), "gain no longer takes every number that it took"),
        (tool(rate=RATE, gain=GAIN | {"type": "integer"}), "gain no longer takes every number that it took"),
    ],
)
def test_a_narrower_surface_is_a_loss_and_a_wider_one_is_not(new, loss):
    found = list(lost_surface(tool(rate=RATE, gain=GAIN), new))
    assert [line.endswith(loss) for line in found] == ([True] if loss else [])


def test_stored_data_may_gain_keys_and_nothing_else():
    old = {"steps": [{"author": "user"}]}
    assert list(lost_data(old, {"steps": [{"author": "user", "note": ""}]})) == []
    assert list(lost_data(old, {"steps": [{}]})) == ["/steps/0/author is gone"]
    assert list(lost_data(old, {"steps": [{"author": "Bo"}]})) == ["/steps/0/author was 'user', and is 'Bo'"]
    assert list(lost_data(old, {"steps": []})) == ["/steps was [{'author': 'user'}], and is []"]
