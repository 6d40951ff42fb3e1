"""What this process runs on: its device, its precision and its cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from affect_cues import InputError, thread_count

PRECISIONS = ("int8", "bfloat16", "float32")

Item = TypeVar("Item")
Result = TypeVar("Result")


def best_device() -> torch.device:
    """The one that COGSENT_DEVICE names. Otherwise the GPU if there is one, else the CPU."""
    found = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    asked = os.environ.get("COGSENT_DEVICE") or found.type
    if asked not in ("cpu", found.type):
        there = " or ".join(dict.fromkeys(("cpu", found.type)))
        raise InputError(f"This machine has no device {asked!r}. Choose {there}.")
    return torch.device(asked)


def keep_to_allowed_cores() -> None:
    """torch counts the host's cores, also in a container that may use only a few."""
    if torch.get_num_threads() > thread_count():
        torch.set_num_threads(thread_count())


def precisions(device: torch.device) -> list[str]:
    """Those that the device computes natively, fastest first. Emulated ones are slow.

    The variable COGSENT_PRECISION names the coarsest that may be used.
    """
    coarsest = os.environ.get("COGSENT_PRECISION") or PRECISIONS[0]
    if coarsest not in PRECISIONS:
        raise InputError(f"COGSENT_PRECISION is {coarsest!r}. Choose {', '.join(PRECISIONS)}.")
    native = {"float32": True}
    if device.type == "cuda":
        native["bfloat16"] = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "cpu":
        has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
        native |= {"int8": True, "bfloat16": has_avx512 and torch.cpu._is_avx512_bf16_supported()}
    return [name for name in PRECISIONS[PRECISIONS.index(coarsest) :] if native.get(name)]


def encoder_dtype(device: torch.device) -> torch.dtype:
    """The type of the matrix products that are not in integers."""
    return torch.bfloat16 if "bfloat16" in precisions(device) else torch.float32


def on_all_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map with a core for each item, which beats sharing each item's small steps among all."""
    cores = torch.get_num_threads()
    if min(cores, len(items)) < 2:
        return [function(item) for item in items]

    def take_share() -> None:
        torch.get_num_threads()  # a thread's first call into torch would undo the next line
        torch.set_num_threads(max(1, cores // len(items)))

    try:
        with ThreadPoolExecutor(cores, initializer=take_share) as pool:
            return list(pool.map(function, items))
    finally:
        torch.set_num_threads(cores)  # the last number set is the one that new threads start with
