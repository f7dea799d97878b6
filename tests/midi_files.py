"""Writes MIDI files byte by byte, so that the reader is tested against another writer."""

import struct


def tempo(microseconds):
    return b"\xff\x51\x03" + microseconds.to_bytes(3, "big")


def meter(beats, unit):
    return b"\xff\x58\x04" + bytes([beats, unit.bit_length() - 1, 24, 8])


def smpte(fps, hours, minutes, seconds, frames, hundredths=0):
    return b"\xff\x54\x05" + bytes([[24, 25, 29.97, 30].index(fps) << 5 | hours, minutes, seconds, frames, hundredths])


def note(tick, ticks, number, channel=0):
    return [(tick, bytes([0x90 | channel, number, 90])), (tick + ticks, bytes([0x80 | channel, number, 0]))]


def midi(*tracks, division=480, kind=None):
    """Each track is a list of (tick, event)."""
    content = b"MThd" + struct.pack(">IHHH", 6, int(len(tracks) > 1) if kind is None else kind, len(tracks), division)
    for track in tracks:
        body, last = bytearray(), 0
        for tick, event in sorted(track, key=lambda item: item[0]):
            body += _variable(tick - last) + event
            last = tick
        body += b"\x00\xff\x2f\x00"
        content += b"MTrk" + struct.pack(">I", len(body)) + body
    return content


def _variable(number):
    groups = [number & 0x7F]
    while number := number >> 7:
        groups.append(number & 0x7F | 0x80)
    return bytes(reversed(groups))
