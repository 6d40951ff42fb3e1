"""Bytes that we store carry a checksum, so that damage is never taken for a result."""

import hashlib

SIZE = hashlib.sha256().digest_size


def sealed(content: bytes) -> bytes:
    """The bytes with their checksum."""
    return hashlib.sha256(content).digest() + content


def unsealed(stored: bytes) -> bytes | None:
    """What `sealed` was given, or None if the bytes have changed.

    >>> unsealed(sealed(b"a")), unsealed(sealed(b"a")[:-1] + b"b")
    (b'a', None)
    """
    content = stored[SIZE:]
    return content if hashlib.sha256(content).digest() == stored[:SIZE] else None
