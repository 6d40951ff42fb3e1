"""What the text and picture encoders share: precision, and the ways to tune them."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from cogsent_models.cache import digest
from cogsent_models.hardware import encoder_dtype

RANK = 8


class LowRankLinear(nn.Module):
    """A frozen linear layer plus a trainable update of low rank, `up @ down` (LoRA)."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x: Tensor) -> Tensor:
        return self.base(x) + x @ self.down.T @ self.up.T


class Encoder(nn.Module):
    """A pretrained model, and the weights that were tuned on top of it.

    It is used one way: `tune_low_rank` or `tune_fully` to train it, or `freeze` to run it.
    """

    def __init__(self, model: PreTrainedModel, identity: object) -> None:
        super().__init__()
        self.identity = identity
        self.version = ""
        """Once frozen, a key that changes with all that changes the output."""
        self.model = model.requires_grad_(False)

    @property
    def device(self) -> torch.device:
        return self.model.device

    def tune_fully(self, start: Mapping[str, Tensor]) -> None:
        """Make every weight trainable."""
        self.model.load_state_dict(start, strict=False)
        self.model.requires_grad_(True)

    def tune_low_rank(self, start: Mapping[str, Tensor], device: torch.device) -> None:
        """Give the upper two thirds of the linear layers a trainable low-rank update each."""
        self._place(device)
        if device.type == "cpu":  # the fused kernel's bfloat16 backward pass is ten times slower
            self.model.set_attn_implementation("eager")
        layers = [
            (name, layer)
            for name, layer in self.model.named_modules()
            if isinstance(layer, nn.Linear) and "pooler" not in name
        ]
        for name, layer in layers[len(layers) // 3 :]:
            self.model.set_submodule(name, LowRankLinear(layer, RANK).to(device))
        self.model.load_state_dict(start, strict=False)

    def trained_weights(self) -> dict[str, Tensor]:
        """The trainable weights, in the form that `freeze` takes."""
        return {n: p.detach().cpu() for n, p in self.model.named_parameters() if p.requires_grad}

    def freeze(self, tuned: Mapping[str, Tensor], device: torch.device) -> None:
        """Fold tuned weights into the pretrained ones, so that they cost nothing to run.

        `tuned` holds whole parameters, or `<layer>.down` and `<layer>.up` pairs.
        """
        for name, weight in tuned.items():
            layer, _, kind = name.rpartition(".")
            if kind == "up":
                update = weight.float() @ tuned[f"{layer}.down"].float()
                self.model.get_parameter(f"{layer}.weight").add_(update)
            elif kind != "down":
                self.model.get_parameter(name).copy_(weight)
        self._place(device)
        weights = (tuned[name].numpy() for name in sorted(tuned))
        self.version = digest(self.identity, device.type, encoder_dtype(device), *weights)

    def autocast(self) -> torch.autocast:
        """Matrix products in the hardware's fast precision, and the rest in float32."""
        dtype = encoder_dtype(self.device)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16)

    def _place(self, device: torch.device) -> None:
        for layer in self.model.modules():
            if isinstance(layer, nn.Linear):
                layer.to(encoder_dtype(device))
        self.model.to(device)
