"""What the text and picture encoders share: precision, and their tuned weights."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from cogsent_models.cache import digest
from cogsent_models.hardware import encoder_dtype


class Encoder(nn.Module):
    """A pretrained model, and the weights that were tuned on top of it.

    It is used one way: `tune` to train it, or `freeze` to run it.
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

    def tune(self, start: Mapping[str, Tensor]) -> None:
        """Make every weight trainable."""
        self.model.load_state_dict(start, strict=False)
        self.model.requires_grad_(True)

    def trained_weights(self) -> dict[str, Tensor]:
        """The trainable weights, in the form that `freeze` takes."""
        return {n: p.detach().cpu() for n, p in self.model.named_parameters() if p.requires_grad}

    def freeze(self, tuned: Mapping[str, Tensor], device: torch.device) -> None:
        """Fold tuned weights into the pretrained ones, so that they cost nothing to run.

        `tuned` holds whole parameters, or `<layer>.down` and `<layer>.up` pairs, whose
        product is a low-rank update.
        """
        for name, weight in tuned.items():
            layer, _, kind = name.rpartition(".")
            if kind == "up":
                update = weight.float() @ tuned[f"{layer}.down"].float()
                self.model.get_parameter(f"{layer}.weight").add_(update)
            elif kind != "down":
                self.model.get_parameter(name).copy_(weight)
        for module in self.model.modules():
            if isinstance(module, nn.Linear):
                module.to(encoder_dtype(device))
        self.model.to(device)
        weights = (tuned[name].numpy() for name in sorted(tuned))
        self.version = digest(self.identity, device.type, encoder_dtype(device), *weights)

    def autocast(self) -> torch.autocast:
        """Matrix products in the hardware's fast precision, and the rest in float32."""
        dtype = encoder_dtype(self.device)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16)
