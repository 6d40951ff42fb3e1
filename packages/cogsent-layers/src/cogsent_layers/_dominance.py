"""How DC²F weighs M modalities against each other, from one vector for each (eq. 13 and 14)."""

from itertools import combinations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cogsent_layers._arguments import Factory


class Links:
    """The attention between the modalities of a batch, in float32 or better.

    Attributes:
        own: (M, M, 1), True on the diagonal.
        shares: (B, M, M, 1), even over the other modalities that are present, and zero elsewhere.
        scores: (B, M, M, H), a query's score on another's key less that on its own.
        pairwise: (B, M, M, H), its weight on that key if the two were alone, times `shares`. With
            two modalities these are a[t→i] and a[i→t].
        attention: (B, M, M, H), its weight among all that are present.
    """

    def __init__(self, query: Tensor, key: Tensor, present: Tensor) -> None:
        """From (B, M, H, d) queries and keys, and (B, M)."""
        key = key.to(torch.promote_types(key.dtype, torch.float32)) * key.shape[-1] ** -0.5
        places = torch.arange(present.shape[1], device=present.device)
        self.own = (places[:, None] == places)[..., None]
        linked = (present[:, :, None] & present[:, None])[..., None] & ~self.own
        self.shares = linked.to(key.dtype) / linked.sum(2, keepdim=True).clamp(min=1)
        scores = (query[:, :, None] * key[:, None]).sum(-1)
        self.scores = scores - (scores * self.own).sum(2, keepdim=True)
        self.pairwise = self.scores.sigmoid() * self.shares
        self.attention = self.scores.where(linked | self.own, -torch.inf).softmax(2)

    def gated(self, gates: Tensor) -> Tensor:
        """The attention under (B, M, H) gates. At 0 a modality reads only itself."""
        return torch.lerp(self.own.to(gates.dtype), self.attention, gates[:, :, None])


class ThresholdLogits(nn.Module):
    """Eq. 14 up to its sigmoid, (B, M). What the paper takes of its one pair is a mean over all."""

    def __init__(self, dim: int, modalities: int, factory: Factory) -> None:
        super().__init__()
        features, hidden = (modalities + 2) * dim + 3 * modalities, max(dim // 2, 1)
        self.norm = nn.LayerNorm(features, **factory)
        self.predictors = nn.ModuleList(
            nn.Sequential(
                nn.Linear(features, hidden, **factory), nn.ReLU(), nn.Linear(hidden, 1, **factory)
            )
            for _ in range(modalities)
        )

    def forward(self, vectors: Tensor, links: Links) -> Tensor:
        exact = links.scores.dtype
        each = vectors.to(exact).unbind(1)  # a product of two may pass float16
        shares = links.shares / links.shares.sum((1, 2), keepdim=True).clamp(min=1)
        contrasts = [
            torch.cat([(each[m] - each[n]).abs(), each[m] * each[n]], 1) * (2 * shares[:, m, n])
            for m, n in combinations(range(len(each)), 2)
        ]
        reads = links.pairwise.sum(2)
        mean, spread = reads.mean(-1), reads.std(-1, correction=0)
        entropy = F.softplus(links.scores) - links.scores * links.scores.sigmoid()
        entropy = (entropy * shares).sum((1, 2)).mean(1, keepdim=True)
        statistics = [mean, spread, mean[:, :-1] - mean[:, 1:], entropy]
        features = torch.cat([*each, sum(contrasts[1:], contrasts[0]), *statistics], dim=1)
        features = self.norm(features.to(self.norm.weight.dtype))
        return torch.cat([predict(features) for predict in self.predictors], dim=1).to(exact)
