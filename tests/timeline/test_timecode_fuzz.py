import random
import re
from collections import Counter

from hitpoint.schema.errors import HitpointError
from hitpoint.timeline.timecode import RATES

PIECES = [*"0123456789:;.,-+ \t\n\0_e", "", "٣", "²", "１", "\ud800", "60", "24", "9" * 5000, "::"]


def test_a_damaged_label_is_read_as_it_is_written_or_refused_with_a_hint():
    rng, outcomes = random.Random(1), Counter()
    for _ in range(10_000):
        rate = rng.choice(list(RATES.values()))
        pieces = list(rate.label(rng.randrange(24 * 60) * 60 * rate.base + rng.randrange(-5, 5)))
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(pieces) + 1)
            pieces[at : at + rng.randrange(2)] = [rng.choice(PIECES)]
        label = "".join(pieces)
        try:
            frame = rate.frame(label)
        except HitpointError as error:
            assert (error.code, bool(error.hint), len(error.message) < 300) == ("invalid_request", True, True), label
            outcomes["refused"] += 1
        else:
            assert 0 <= frame < rate.frames_per_day
            assert re.split("[:;]", rate.label(frame)) == [part.zfill(2) for part in re.split("[:;]", label.strip())]
            outcomes["read"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 300
