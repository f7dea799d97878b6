"""Every stated limit, in one place. Sizes are decimal: a GB is 10**9 bytes."""

CUES = 500
NEW_SOUNDS = 100
TRACK_SECONDS = 3 * 3600
TAIL_EXTEND_SECONDS = 30
TRACK_BYTES = {"AIFF": 1_000_000_000}
AAF_BYTES = 2_000_000_000
AAF_FILLING_FRAMES = 5
"""The most silence that an AAF adds to a clip, to make it whole both in frames and in samples."""

LAYERS = 8
STROKES = 1000
STROKE_GAP_SECONDS = 0.005
PATTERN_SECONDS = 180
"""From the first stroke to the last."""
STROKES_TOTAL_SECONDS = 10_000
"""The lengths of one pattern's strokes, added up."""

AUDIO_FILE_BYTES = 4_000_000_000
SMALL_FILE_BYTES = 100_000_000
"""The most for a list or a reference that an agent hands over. A larger sound or movie is linked, if it can be."""
AUDIO_FILE_SECONDS = (0.01, 600.0)
REFERENCE_SECONDS = (0.04, 15.0)
AUDIO_FILE_RATES = (8_000, 192_000)

MOVIE_BYTES = 100_000_000_000
"""For a movie or a guide track that an agent hands over."""
SHOWN_FRAMES = 36
SHOWN_PIXELS = 1568
"""The longest side of an image of frames."""

MIDI_BYTES = 4_000_000
SHEET_BYTES = 4_000_000
SHEET_DEPTH = 16
SHEET_VALUES = 100_000

PACK_BYTES = 2_000_000_000_000
"""Of a pack or a backup, once it is unpacked."""
PACK_FILES = 1_000_000
PACKED_TAKE_BYTES = 1_000_000_000
PACK_RECORD_BYTES = 256_000_000
"""Of one JSON file in it."""

LISTED_CUES = 25
WAIT_SECONDS = 50
QUEUED_JOBS = 32
JOBS_AT_ONCE = 4
"""Of long jobs, and again of short ones. It bounds the service's memory."""
