"""Sound files of any length, which are silent."""

import struct
import wave
from pathlib import Path

RATE = 8000


def write_clip(path, seconds=20):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".ogg":
        path.write_bytes(_vorbis(round(seconds * RATE / 1024)))
        return
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(bytes(2 * round(seconds * RATE)))


def _vorbis(blocks):
    """The least that a decoder takes: one each of codebook, floor, residue, mapping and mode."""
    codebook = (0, 8), (0x564342, 24), (1, 16), (2, 24), (0, 16)
    floor = (0, 22), (0, 6), (1, 16), (0, 7), (10, 4)
    residue = (0, 94), (1, 6), (0, 16)
    mapping_and_mode = (0, 50), (0, 47), (1, 1)
    bits = length = 0
    for value, width in (*codebook, *floor, *residue, *mapping_and_mode):
        bits, length = bits | value << length, length + width
    identity = b"\1vorbis" + struct.pack("<IBI12xBB", 0, 1, RATE, 0xBB, 1)
    setup = b"\5vorbis" + bits.to_bytes((length + 7) // 8, "little")
    return (
        _page(0, 2, 0, [identity])
        + _page(1, 0, 0, [b"\3vorbis" + bytes(8) + b"\1", setup])
        + _page(2, 4, blocks * 1024, [b"\0"] * (blocks + 1))
    )


def _page(number, kind, samples, packets):
    head = struct.pack("<4sBBqII", b"OggS", 0, kind, samples, 1, number)
    rest = bytes([len(packets), *map(len, packets)]) + b"".join(packets)
    crc = 0
    for byte in head + bytes(4) + rest:
        crc ^= byte << 24
        for _ in range(8):
            crc = crc << 1 ^ 0x104C11DB7 * (crc >> 31)
    return head + struct.pack("<I", crc) + rest
