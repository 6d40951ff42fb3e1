"""Accelerate keeps its settings in the process. Ours must neither follow nor change another's."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, PartialState
from accelerate.state import AcceleratorState, GradientState

from cogsent_models.hardware import best_device, encoder_dtype


@contextmanager
def own_state() -> Iterator[None]:
    """Accelerate starts afresh in here, and is afterwards as it was before."""
    with ExitStack() as stack:
        for state in (PartialState, AcceleratorState, GradientState):
            stack.enter_context(patch.object(state, "_shared_state", {}))
        yield


def make_accelerator() -> Accelerator:
    """Mixed precision on a GPU. On a CPU the encoders choose their own, and heads use float32."""
    device, precision = best_device(), "no"
    if device.type == "cuda":
        precision = "bf16" if encoder_dtype(device) == torch.bfloat16 else "fp16"
    # Some encoders have layers that no loss reaches, such as a pooler.
    options = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(
        cpu=device.type == "cpu", mixed_precision=precision, kwargs_handlers=[options]
    )


def fitting_pass(accelerator: Accelerator, step: Callable[[], None], size: int) -> int:
    """Take a step in passes of `size`, and give the size of pass that every card has room for.

    Half of the room is left, as later posts may be longer.
    """
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    step()
    used = torch.cuda.max_memory_allocated() - before
    room = torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - before
    mine = torch.tensor([size * room // (2 * used)], device=accelerator.device)
    return max(size, int(accelerator.gather(mine).min()))


@own_state()
def training_device() -> torch.device:
    """Under `accelerate launch`, this process's own card."""
    return make_accelerator().device


@own_state()
def is_main_process() -> bool:
    """False in all but one of the processes that `accelerate launch` starts."""
    return make_accelerator().is_main_process
