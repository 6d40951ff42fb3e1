"""Keep glibc's allocator from holding on to memory. docs/speed.md says what each step gains."""

import ctypes
import platform

import numpy as np


def scratch(shape: tuple[int, ...]) -> np.ndarray:
    """Room for a moment. glibc would not reuse torch's aligned blocks, and memory would double."""
    return np.empty(shape, np.float32)


def keep_small_blocks() -> None:
    """Once glibc has freed a block this large, it reuses smaller ones without faulting them in."""
    np.empty(10 * 2**20, np.uint8)


def release_free_memory() -> None:
    """glibc keeps what each thread has freed, which over a long run adds up to 0.3 GB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
