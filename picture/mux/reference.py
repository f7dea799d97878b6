"""How a movie and a track lie against each other."""

from dataclasses import dataclass

from ...schema.own_file import OwnFile
from ...timeline.clock import Clock, to_samples
from ..movie import Movie
from .containers import Container


@dataclass(frozen=True)
class Reference:
    file: OwnFile
    file_bytes: int
    movie: Movie
    clock: Clock
    """The track's. It has the movie's frame rate."""
    first_frame: int
    """The frame of the track that the movie starts on. It is negative for a movie with a leader."""
    guide_db: float | None
    """None leaves the guide out."""
    container: Container | None
    """For the copied picture. None if only a review copy is asked for."""
    review_copy: bool

    @property
    def frames(self) -> int:
        return round(self.movie.seconds * self.clock.fps)

    @property
    def samples(self) -> int:
        return to_samples(self.frames / self.clock.fps, self.clock.sample_rate)

    @property
    def track_sample(self) -> int:
        """The sample of the track that the movie starts on."""
        clock = self.clock
        return clock.head + to_samples((self.first_frame - clock.head_frames) / clock.fps, clock.sample_rate)

    @property
    def timecode(self) -> str:
        return self.clock.label(self.first_frame) or ""
