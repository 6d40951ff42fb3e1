"""Keep glibc's allocator from holding on to memory. docs/speed.md says what that gains."""

import ctypes
import platform


def release_free_memory() -> None:
    """glibc keeps what each thread has freed, which adds up over a long run."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
