"""A take that is asked for by its identity, and made if the home lacks it."""

import hashlib
import json
from dataclasses import dataclass, replace

from ..schema.finish import FinishSettings
from ..schema.packed import MARK, PackedSounds
from ..schema.sound import SoundFields, Variation
from ..sounds.lengths import UNFITTED, Fit
from ..sounds.making import variation_seed
from ..store.takes import PINNED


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
    described_as: str | None = None
    """The identity that its words and fit have on every home, if a pack has given it another."""

    @property
    def own_identity(self) -> str:
        return self.unfitted_identity or self.described_as or self.identity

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

    def as_packed(self, packed: PackedSounds) -> "NewSound":
        """The take that it had where it was packed. Or else, in a packed style, a take apart from this home's own."""
        if take_id := packed.takes.get(self.identity):
            return replace(self, identity=PINNED + take_id, described_as=self.identity)
        if MARK in (self.sound.style or ""):
            identity = hashlib.sha256(json.dumps([self.identity, self.sound.style]).encode()).hexdigest()
            return replace(self, identity=identity, described_as=self.identity)
        return self
