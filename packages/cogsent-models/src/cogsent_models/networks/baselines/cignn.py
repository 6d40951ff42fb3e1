"""CIGNN (Applied Intelligence, 2024): a graph of what occurs together, then attention."""

import warnings
from dataclasses import dataclass
from itertools import chain

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.networks.baselines.fusion import Block, Fusion, Tokens, classifier
from cogsent_models.networks.batches import Batch, Modality
from cogsent_models.networks.head import Labelled, Settings, Shapes, first_posts
from cogsent_models.networks.registry import register_model

CLUSTERED_POSTS, CLUSTERED_TOKENS = 512, 10_000


@dataclass(frozen=True)
class CIGNNSettings(Settings):
    concepts: PositiveInt = 64
    """The nodes of each side: clusters of the training posts' tokens."""


@register_model("cignn")
class CIGNN(Fusion):
    settings_class = CIGNNSettings
    graph: Tensor

    def __init__(self, settings: CIGNNSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        dim, count = settings.dim, settings.concepts
        self.text_concepts = Concepts(count, shapes.text_width)
        self.image_concepts = Concepts(count, shapes.image_width)
        self.register_buffer("graph", torch.eye(2 * count))
        self.nodes = nn.Parameter(torch.randn(2 * count, dim))
        self.first, self.second = nn.Linear(dim, dim), nn.Linear(dim, dim)
        self.text_reads, self.image_reads = Block(settings), Block(settings)
        self.classifier = classifier(2 * dim, settings, shapes)

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        """Find the concepts, and count which occur in one post. Only training posts are read."""
        rest = iter(train)
        sample = list(first_posts(rest, CLUSTERED_POSTS))
        self.text_concepts.fit([batch.text for batch, _ in sample])
        self.image_concepts.fit([batch.image for batch, _ in sample])
        together, posts = torch.zeros_like(self.graph), 0
        for batch, labels in chain(sample, rest):
            both = self.text_concepts.found(batch.text), self.image_concepts.found(batch.image)
            found = torch.cat(both, dim=1)
            together += found.T @ found
            posts += len(labels)
        self.graph.copy_(association_graph(together, posts))

    def forward(self, batch: Batch) -> Tensor:
        nodes = self.graph @ self.second((self.graph @ self.first(self.nodes)).relu())
        concepts = self.text_concepts(batch.text), self.image_concepts(batch.image)
        text, image = (
            Tokens(side.values + F.embedding(numbers, own), side.mask)
            for side, numbers, own in zip(
                self.project(batch), concepts, nodes.chunk(2), strict=True
            )
        )
        sides = self.text_reads(text, image).mean(), self.image_reads(image, text).mean()
        return self.classifier(torch.cat(sides, dim=1))


def association_graph(together: Tensor, posts: int) -> Tensor:
    """Counts of posts with both of two nodes -> positive pointwise mutual information.

    Each node has a loop of weight 1, and the edges are normalised as for a graph convolution.
    """
    alone = together.diag().clamp(min=1)
    edges = (together * posts / alone.outer(alone)).clamp(min=1).log().fill_diagonal_(1)
    scale = edges.sum(1).rsqrt()
    return edges * scale.outer(scale)


class Concepts(nn.Module):
    """One side -> (B, L), the number of the centre that is nearest to each token."""

    centres: Tensor

    def __init__(self, count: int, width: int) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(count, width))

    def forward(self, side: Modality) -> Tensor:
        # In float32 a batch's rounding would break near ties. Apple's GPUs have no float64.
        tokens, centres = side.tokens.detach().cpu().double(), self.centres.cpu().double()
        nearness = tokens @ centres.T - centres.square().sum(1) / 2
        return nearness.float().argmax(2).to(side.tokens.device)

    def found(self, side: Modality) -> Tensor:
        """(B, count): 1 for each concept that a post has."""
        return (F.one_hot(self(side), len(self.centres)) * side.mask[..., None]).amax(1).float()

    def fit(self, sides: list[Modality]) -> None:
        """Centres that a saved model brought are kept, as its nodes were learned for them."""
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning

        tokens = torch.cat([side.tokens[side.mask].cpu() for side in sides])
        if self.centres.any() or not len(tokens):
            return
        tokens = tokens[torch.randperm(len(tokens))[:CLUSTERED_TOKENS]]
        count = min(len(self.centres), len(tokens))
        means = KMeans(count, init="random", n_init=1, max_iter=10, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.centres[:count] = torch.from_numpy(means.fit(tokens.numpy()).cluster_centers_)
