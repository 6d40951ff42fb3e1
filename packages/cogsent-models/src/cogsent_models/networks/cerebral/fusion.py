"""One vector for a post, by joint attention over its streams (eq. 2), and its course in time."""

from collections.abc import Mapping
from typing import Any

import torch
from cogsent_layers import EpisodicMemory, TemporalGraph
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.layout import Shape
from cogsent_models.networks.any_streams import CUE_WEIGHT
from cogsent_models.networks.batches import Modality
from cogsent_models.networks.scaling import CUE_LIMIT
from cogsent_models.streams.stream import STREAMS

LENGTH = 30.0
"""That of a post's inputs together, so that it learns as fast from few features as from many."""


class JointAttention(nn.Module):
    """Each stream has a vector, from its cues and from the summary of its tokens."""

    gain: Tensor

    def __init__(self, shapes: Mapping[str, Shape], dim: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.widths = {
            name: (len(STREAMS[name].cue_names()), own.width) for name, own in shapes.items()
        }
        self.inputs: Any = nn.ModuleDict(
            {name: nn.Linear(sum(own), dim) for name, own in self.widths.items()}
        )
        gain = LENGTH / sum(map(sum, self.widths.values())) ** 0.5
        self.register_buffer("gain", torch.tensor(gain))  # it stays with weights that are inherited
        self.dropout, self.norm = nn.Dropout(dropout), nn.LayerNorm(dim)
        self.heads, self.qkv, self.output = heads, nn.Linear(dim, 3 * dim), nn.Linear(dim, dim)
        self.mlp = nn.Sequential(
            nn.LayerNorm(dim), nn.Linear(dim, 2 * dim), nn.GELU(), nn.Linear(2 * dim, dim)
        )
        for name in shapes:
            nn.init.normal_(self.get_parameter(f"inputs.{name}.weight"), std=0.01)
        for last in ("output", "mlp.3"):  # it starts as a linear model
            nn.init.zeros_(self.get_parameter(f"{last}.weight"))

    def project(self, name: str, cues: Tensor, tokens: Tensor) -> Tensor:
        """(B, L, cues) and (B, L, width) -> (B, L, dim)."""
        inputs = self.gain * torch.cat([CUE_WEIGHT * cues, tokens], 2)
        return self.inputs[name](self.dropout(inputs))

    def turns(self, turns: Modality) -> tuple[Tensor, Tensor]:
        """The (B, T, streams, dim) vectors of the earlier turns, and which of them are there."""
        sizes = [size for pair in self.widths.values() for size in pair]
        parts = turns.tokens.split(sizes, 2)
        vectors = [
            self.project(name, cues.nan_to_num().clamp(-CUE_LIMIT, CUE_LIMIT), tokens.nan_to_num())
            for name, cues, tokens in zip(self.widths, parts[::2], parts[1::2], strict=True)
        ]
        present = torch.stack([own[..., 0].isfinite() & turns.mask for own in parts[1::2]], 2)
        return torch.stack(vectors, 2), present

    def forward(self, vectors: Tensor, present: Tensor) -> Tensor:
        """(B, streams, dim) and (B, streams) -> (B, dim)."""
        qkv = self.qkv(self.norm(vectors)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        seen = present | ~present.any(1, keepdim=True)
        read = F.scaled_dot_product_attention(qkv[0], qkv[1], qkv[2], attn_mask=seen[:, None, None])
        vectors = vectors + self.output(read.transpose(1, 2).flatten(2))
        fused = (vectors * present[..., None]).sum(1)
        return fused + self.mlp(fused)


class OverTime(nn.Module):
    """The graph and then the memory, over turns or over the stretches of a clip."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.graph, self.memory = TemporalGraph(dim), EpisodicMemory(dim)
        for layer in (self.graph.message, self.memory.output):  # at first the past adds nothing
            nn.init.zeros_(layer.weight)

    def forward(self, steps: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        """(B, T, dim), their (B, T, 4) Hourglass values and (B, T) -> (B, T, dim)."""
        return self.memory(self.graph(steps, values, mask), mask)
