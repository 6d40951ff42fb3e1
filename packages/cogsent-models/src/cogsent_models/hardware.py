"""What this process runs on: its device, its precision and its place among others."""

import os

import torch


def best_device() -> torch.device:
    """The GPU if there is one, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def is_main_process() -> bool:
    """False in all but one of the processes that `accelerate launch` starts."""
    return os.environ.get("RANK", "0") == "0"


def encoder_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes it natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
