"""The linear path: logistic regressions on the cues and the encoders' pooled features."""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cogsent_models.batches import Batch

CUE_WEIGHT = 2.0
"""The cues are few and dense in meaning, so they are penalised less than an encoder's features."""
STRENGTHS = (1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0)


def pooled(batch: Batch) -> Tensor:
    """A scaled batch -> (B, features): those of the text, then those of the picture."""
    text, image = batch
    absent = (~batch.present).float()
    mean_token = text.tokens.sum(1) / text.mask.sum(1, keepdim=True).clamp(min=1)
    text_part = [mean_token, CUE_WEIGHT * text.cues, absent[:, :1]]
    image_part = [image.tokens[:, 0], CUE_WEIGHT * image.cues, absent[:, 1:]]
    return torch.cat(text_part + image_part, dim=1)


class Probes(nn.Module):
    """(B, features) -> (B, 3, classes): logits for the post, the text and the picture."""

    weight: Tensor
    bias: Tensor

    def __init__(self, text_features: int, image_features: int, classes: int) -> None:
        super().__init__()
        self.columns = [slice(None), slice(text_features), slice(text_features, None)]
        self.register_buffer("weight", torch.zeros(3, classes, text_features + image_features))
        self.register_buffer("bias", torch.zeros(3, classes))

    def forward(self, features: Tensor) -> Tensor:
        return torch.einsum("bf,vcf->bvc", features, self.weight) + self.bias

    def fit(self, train: Tensor, truth: Tensor, valid: Tensor, valid_truth: Tensor) -> None:
        """Fit each with the penalty that suits validation best. A truth of -1 is left out."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        for view, columns in enumerate(self.columns):
            known = truth[:, view] >= 0
            if len(truth[known, view].unique()) < 2:
                continue
            features, labels = train[known][:, columns].numpy(), truth[known, view].numpy()
            checked = valid_truth[:, view] >= 0
            regression = LogisticRegression(max_iter=300, warm_start=True)
            best = np.inf
            for strength in STRENGTHS:
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    regression.set_params(C=strength).fit(features, labels)
                weight, bias = self._parameters_of(regression)
                logits = valid[checked][:, columns] @ weight.T + bias
                loss = nn.functional.cross_entropy(
                    logits, valid_truth[checked, view], reduction="sum"
                )
                if loss >= best:
                    break
                best = loss.item()
                self.weight[view, :, columns], self.bias[view] = weight, bias

    def _parameters_of(self, regression: Any) -> tuple[Tensor, Tensor]:
        """A row per class. scikit-learn has none for an unseen class, nor for the first of two."""
        weight = torch.zeros(self.bias.shape[1], regression.n_features_in_)
        bias = torch.full([self.bias.shape[1]], -10.0)
        bias[regression.classes_] = 0
        rows = regression.classes_[-len(regression.coef_) :]
        weight[rows] = torch.from_numpy(regression.coef_).float()
        bias[rows] = torch.from_numpy(regression.intercept_).float()
        return weight, bias
