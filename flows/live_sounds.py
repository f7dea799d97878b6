"""Some cues of a reel in, their sounds in the cache."""

from typing import Any

from ..schema.live_sounds import MadeCueSounds, MakeCueSounds
from ..tasks.live_sounds import make_first_sounds, plan_cues
from .job import job_flow


@job_flow()
def make_cue_sounds(request: MakeCueSounds | dict[str, Any]) -> MadeCueSounds:
    """Make the sounds of the first of a reel's `cues`, as a render would, and stop after a second or two.

    Returns the cues that were made, and the errors of those that could not be. Raises `HitpointError` if the reel
    cannot be planned.
    """
    plan = plan_cues(request)
    return make_first_sounds(plan)
