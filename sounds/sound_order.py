"""What is asked of a sound that is to be placed."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ..schema.edit import UNEDITED, Edit
from ..schema.layouts import Layout
from ..schema.own_file import OwnFile
from ..schema.take import Take


@dataclass(frozen=True)
class UserFile:
    own: OwnFile
    sha256: str

    @property
    def content(self) -> Any:
        """The file's name may decide how it is folded down."""
        return [self.sha256, self.own.fold_down]


@dataclass(frozen=True)
class SoundOrder:
    """Everything that decides a placed sound's samples. Its position and gain are not here."""

    source: Take | UserFile
    sample_rate: int
    finish: dict[str, Any]
    """The controls that are to differ from the sound's own."""
    sync_s: float | None
    """The point of the unedited sound that lands on the cue; None for its HIT."""
    label: str = field(default="", compare=False)
    edit: Edit = UNEDITED
    edge: Literal["start", "end"] | None = None
    """The end of the edited sound that lands on the cue, in place of `sync_s`."""
    suck_in: bool = False
    suck_in_s: float | None = None
    """The most that a suck-in may last."""
    layout: Layout | None = None
    """The surround layout in which a file keeps its channels. Without one, the sound is stereo."""

    @property
    def is_edited(self) -> bool:
        return self.suck_in or self.edit != UNEDITED

    @property
    def is_backwards(self) -> bool:
        return self.suck_in or self.edit.reverse

    @property
    def content(self) -> Any:
        source = self.source
        what = [source.take_id, source.mix, source.hit_sample] if isinstance(source, Take) else source.content
        edits = [self.edit.model_dump(exclude_defaults=True), self.edge, self.suck_in, self.suck_in_s, self.layout]
        return [what, self.sample_rate, sorted(self.finish.items()), self.sync_s, *edits]
