from datetime import UTC, datetime

import numpy as np
import pytest

from hitpoint.dsp.reconstruct.split import plain_finish, split
from hitpoint.dsp.synth.kind import LayeredSound
from hitpoint.schema.delivery import OnsetCheck
from hitpoint.schema.take import Take
from hitpoint.sounds import placeable, take_audio
from hitpoint.sounds.onsets import check_onset
from hitpoint.sounds.shaped import Entry, Shape
from hitpoint.sounds.shaped_onsets import shaped_onset
from support import LEAD, RATE, burst

TICK = 24000


@pytest.mark.parametrize(("hit", "status"), [(LEAD, "ok"), (TICK, "review")])
@pytest.mark.parametrize("origin", ["reference", "samples"])
def test_a_stored_take_whose_hit_is_in_the_decay_is_for_review(origin, hit, status):
    audio = burst(level=0.8) + np.pad(burst(lead=TICK, seconds=0.05, level=0.3), ((0, 2400), (0, 0)))
    layers = split(audio, hit, RATE) if origin == "reference" else {"body": audio}
    kept = take_audio.keep(LayeredSound(layers, hit), RATE, plain_finish(layers, hit, RATE), {})
    about = {"take_id": "t", "name": "t", "seed": 0, "variation": "A", "sound": {}, "family": origin, "source": origin}
    take = Take(**dict(kept) | about | {"made_from": {origin: {}}}, created=datetime.now(UTC))
    order = placeable.SoundOrder(take, RATE, {}, None)
    check = check_onset(order, placeable.render(order))
    assert (check.status, check.measured_offset_ms) == (status, pytest.approx(0, abs=1))


def take_of(audio, hit):
    layers = {"body": audio}
    kept = take_audio.keep(LayeredSound(layers, hit), RATE, plain_finish(layers, hit, RATE), {})
    about = {"take_id": "t", "name": "t", "seed": 0, "variation": "A", "sound": {}, "family": "f", "source": "synth"}
    return Take(**dict(kept) | about, created=datetime.now(UTC))


@pytest.mark.parametrize(("early", "said"), [(480, "10 ms after the cue"), (4000, "no clear attack")])
def test_every_review_gives_a_reason(early, said):
    order = placeable.SoundOrder(take_of(burst(), LEAD - early), RATE, {}, None)
    check = check_onset(order, placeable.render(order))
    assert check.status == "review"
    assert said in check.reason


@pytest.mark.parametrize(("fps", "status"), [(24, "ok"), (48, "ok"), (60, "review")])
def test_a_peak_must_be_within_a_frame_of_the_sheet(fps, status):
    order = placeable.SoundOrder(take_of(burst(), LEAD), RATE, {}, None)
    measured = OnsetCheck(status="ok", measured_offset_ms=-19, point="peak")
    check = shaped_onset([order], [measured], Shape((Entry(0, 0),)), 1000 / fps)
    assert (check.status, "19 ms before" in (check.reason or "")) == (status, status == "review")


def test_a_sound_that_is_nudged_past_its_end_is_for_review():
    order = placeable.SoundOrder(take_of(burst(), LEAD), RATE, {}, 0, edge="start")
    check = shaped_onset([order], [OnsetCheck(status="n/a")], Shape((Entry(0, 0),), stop=-100), 40)
    assert (check.status, "silent" in check.reason) == ("review", True)
