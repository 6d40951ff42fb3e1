"""Join CogSent's answer, the probes' and the label rule into calibrated probabilities."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

USUAL = [[0.35, 0.2, 0.5], [0.7, 0.4, 0.0], [0.6, 0.5, 0.0]]
"""On texts from another source, CogSent holds up better than the probes, so it starts ahead."""
PRIOR = 25.0
"""How firmly the weights hold to their usual mix. It matters when validation posts are few."""
BALANCE, MOST_BOOST = 0.5, 1.3
"""Each class's probability is divided by its share to the power BALANCE, which favours rare ones.
The power is lowered if the rarest class would gain more than MOST_BOOST on the commonest."""
FEWEST_ALONE = 20


class Blend(nn.Module):
    """Weighted sums of log-probabilities. Until it is fitted, it gives CogSent's own.

    Attributes:
        weight: (3, 3). For the post, the text and the picture: the weights of CogSent, of the
            probes and, for the post, of the rule.
        rule: (classes, classes, classes). How likely each class of the post is, given the class
            of its text and that of its picture. A pair that training never had counts for little.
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
        self.register_buffer("rule", (same[:, None] + same[None]) / 200)
        self.register_buffer("seen_alone", torch.zeros(2, dtype=torch.bool))

    def forward(self, cogsent: Tensor, probed: Tensor, present: Tensor) -> Tensor:
        """Two (B, 3, classes) logits and (B, 2) -> (B, 3, classes) log-probabilities."""
        logits = self.weight[:, :1] * cogsent + self.weight[:, 1:2] * probed
        has_text, both = present[:, :1], present.all(1, keepdim=True)
        text, image = logits[:, 1:].detach().softmax(2).unbind(1)
        ruled = torch.einsum("bt,bi,tic->bc", text, image, self.rule)
        ruled = torch.where(both, ruled, torch.where(has_text, text, image)).clamp(min=1e-9)
        post = logits[:, 0] + self.weight[0, 2] * ruled.log() + self.bias[0]
        text, image = (logits[:, 1:] + self.bias[1:]).unbind(1)
        familiar = both | (present & self.seen_alone).any(1, keepdim=True)
        post = torch.where(familiar, post, torch.where(has_text, text, image))
        return torch.stack([post, text, image], dim=1).log_softmax(2)

    def count(self, truth: Tensor) -> None:
        """Learn the rule and `seen_alone` from the (N, 3) training classes, -1 if missing."""
        present = truth[:, 1:] >= 0
        post, text, image = truth[present.all(1)].T
        self.rule.index_put_((text, image, post), torch.ones(()), accumulate=True)
        self.rule /= self.rule.sum(2, keepdim=True) + 1
        self.seen_alone.copy_((present & ~present.flip(1)).sum(0) >= FEWEST_ALONE)

    @torch.enable_grad()
    def fit(self, cogsent: Tensor, probed: Tensor, truth: Tensor, counts: Tensor) -> None:
        """Choose the weights by the validation posts' log-loss, then lean towards rare classes.

        `counts` is (3, classes), the number of training posts in each class.
        """
        usual = torch.tensor(USUAL)
        weight = self.weight.copy_(usual).requires_grad_()
        optimizer = torch.optim.LBFGS([weight], max_iter=60, line_search_fn="strong_wolfe")

        def closure() -> Tensor:
            optimizer.zero_grad()
            logs = self(cogsent, probed, truth[:, 1:] >= 0).transpose(1, 2)
            loss = F.nll_loss(logs, truth, ignore_index=-1, reduction="sum")
            loss = loss + PRIOR * (weight - usual).square().sum()
            loss.backward()
            return loss

        optimizer.step(closure)
        weight.requires_grad_(False)
        logs = counts.clamp(min=1).log()
        spread = logs.amax(1, keepdim=True) - logs.amin(1, keepdim=True)
        self.bias.copy_(-(math.log(MOST_BOOST) / spread).clamp(max=BALANCE) * logs)
