"""Mend two faults that early encoders left in AVIF files with transparency."""

import re
import struct

HEADER = struct.Struct(">I8sI")  # a box's size, its type with version and flags, its entry count
# An animation's only item reference, when it ties the alpha plane to item 0, which cannot exist
DEAD_REFERENCE = re.compile(rb"(?<=\0\0\0\x1a)iref(?=\0{7}\x0eauxl..\0\x01\0\0)", re.DOTALL)


def mend(data: bytes) -> bytes:
    """The file in a form that libavif accepts. A sound file is left as it is.

    The length stays the same, as the file locates its pixels by offset.
    """
    return DEAD_REFERENCE.sub(b"free", _merge_property_boxes(data), count=1)


def _merge_property_boxes(data: bytes) -> bytes:
    """Join two adjacent `ipma` boxes of one kind, where the standard allows only one."""
    first = data.find(b"ipma", 4, 2**16) - 4
    try:
        size, kind, count = HEADER.unpack_from(data, max(first, 0))
        second = first + size
        next_size, next_kind, next_count = HEADER.unpack_from(data, second)
        header = HEADER.pack(size + next_size, kind, count + next_count)
    except struct.error:
        return data
    if first < 0 or kind != next_kind:
        return data
    end = second + next_size
    entries = data[first + HEADER.size : second] + data[second + HEADER.size : end]
    return data[:first] + header + entries + bytes(HEADER.size) + data[end:]
