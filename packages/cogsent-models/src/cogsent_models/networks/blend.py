"""Join CogSent's answer, the linear path's and the label rule into calibrated probabilities."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

PRIOR = 4.0
"""How firmly the weights hold to an even mix. It matters when validation posts are few."""
FEWEST_ALONE = 20


class Blend(nn.Module):
    """Weighted sums of log-probabilities. Until it is fitted, it gives CogSent's own.

    Attributes:
        weight: (3, 3). For the post, the text and the picture: the weights of CogSent, of the
            linear path and, for the post, of the rule.
        rule: (classes, classes, classes). How likely each class of the post is, given the class
            of its text and that of its picture.
        seen_alone: (2,). Whether training had posts with only a text, and with only a picture.
            If not, such a post takes the class of the side it has.
    """

    weight: Tensor
    bias: Tensor
    rule: Tensor
    seen_alone: Tensor

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.tensor([[1.0, 0, 0]] * 3))
        self.register_buffer("bias", torch.zeros(3, classes))
        same = torch.eye(classes)
        self.register_buffer("rule", (same[:, None] + same[None]) / 2)
        self.register_buffer("seen_alone", torch.zeros(2, dtype=torch.bool))

    def forward(self, cogsent: Tensor, linear: Tensor, present: Tensor) -> Tensor:
        """Two (B, 3, classes) logits and (B, 2) -> (B, 3, classes) log-probabilities."""
        logits = self.weight[:, :1] * cogsent + self.weight[:, 1:2] * linear + self.bias
        sides = logits[:, 1:].log_softmax(2)
        text, image = sides.detach().exp().unbind(1)
        ruled = torch.einsum("bt,bi,tic->bc", text, image, self.rule).clamp(min=1e-9).log()
        own = torch.where(present[:, :1], sides[:, 0], sides[:, 1])
        both = present.all(1, keepdim=True)
        post = logits[:, 0] + self.weight[0, 2] * torch.where(both, ruled, own.detach())
        familiar = both | (present & self.seen_alone).any(1, keepdim=True)
        return torch.cat([torch.where(familiar, post.log_softmax(1), own)[:, None], sides], dim=1)

    def count(self, truth: Tensor) -> None:
        """Learn the rule and `seen_alone` from the training posts' (N, 3) classes, -1 if missing."""
        present = truth[:, 1:] >= 0
        post, text, image = truth[present.all(1)].T
        self.rule.index_put_((text, image, post), torch.ones(()), accumulate=True)
        self.rule /= self.rule.sum(2, keepdim=True)
        self.seen_alone.copy_((present & ~present.flip(1)).sum(0) >= FEWEST_ALONE)

    def fit(self, cogsent: Tensor, linear: Tensor, truth: Tensor) -> None:
        """Choose the weights and biases that give validation posts the lowest log-loss."""
        even = torch.tensor([[1 / 3, 1 / 3, 1 / 3], [0.5, 0.5, 0], [0.5, 0.5, 0]])
        self.weight.copy_(even)

        def loss() -> Tensor:
            logs = self(cogsent, linear, truth[:, 1:] >= 0).transpose(1, 2)
            penalty = (self.weight - even).square().sum() + self.bias.square().sum()
            return F.nll_loss(logs, truth, ignore_index=-1, reduction="sum") + PRIOR * penalty

        _minimise(loss, [self.weight, self.bias])


def _minimise(loss: Callable[[], Tensor], tensors: list[Tensor]) -> None:
    optimizer = torch.optim.LBFGS([t.requires_grad_() for t in tensors], max_iter=60)

    def closure() -> Tensor:
        optimizer.zero_grad()
        value = loss()
        value.backward()
        return value

    optimizer.step(closure)
    for tensor in tensors:
        tensor.requires_grad_(False)
