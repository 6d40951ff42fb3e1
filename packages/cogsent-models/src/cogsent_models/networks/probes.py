"""Logistic regressions beside the network, on the cues and the encoders' pooled features.

The post's is linear. The text's and the picture's read a radial basis kernel.
"""

import torch
from torch import Tensor, nn

from cogsent_models.batches import Batch
from cogsent_models.features import IMAGE_COLUMNS, TEXT_COLUMNS
from cogsent_models.networks.head import Shapes, mean_token

CENTRES = 1024
# The cues are few and dense in meaning, so they are penalised less than an encoder's features.
TEXT_CUE_WEIGHT, IMAGE_CUE_WEIGHT, REGION_WEIGHT = 3.0, 2.0, 0.7


def pooled(batch: Batch) -> tuple[Tensor, Tensor]:
    """A scaled batch -> the (B, features) of its texts and those of its pictures."""
    text, image = batch
    absent = (~batch.present).float()
    regions = mean_token(image.tokens[:, 1:], image.mask[:, 1:])
    of_text = [mean_token(text.tokens, text.mask), TEXT_CUE_WEIGHT * text.cues, absent[:, :1]]
    of_image = [REGION_WEIGHT * regions, IMAGE_CUE_WEIGHT * image.cues, absent[:, 1:]]
    return torch.cat(of_text, dim=1), torch.cat([image.tokens[:, 0], *of_image], dim=1)


def pooled_widths(shapes: Shapes) -> tuple[int, int]:
    text = shapes.text_width + len(TEXT_COLUMNS) + 1
    return text, 2 * shapes.image_width + len(IMAGE_COLUMNS) + 1


class KernelProbe(nn.Module):
    """(B, features) -> (B, classes) logits, from how near a post lies to each of many centres."""

    centres: Tensor
    gamma: Tensor

    def __init__(self, features: int, centres: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(centres, features, dtype=torch.float16))
        self.register_buffer("gamma", torch.zeros(()))
        self.linear = nn.Linear(centres, classes)

    def nearness(self, features: Tensor) -> Tensor:
        """(B, centres), from 0 to 1."""
        return (-self.gamma * torch.cdist(features, self.centres.float()).square()).exp()

    def forward(self, features: Tensor) -> Tensor:
        return self.linear(self.nearness(features))


class Probes(nn.Module):
    """Pooled features -> (B, 3, classes): logits for the post, the text and the picture."""

    def __init__(self, text_features: int, image_features: int, centres: int, classes: int) -> None:
        super().__init__()
        self.post = nn.Linear(text_features + image_features, classes)
        self.text = KernelProbe(text_features, centres, classes)
        self.image = KernelProbe(image_features, centres, classes)
        for weight in self.requires_grad_(False).parameters():
            weight.zero_()

    def forward(self, text: Tensor, image: Tensor) -> Tensor:
        post = self.post(torch.cat([text, image], dim=1))
        return torch.stack([post, self.text(text), self.image(image)], dim=1)
