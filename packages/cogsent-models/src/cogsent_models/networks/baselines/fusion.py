"""What the fusion baselines share: their input, their classifier and their Transformer layer."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from cogsent_models.networks.batches import Batch
from cogsent_models.networks.head import Head, Settings, Shapes, mean_token

BERT = "google-bert/bert-base-uncased"


class Tokens(NamedTuple):
    values: Tensor
    """(B, L, dim)."""
    mask: Tensor

    def mean(self) -> Tensor:
        return mean_token(self.values, self.mask)


def joined(*sequences: Tokens) -> Tokens:
    return Tokens(*(torch.cat(parts, dim=1) for parts in zip(*sequences, strict=True)))


class Fusion(Head):
    """A head that reads both encoders' tokens at one width, and no cues."""

    cue_groups = ()

    def __init__(self, settings: Settings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.text_tokens = nn.Linear(shapes.text_width, settings.dim)
        self.image_tokens = nn.Linear(shapes.image_width, settings.dim)

    def project(self, batch: Batch) -> tuple[Tokens, Tokens]:
        """The texts and the pictures, zero at padding."""
        text, image = batch.text, batch.image
        return (
            Tokens(self.text_tokens(text.tokens) * text.mask[..., None], text.mask),
            Tokens(self.image_tokens(image.tokens) * image.mask[..., None], image.mask),
        )


def classifier(width: int, settings: Settings, shapes: Shapes) -> nn.Module:
    return nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(width, len(shapes.classes)))


class Block(nn.Module):
    """A Transformer layer in which tokens read a `context`, or else each other.

    A context that is all padding gives them nothing.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        dim = settings.dim
        self.attention = nn.MultiheadAttention(dim, settings.heads, batch_first=True)
        self.feedforward = nn.Sequential(
            nn.Linear(dim, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, dim)
        )
        self.attention_norm, self.feedforward_norm = nn.LayerNorm(dim), nn.LayerNorm(dim)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, tokens: Tokens, context: Tokens | None = None) -> Tokens:
        keys, mask = tokens if context is None else context
        there = mask.any(1, keepdim=True)
        read, _ = self.attention(
            tokens.values, keys, keys, key_padding_mask=~mask & there, need_weights=False
        )
        values = self.attention_norm(tokens.values + read * there[..., None])
        values = self.feedforward_norm(values + self.dropout(self.feedforward(values)))
        return Tokens(values, tokens.mask)


def transformer(layers: int, settings: Settings) -> nn.Module:
    return nn.Sequential(*(Block(settings) for _ in range(layers)))


def token_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """(B, L) -> (B, L), over the real tokens, and zero at padding."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(1) * mask
