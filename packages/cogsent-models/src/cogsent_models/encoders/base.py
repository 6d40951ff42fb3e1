"""What the text and picture encoders share: loading when needed, precision, and tuned weights."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from cogsent_models.arrays import digest
from cogsent_models.encoders import int8
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.checksums import record_checksum
from cogsent_models.encoders.conversions import converted
from cogsent_models.encoders.converted import GRAPH, Converted
from cogsent_models.encoders.state import State
from cogsent_models.encoders.tower import Tower, load_tower
from cogsent_models.graphs import write_graph
from cogsent_models.hardware import encoder_dtype, on_all_cores, precisions
from cogsent_models.memory import release_free_memory

LEFT_ON_DISK = 10**8
"""A table of words with more values stays in its mapped file, as posts need few of its rows."""


class Encoder(nn.Module):
    """A pretrained model, and the weights that were tuned on top of it.

    `freeze` or `tune` gives it its state. Its `forward` takes padded inputs and their mask.

    Args:
        arguments: The other arguments of the subclass.
    """

    tower: ClassVar[Tower]
    state: State

    def __init__(self, checkpoint: Checkpoint, *arguments: Any) -> None:
        super().__init__()
        self.checkpoint, self.arguments = checkpoint, arguments
        self.version = ""
        """A key that changes with the weights and the precision."""
        self._model: Any = None

    @property
    def model(self) -> Any:
        """The transformers model, fetched and read only once it is needed."""
        if self._model is None:
            with torch.inference_mode(False):
                model = load_tower(self.checkpoint, self.tower).requires_grad_(False)
                if self.state is State.FROZEN:
                    self._prepare(model, *self._frozen)
            self._model = model
        return self._model

    @cached_property
    def converted(self) -> Converted | None:
        """What runs in place of `model`, where 8-bit integers are faster and near enough."""
        if not (self.state is State.FROZEN and self._in_integers(self.device)):
            return None
        key = digest(version("cogsent-models"), self.version, self.arguments)
        return converted(key, self.checkpoint.name, self.write)

    @property
    def device(self) -> torch.device:
        return self._frozen[1] if self.state is State.FROZEN else self.model.device

    def tune(self, start: Mapping[str, Tensor]) -> None:
        """Make every weight trainable."""
        self.state = State.TUNED
        self.model.load_state_dict(start, strict=False)
        self.model.requires_grad_(True)

    def trained_weights(self) -> dict[str, Tensor]:
        """The trainable weights, in the form that `freeze` takes."""
        return {n: p.detach().cpu() for n, p in self.model.named_parameters() if p.requires_grad}

    def freeze(self, tuned: Mapping[str, Tensor], device: torch.device) -> None:
        """Run in the fastest precision, with tuned weights folded into the pretrained ones.

        `tuned` holds whole parameters, or `<layer>.down` and `<layer>.up` pairs, whose
        product is a low-rank update.
        """
        self.state, self._frozen, self._model = State.FROZEN, (tuned, device), None
        vars(self).pop("converted", None)
        precision = device.type, precisions(device)
        weights = (tuned[name].numpy() for name in sorted(tuned))
        source = self.checkpoint.digest or self.checkpoint.revision or self.checkpoint.name
        self.version = digest(source, precision, *weights)

    def tokens(self, inputs: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
        """What the readings of these inputs hold."""
        return self.encode(inputs) if inputs and self.state is State.FROZEN else inputs

    def encode(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The (length, width) output of each input, in float16."""
        raise NotImplementedError

    def write(self, folder: Path) -> None:
        """Write this frozen encoder into a new folder for `Converted`, in int8 if that suits it."""
        twin = type(self)(self.checkpoint, *self.arguments)
        twin.state = State.WRITTEN
        with torch.inference_mode(False):
            twin._fold(twin.model, self._frozen[0])
            folder.mkdir()
            twin._write_files(folder)
        for path in list(folder.iterdir()):
            record_checksum(path)
        del twin
        release_free_memory()

    def autocast(self) -> AbstractContextManager[Any]:
        """Matrix products in bfloat16 where that is fast. Elsewhere the caller's choice stands."""
        fast = self.state is not State.WRITTEN and encoder_dtype(self.device) == torch.bfloat16
        return torch.autocast(self.device.type, torch.bfloat16) if fast else nullcontext()

    def _run(self, batches: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[Any]:
        """The float16 output of each item in the padded batches."""
        device = self.model.device  # loads it here, as transformers cannot load in two threads

        @torch.inference_mode()
        def run(batch: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
            return self(*(torch.from_numpy(part).to(device) for part in batch)).half().cpu().numpy()

        outputs = on_all_cores(run, batches) if device.type == "cpu" else map(run, batches)
        return [tokens for output in outputs for tokens in output]

    def _example(self) -> tuple[Tensor, Sequence[str]]:
        """A batch of inputs, and the names of the axes that vary."""
        raise NotImplementedError

    def _write_files(self, folder: Path) -> None:
        if in_integers := self._in_integers(torch.device("cpu")):
            int8.to_integers(self.model)
        inputs, functions = {"inputs": self._example()}, [int8.INT8_LINEAR] * in_integers
        write_graph(_Unpadded(self), folder / GRAPH, inputs, ["tokens"], functions)

    def _in_integers(self, device: torch.device) -> bool:
        return "int8" in precisions(device) and int8.suits(self.checkpoint, self.tower.noun)

    def _fold(self, model: Any, tuned: Mapping[str, Tensor]) -> None:
        for name, weight in tuned.items():
            if not name.endswith((".up", ".down")):
                model.get_parameter(name).copy_(weight)
        for name in (own.removesuffix(".up") for own in tuned if own.endswith(".up")):
            layer = model.get_submodule(name)
            up, down = tuned[f"{name}.up"].float(), tuned[f"{name}.down"].float()
            layer.weight.data = torch.addmm(layer.weight, up, down)

    def _prepare(self, model: Any, tuned: Mapping[str, Tensor], device: torch.device) -> None:
        self._fold(model, tuned)
        for layer in (own for own in model.modules() if isinstance(own, nn.Linear)):
            layer.to(encoder_dtype(device))
        for weight in (own for own in model.parameters() if own.numel() < LEFT_ON_DISK):
            weight.data = weight.data.clone()  # lets go of the file, whose pages count as memory
        model.to(device)


class _Unpadded(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, *inputs: Tensor) -> Tensor:
        [batch] = inputs
        return self.encoder(batch, torch.ones(batch.shape[:2], dtype=torch.bool)).half()
