"""A take that is asked for by its identity, and made if the home lacks it."""

import hashlib
import json
from dataclasses import dataclass, replace

from ..schema.finish import FinishSettings
from ..schema.sound import SoundFields, Variation
from ..sounds.lengths import UNFITTED, Fit
from ..sounds.making import variation_seed


@dataclass(frozen=True)
class NewSound:
    """A take that a cue describes. Whenever this identity comes again, it is the same take."""

    identity: str
    sound: SoundFields
    variation: Variation
    cue_id: str
    first: "NewSound | None" = None
    """For a B, its A."""
    fit: Fit = UNFITTED
    unfitted_identity: str | None = None
    """The cue's own identity, if this one also stands for a fit. It gives the seed."""
    finish: FinishSettings | None = None
    """That of the take which this one makes again."""

    @property
    def own_identity(self) -> str:
        return self.unfitted_identity or self.identity

    @property
    def seed(self) -> int:
        if self.sound.seed is None:
            return int(self.own_identity[:8], 16)
        return variation_seed(self.sound.seed, self.variation)

    def fitted(self, fit: Fit) -> "NewSound":
        """The same sound and seed at other lengths, which is another take."""
        if fit == UNFITTED:
            return self
        own = self.own_identity
        # Stored takes are found by this digest, so its recipe must never change.
        lengths = [None if seconds is None else f"{seconds:.6f}" for seconds in fit]
        identity = hashlib.sha256(json.dumps([own, *lengths]).encode()).hexdigest()
        return replace(self, identity=identity, fit=fit, unfitted_identity=own)
