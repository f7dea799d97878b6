"""Checks what a request asks of its files."""

from ...schema.errors import Faults
from ...schema.output import MP3_RATES, Output, SoundOutput
from ...schema.text import is_plain_name, quoted


def check_bit_depth(output: Output | SoundOutput, faults: Faults) -> None:
    if output.bit_depth == "32f" and output.format != "WAV":
        faults.add("/output/bit_depth", f"{output.format} cannot hold 32-bit float.", "Use WAV, or a depth of 24.")


def check_destination(destination: str | None, faults: Faults) -> None:
    if destination is None:
        return
    names = destination.removesuffix("/").split("/")
    if len(names) > 3 or not all(is_plain_name(name) for name in names):
        message = f"{quoted(destination)} is not a folder inside the exports folder."
        hint = "Use 1 to 3 plain folder names, like `Project X/Reel 1`. On the command line, `--out` writes anywhere."
        faults.add("/destination", message, hint, code="invalid_destination")


def sound_output(asked: SoundOutput, defaults: SoundOutput, session_rate: int, faults: Faults) -> SoundOutput:
    """What was asked for over the user's defaults, with a rate. A default that the format cannot take gives way."""
    output = defaults.model_copy(update=asked.model_dump(exclude_unset=True))
    if output.format != "WAV" and output.bit_depth == "32f" != asked.bit_depth:
        output = output.model_copy(update={"bit_depth": "24"})
    check_bit_depth(output, faults)
    if "bitrate" in asked.model_fields_set and "format" not in asked.model_fields_set and output.format != "MP3":
        faults.add("/output/bitrate", f"{output.format} has no bitrate.", "Set `format` to MP3, or leave it out.")
    rate = output.sample_rate or session_rate
    if output.format == "MP3" and rate not in MP3_RATES:
        if asked.sample_rate:
            faults.add("/output/sample_rate", f"MP3 cannot hold {rate} Hz.", "Use 44100 or 48000, or another format.")
        rate = next(lower for lower in MP3_RATES if rate % lower == 0)
    return output.model_copy(update={"sample_rate": rate})
