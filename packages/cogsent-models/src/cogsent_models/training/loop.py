"""The one training loop, on Accelerate: one CPU, one GPU or several."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device
from cogsent_layers import anneal
from safetensors.torch import load, save
from torch import Tensor, nn
from tqdm import tqdm

from cogsent_models.recipes import Schedule
from cogsent_models.streams.cache import checkpoint, store, stored
from cogsent_models.training.accelerator import fitting_pass, make_accelerator, own_state

SECONDS_BETWEEN_SAVES = 60
"""A fast machine would else spend more time on writing the state than on the epochs."""


@own_state()
def fit(
    network: nn.Module,
    batch_of: Callable[[np.ndarray], tuple[Any, ...]],
    size: int,
    schedule: Schedule,
    *,
    seed: int,
    score: Callable[[], float] | None = None,
    lengths: Sequence[int] | None = None,
    resume_key: str | None = None,
    title: str = "Training",
    progress: bool = True,
) -> None:
    """Train `network` in place on `size` examples.

    Args:
        network: Its `forward` gives one loss per example.
        batch_of: Gives the arguments of `forward` for the examples with these numbers.
        score: Rates the network on validation data, higher being better. The network ends with
            the weights of its best epoch, or without `score` those of its last.
        lengths: The examples' lengths, to batch those alike and so save padding.
        resume_key: Names the checkpoint that is kept in the cache folder until training ends.
            It is written after an epoch, once a minute at most. If it is there, training goes on
            from it and ends as an uninterrupted run would.
    """
    accelerator = make_accelerator()
    weights = {
        n: p for n, p in network.to(accelerator.device).named_parameters() if p.requires_grad
    }
    saved = network.state_dict()
    buffers: dict[str, Tensor] = {n: b for n, b in network.named_buffers() if n in saved}
    adamw = torch.optim.AdamW(
        weights.values(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    state = _State(weights | buffers, adamw)
    file = checkpoint(str(resume_key))
    if resume_key and (earlier := stored(file)):
        state.load(earlier)
    wrapped, optimizer = accelerator.prepare(network, adamw)
    steps, epochs = schedule.steps(size), schedule.epochs_for(size)
    bar = tqdm(
        desc=title,
        total=steps * epochs,
        initial=steps * len(state.scores),
        unit="step",
        disable=not (progress and accelerator.is_main_process),
        mininterval=1,
    )

    def step(numbers: np.ndarray, most: int) -> None:
        mine = numbers[accelerator.process_index :: accelerator.num_processes]
        # Every process makes as many passes, and the sum over them all is the batch's mean loss.
        passes = math.ceil(len(numbers) / accelerator.num_processes / most)
        for count, part in enumerate(np.array_split(mine, passes), start=1):
            with nullcontext() if count == passes else accelerator.no_sync(wrapped):
                batch = send_to_device(batch_of(part), accelerator.device)
                loss = wrapped(*batch).sum() * accelerator.num_processes / len(numbers)
                accelerator.backward(loss)
        if schedule.clip:
            accelerator.clip_grad_norm_(weights.values(), schedule.clip)
        optimizer.step()
        optimizer.zero_grad()

    most, saved_at = schedule.micro_batch, time.monotonic()
    with bar:
        while len(state.scores) < epochs and not state.stalled(schedule.patience):
            epoch = len(state.scores)
            random = np.random.default_rng([seed, epoch])
            torch.manual_seed(int(random.integers(2**31)) + accelerator.process_index)
            anneal(network, epoch)
            network.train()
            for count, numbers in enumerate(_batches(size, steps, lengths, random)):
                done = (epoch * steps + count + 0.5) / (steps * epochs)
                adamw.param_groups[0]["lr"] = schedule.rate(done)
                # The optimiser takes its memory in the first step, so the second one is measured.
                if count == 1 and most < schedule.batch_size and accelerator.device.type == "cuda":
                    most = fitting_pass(accelerator, partial(step, numbers, most), most)
                else:
                    step(numbers, most)
                bar.update()
            network.eval()
            # All processes follow the mean, so that rounding cannot make them stop apart.
            mine = torch.tensor(float(score() if score else epoch), device=accelerator.device)
            state.record(accelerator.reduce(mine, "mean").item())
            if score:
                bar.set_postfix(validation=f"{state.scores[-1]:.3f}")
            is_due = time.monotonic() - saved_at >= SECONDS_BETWEEN_SAVES
            if resume_key and is_due and accelerator.is_main_process:
                state.save(file)
                saved_at = time.monotonic()
    accelerator.unwrap_model(wrapped, keep_fp32_wrapper=False)
    network.load_state_dict(state.best, strict=False)
    network.eval()
    accelerator.wait_for_everyone()
    file.unlink(missing_ok=True)


def _batches(
    size: int, steps: int, lengths: Sequence[int] | None, random: np.random.Generator
) -> list[np.ndarray]:
    order = random.permutation(size)
    if lengths is not None:
        jittered = np.asarray(lengths)[order] + random.uniform(0, 4, size)
        order = order[np.argsort(jittered)]
    batches = np.array_split(order, steps)
    return [batches[number] for number in random.permutation(steps)]


class _State:
    """All that is needed to go on after an epoch, kept as safetensors."""

    def __init__(self, weights: dict[str, Tensor], optimizer: torch.optim.Optimizer) -> None:
        self.weights, self.optimizer = weights, optimizer
        self.scores: list[float] = []
        self.best: dict[str, Tensor] = {}

    def record(self, score: float) -> None:
        if not self.scores or score > max(self.scores):
            self.best = {name: p.detach().to("cpu", copy=True) for name, p in self.weights.items()}
        self.scores.append(score)

    def stalled(self, patience: int | None) -> bool:
        if patience is None or not self.scores:
            return False
        return len(self.scores) - 1 - int(np.argmax(self.scores)) >= patience

    def save(self, path: Path) -> None:
        tensors = {"scores": torch.tensor(self.scores, dtype=torch.float64)}
        for name, weight in self.weights.items():
            parts = {"now": weight, "best": self.best[name], **self.optimizer.state.get(weight, {})}
            tensors |= {f"{name}/{kind}": part.detach().cpu() for kind, part in parts.items()}
        store(path, save(tensors))

    def load(self, saved: bytes) -> None:
        tensors = load(saved)
        self.scores = tensors.pop("scores").tolist()
        for key, tensor in tensors.items():
            name, kind = key.split("/")
            weight = self.weights[name]
            if kind == "now":
                weight.data.copy_(tensor)
            elif kind == "best":
                self.best[name] = tensor.clone()
            else:
                self.optimizer.state[weight][kind] = tensor.to(weight.device, copy=True)
