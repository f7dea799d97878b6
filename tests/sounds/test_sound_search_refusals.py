"""What a search by sound refuses before it needs a model. `tests/ai` has the searches themselves."""

import pytest

from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.settings import Settings
from hitpoint.sounds.samples.by_sound import check_search


def refusal(request):
    with pytest.raises(HitpointError) as caught:
        check_search(request)
    return caught.value


def test_without_the_extra_or_the_model_it_says_how_to_get_them():
    error = refusal({"sounds_like": "a door"})
    assert error.code == "feature_unavailable"
    assert "hitpoint ai download --search" in error.hint


@pytest.mark.parametrize("asked", [{}, {"sounds_like": " "}, {"sounds_like": "a door", "like": "smp-1"}])
def test_it_takes_words_or_a_sample(asked):
    assert refusal(asked).code == "invalid_request"


def test_an_agent_searches_only_samples_that_are_shared():
    for shared, code in ((False, "samples_not_shared"), (True, "feature_unavailable")):
        with acting_as(Caller.agent("agent", Settings(share_samples=shared))):
            assert refusal({"sounds_like": "a door"}).code == code
