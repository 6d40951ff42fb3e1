"""What the text and picture encoders share: loading when needed, precision, and tuned weights."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from cogsent_models.arrays import digest
from cogsent_models.encoders import int8
from cogsent_models.encoders.attention import use_plain_attention
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.state import State
from cogsent_models.encoders.tower import Tower, load_tower
from cogsent_models.hardware import encoder_dtype, on_all_cores, precisions

LEFT_ON_DISK = 10**8
"""A table of words with more values stays in its mapped file, as posts need few of its rows."""


class Encoder(nn.Module):
    """A pretrained model, and the weights that were tuned on top of it.

    `freeze` or `tune` gives it its state. Its `forward` takes padded inputs and their mask.
    """

    tower: ClassVar[Tower]
    state: State

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.checkpoint = checkpoint
        self.version = ""
        """A key that changes with the weights and the precision."""
        self._model: Any = None

    @property
    def model(self) -> Any:
        """The transformers model, fetched and read only once a post needs it."""
        if self._model is None:
            with torch.inference_mode(False):
                model = load_tower(self.checkpoint, self.tower).requires_grad_(False)
                if self.state is State.FROZEN:
                    self._prepare(model, *self._frozen)
            self._model = model
        return self._model

    @property
    def device(self) -> torch.device:
        return self.model.device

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
        native = precisions(device)
        precision = device.type, native, "int8" in native and int8.largest_pair()
        weights = (tuned[name].numpy() for name in sorted(tuned))
        self.version = digest(
            self.checkpoint.digest or self.checkpoint.revision, precision, *weights
        )

    def tokens(self, inputs: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
        """What the readings of these inputs hold."""
        return self.encode(inputs) if inputs and self.state is State.FROZEN else inputs

    def encode(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The (length, width) output of each input, in float16."""
        raise NotImplementedError

    def autocast(self) -> AbstractContextManager[Any]:
        """Matrix products in bfloat16 where that is fast. Elsewhere the caller's choice stands."""
        fast = encoder_dtype(self.device) == torch.bfloat16
        return torch.autocast(self.device.type, torch.bfloat16) if fast else nullcontext()

    def _run(self, batches: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[Any]:
        """The float16 output of each item in the padded batches."""
        device = self.device

        @torch.inference_mode()
        def run(batch: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
            return self(*(torch.from_numpy(part).to(device) for part in batch)).half().cpu().numpy()

        outputs = on_all_cores(run, batches) if device.type == "cpu" else map(run, batches)
        return [tokens for output in outputs for tokens in output]

    def _prepare(self, model: Any, tuned: Mapping[str, Tensor], device: torch.device) -> None:
        dtype = encoder_dtype(device)
        fits = (
            model.config.model_type in int8.FAMILIES or self.checkpoint.digest in int8.CHECKPOINTS
        )
        in_integers = fits and "int8" in precisions(device)
        for name, weight in tuned.items():
            if not name.endswith((".up", ".down")):
                model.get_parameter(name).copy_(weight)

        def convert(name: str) -> None:
            layer = model.get_submodule(name)
            if f"{name}.up" in tuned:
                up, down = tuned[f"{name}.up"].float(), tuned[f"{name}.down"].float()
                layer.weight.data = torch.addmm(layer.weight, up, down)
            # Explanations take gradients through the layers that pool.
            if in_integers and not name.startswith(("head", "pooler", "bridge")):
                model.set_submodule(name, int8.Int8Linear(layer.weight, layer.bias))
            else:
                layer.to(dtype)

        on_all_cores(convert, [n for n, m in model.named_modules() if isinstance(m, nn.Linear)])
        if in_integers:
            from transformers.activations import GELUTanh

            for name, module in model.named_modules():
                if isinstance(module, GELUTanh):  # approximates this, and costs more
                    model.set_submodule(name, nn.GELU())
            use_plain_attention(model, dtype)
            words = model.get_input_embeddings()
            if isinstance(words, nn.Embedding) and words.weight.numel() < LEFT_ON_DISK:
                words.half()
        for weight in (own for own in model.parameters() if own.numel() < LEFT_ON_DISK):
            weight.data = weight.data.clone()  # lets go of the file, whose pages count as memory
        model.to(device)
