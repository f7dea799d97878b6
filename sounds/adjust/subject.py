"""The take that is adjusted, and the conditions that a sound word's steps can ask about."""

from dataclasses import dataclass

from ...schema.finish import LEVEL_CONTROLS, FinishSettings, SoundCard
from ...schema.sound_kinds import CONTROL_GROUP, DEFAULT_KIND, KINDS

WIDE_BASS_DB = 2.0


@dataclass(frozen=True)
class Subject:
    """A take, as far as planning needs to know it."""

    settings: FinishSettings
    layers: frozenset[str]
    """Those that have audio."""
    card: SoundCard

    @property
    def kind(self) -> str:
        return self.card.kind

    @property
    def own_layers(self) -> list[str]:
        """Those that have audio, in their kind's order."""
        return [layer for layer in KINDS[self.kind].layers if layer in self.layers]

    def sounds(self, layer: str) -> bool:
        """A hit's layer stands for all that its controls act on. A hit with no Sub can play a plain one."""
        playing = self.layers | {"sub"} if self.kind == DEFAULT_KIND else self.layers
        return any(self.settings.level(name) > 0 for name in playing if layer in (name, CONTROL_GROUP[name]))

    @property
    def level_controls(self) -> list[str]:
        """Those of the layers that sound."""
        return [control for layer, control in LEVEL_CONTROLS.items() if self.sounds(layer)]

    @property
    def at_ceiling(self) -> bool:
        return self.card.turned_down_db >= 1 or self.card.limiter_db >= 1.5

    @property
    def conditions(self) -> set[str]:
        card = self.card
        settings = self.settings
        holds = {
            settings.space: True,
            self.kind: True,
            "sub": self.sounds("sub"),
            "wide_bass": card.mono_bass_loss_db > WIDE_BASS_DB,
            "room_to_widen": card.correlation >= 0.5 and card.mono_bass_loss_db < 1.5,
            "at_ceiling": self.at_ceiling,
            "little_reverb": settings.reverb < 0.12,
            "much_reverb": settings.reverb >= 0.3,
            "rings": card.tail_s > 1.2,
            "outlasts_studio": settings.space == "Studio" and card.tail_s > 1.5 * settings.tail_s,
            "dry": not settings.reverb,
            "mono": card.correlation > 0.98,
            "no_lows": card.low_end_db < -25,
            "cut": settings.max_tail_s is not None,
        }
        return {name for name, true in holds.items() if true}
