"""Baselines that take no gradient: the majority class, VADER and two logistic regressions."""

import torch
from affect_cues import InputError
from torch import Tensor, nn

from cogsent_models.batches import Batch
from cogsent_models.conflict import polarity
from cogsent_models.features import IMAGE_COLUMNS, TEXT_COLUMNS
from cogsent_models.networks.head import (
    Head,
    Labelled,
    NoSettings,
    Shapes,
    SideName,
    class_counts,
    first_posts,
    mean_token,
)
from cogsent_models.networks.registry import register_model

COMPOUND, NEUTRAL_WITHIN = TEXT_COLUMNS.index("lex_vader_compound"), 0.05


class Simple(Head):
    settings_class = NoSettings
    tunes = ()


@register_model("majority")
class Majority(Simple):
    """Every post gets the classes' shares of the training posts."""

    cue_groups = ()
    standardised = False
    counts: Tensor

    def __init__(self, settings: NoSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.register_buffer("counts", torch.ones(len(shapes.classes)))

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        self.counts.copy_(class_counts(train, len(self.counts)))

    def forward(self, batch: Batch) -> Tensor:
        return self.counts.clamp(min=1e-6).log().expand(len(batch.text.cues), -1)


@register_model("vader")
class Vader(Simple):
    """VADER's own rule gives the class. Its confidence is how often it was right in training."""

    cue_groups = ("lex",)
    standardised = False
    signs: Tensor
    confidence: Tensor

    def __init__(self, settings: NoSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        signs = [polarity(name) for name in shapes.classes]
        if sorted(signs) not in ([-1, 1], [-1, 0, 1]):
            raise InputError(
                f"vader needs the classes negative, positive and perhaps neutral, and these are "
                f"{', '.join(shapes.classes)}. Rename them, or choose another model."
            )
        self.margin = NEUTRAL_WITHIN if 0 in signs else 0.0
        self.register_buffer("signs", torch.tensor(signs), persistent=False)
        self.register_buffer("confidence", torch.tensor(0.9))

    @classmethod
    def reads(cls, settings: NoSettings) -> tuple[SideName, ...]:
        return ("text",)

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        right = torch.cat([self(batch).argmax(1).cpu() == labels for batch, labels in train])
        self.confidence.copy_(right.float().mean().clamp(1 / len(self.signs) + 0.01, 0.99))

    def forward(self, batch: Batch) -> Tensor:
        compound = batch.text.cues[:, COMPOUND, None]
        sign = torch.where(compound >= self.margin, 1, torch.where(compound <= -self.margin, -1, 0))
        doubt = (1 - self.confidence) / (len(self.signs) - 1)
        return torch.where(sign == self.signs, self.confidence, doubt).log()


class Regression(Simple):
    """The validation posts choose the penalty. Two more inputs say which side is missing."""

    def __init__(self, settings: NoSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.classifier = nn.Linear(self.width(shapes) + 2, len(shapes.classes))
        self.requires_grad_(False)

    def width(self, shapes: Shapes) -> int:
        raise NotImplementedError

    def features(self, batch: Batch) -> list[Tensor]:
        raise NotImplementedError

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        from cogsent_models.training.regression import MOST_POSTS, regress

        rows = [
            (self._inputs(batch).cpu(), labels, torch.full(labels.shape, held))
            for held, part in ((False, train), (True, valid))
            for batch, labels in first_posts(iter(part), MOST_POSTS)
        ]
        regress(self.classifier, *(torch.cat(column) for column in zip(*rows, strict=True)))

    def forward(self, batch: Batch) -> Tensor:
        return self.classifier(self._inputs(batch))

    def _inputs(self, batch: Batch) -> Tensor:
        return torch.cat([*self.features(batch), (~batch.present).float()], dim=1)


@register_model("cue-regression")
class CueRegression(Regression):
    def width(self, shapes: Shapes) -> int:
        return len(TEXT_COLUMNS) + len(IMAGE_COLUMNS)

    def features(self, batch: Batch) -> list[Tensor]:
        return [batch.text.cues, batch.image.cues]


@register_model("feature-regression")
class FeatureRegression(Regression):
    cue_groups = ()

    def width(self, shapes: Shapes) -> int:
        return shapes.text_width + shapes.image_width

    def features(self, batch: Batch) -> list[Tensor]:
        return [mean_token(batch.text.tokens, batch.text.mask), batch.image.tokens[:, 0]]
