"""A long sound goes through its transforms in blocks, so that they need no more memory than a short one's."""

_WHOLE_S = 32
"""A sound of up to this length is one block."""
_BLOCK_S = 12


def blocks_of(frames: int, sample_rate: int) -> list[tuple[int, int]]:
    """The start and the stop of each block."""
    size = max(frames, 1) if frames <= _WHOLE_S * sample_rate else _BLOCK_S * sample_rate
    return [(start, min(start + size, frames)) for start in range(0, frames, size)]
