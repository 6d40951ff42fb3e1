"""What the text and picture encoders share: loading when needed, precision, and tuned weights."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from cogsent_models.cache import digest
from cogsent_models.encoders import int8
from cogsent_models.encoders.attention import use_plain_attention
from cogsent_models.encoders.checkpoint import Checkpoint, Tower
from cogsent_models.hardware import encoder_dtype, on_all_cores, precisions


class Encoder(nn.Module):
    """A pretrained model, and the weights that were tuned on top of it.

    It is used one way: `tune` to train it, or `freeze` to run it.
    """

    tower: ClassVar[Tower]

    def __init__(self, checkpoint: Checkpoint, identity: object) -> None:
        super().__init__()
        self.checkpoint, self.identity = checkpoint, identity
        self.family = checkpoint.family(self.tower)
        self.version = ""
        """Once frozen, a key that changes with all that changes the output."""
        self.in_integers = False
        self._frozen: tuple[Mapping[str, Tensor], torch.device] | None = None
        self._model: Any = None

    @property
    def model(self) -> Any:
        """The transformers model, read at first use. Cached or missing sides never need it."""
        if self._model is None:
            with torch.inference_mode(False):
                model = self.checkpoint.load(self.tower).requires_grad_(False)
                if self._frozen:
                    tuned, device = self._frozen
                    self._prepare(model, tuned, encoder_dtype(device))
                    model.to(device)
            self._model = model
        return self._model

    @property
    def device(self) -> torch.device:
        return self.model.device

    def tune(self, start: Mapping[str, Tensor]) -> None:
        """Make every weight trainable."""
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
        self._frozen, self._model = (tuned, device), None
        self.in_integers = self.family in int8.FAMILIES and "int8" in precisions(device)
        precision = encoder_dtype(device), self.in_integers and int8.largest_pair()
        weights = (tuned[name].numpy() for name in sorted(tuned))
        self.version = digest(self.identity, device.type, precision, *weights)

    def autocast(self) -> torch.autocast:
        """Matrix products in the hardware's fast precision, and the rest in float32."""
        dtype = encoder_dtype(self.device)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16)

    def _run(self, forward: Callable[[Tensor], Tensor], batches: Sequence[np.ndarray]) -> list[Any]:
        """The float16 output of each item in the batches."""
        device = self.device

        @torch.inference_mode()
        def run(batch: np.ndarray) -> np.ndarray:
            return forward(torch.from_numpy(batch).to(device)).half().cpu().numpy()

        outputs = on_all_cores(run, batches) if device.type == "cpu" else map(run, batches)
        return [tokens for output in outputs for tokens in output]

    def _prepare(self, model: Any, tuned: Mapping[str, Tensor], dtype: torch.dtype) -> None:
        for name, weight in tuned.items():
            if not name.endswith((".up", ".down")):
                model.get_parameter(name).copy_(weight)

        # Once glibc has freed a block this large it keeps smaller ones, and does not hand each
        # layer's buffers back to the system, only to fault them in again.
        np.empty(10 * 2**20, np.uint8)

        def convert(name: str) -> None:
            layer = model.get_submodule(name)
            if f"{name}.up" in tuned:
                up, down = tuned[f"{name}.up"].float(), tuned[f"{name}.down"].float()
                room = int8.scratch_like(layer.weight)
                layer.weight.data = torch.addmm(layer.weight, up, down, out=room)
            # Explanations take gradients through the layers that pool.
            if self.in_integers and not name.startswith(("head", "pooler")):
                model.set_submodule(name, int8.Int8Linear(layer.weight, layer.bias))
            else:
                layer.to(dtype)

        on_all_cores(convert, [n for n, m in model.named_modules() if isinstance(m, nn.Linear)])
        if self.in_integers:
            for name, module in model.named_modules():
                if type(module).__name__ == "GELUTanh":  # approximates this, at six times its cost
                    model.set_submodule(name, nn.GELU())
            use_plain_attention(model, dtype)
            if isinstance(words := model.get_input_embeddings(), nn.Embedding):
                words.half()
        for weight in model.parameters():
            weight.data = weight.data.clone()  # lets go of the file, whose pages count as memory
