"""The stored audio in, a list of what is damaged out."""

from typing import Any

from ..schema.upkeep import Verified
from ..tasks.integrity import check_cache, check_fingerprints, check_takes
from .job import job_flow


@job_flow(run_name=lambda parameters: "Cache and takes")
def verify_cache(request: dict[str, Any] | None = None) -> Verified:
    """Remove cached files that are damaged, and return them, and the takes and kept fingerprints that are damaged.

    `request` has no keys. Damage raises nothing; a home that cannot be read raises `HitpointError`.
    """
    checked, removed = check_cache()
    takes, damaged = check_takes()
    fingerprints = check_fingerprints()
    return Verified(
        checked=checked, removed=removed, takes=takes, damaged_takes=damaged, damaged_fingerprints=fingerprints
    )
