"""The kinds of movie file that are written, and the sound that each holds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Container:
    format: str
    """FFmpeg's name."""
    suffix: str
    sound_codec: str
    sound_rates: tuple[int, ...] = ()
    """The sample rates that it keeps. Any other becomes the first. Empty for all."""
    sound_bit_rate: int = 0
    """0 for PCM."""

    def sound_rate(self, track_rate: int) -> int:
        return track_rate if not self.sound_rates or track_rate in self.sound_rates else self.sound_rates[0]

    def sound_bytes_per_s(self, track_rate: int) -> int:
        """At most. A lossy codec is allowed twice its nominal rate."""
        return self.sound_bit_rate // 4 or track_rate * _PCM_FRAME_BYTES

    @property
    def is_quicktime(self) -> bool:
        """Whether it has an edit list and a timecode track."""
        return self.format in ("mov", "mp4")


_PCM_FRAME_BYTES = 6
MOV = Container("mov", ".mov", "pcm_s24le")
MP4 = Container("mp4", ".mp4", "aac", (48_000, 44_100), 320_000)
WEBM = Container("webm", ".webm", "libopus", (48_000,), 256_000)
MKV = Container("matroska", ".mkv", "pcm_s24le")
_MP4_ONLY = ("vp9", "av1")


def choices_for(codec: str, *, is_mp4: bool) -> tuple[Container, ...]:
    """To be tried in order. MP4 holds more codecs than players take from it."""
    return (MP4, MOV, MKV) if is_mp4 or codec in _MP4_ONLY else (MOV, WEBM, MKV)
