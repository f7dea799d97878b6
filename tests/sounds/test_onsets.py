from datetime import UTC, datetime

import numpy as np
import pytest

from hitpoint.dsp.reconstruct.split import plain_finish, split
from hitpoint.dsp.synth.kind import LayeredSound
from hitpoint.schema.take import Take
from hitpoint.sounds import placeable, take_audio
from hitpoint.sounds.onsets import check_onset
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
