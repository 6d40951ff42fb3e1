"""Baselines that take no gradient: the majority class, VADER and three logistic regressions."""

from typing import Any, ClassVar

import torch
from affect_cues import InputError
from torch import Tensor, nn

from cogsent_models.networks.any_streams import AnyStreams, StreamChoice, summaries, summaries_width
from cogsent_models.networks.batches import Batch
from cogsent_models.networks.head import (
    Head,
    Labelled,
    NoSettings,
    Shapes,
    class_counts,
    mean_token,
)
from cogsent_models.networks.registry import register_model
from cogsent_models.results.conflict import polarity
from cogsent_models.streams.stream import STREAMS

COMPOUND, NEUTRAL_WITHIN = STREAMS["text"].cue_names().index("lex_vader_compound"), 0.05


class Simple(Head):
    settings_class: ClassVar[type] = NoSettings
    tunes = ()

    @classmethod
    def encodes(cls, settings: NoSettings) -> tuple[str, ...]:
        return ()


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

    streams, cue_groups = ("text",), ("lex",)
    standardised = False
    signs: Tensor
    confidence: Tensor

    def __init__(self, settings: NoSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        signs = [polarity(name) for name in shapes.classes]
        self.classes = shapes.classes
        self.margin = NEUTRAL_WITHIN if 0 in signs else 0.0
        self.register_buffer("signs", torch.tensor(signs), persistent=False)
        self.register_buffer("confidence", torch.tensor(0.9))

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        if sorted(self.signs.tolist()) not in ([-1, 1], [-1, 0, 1]):
            raise InputError(
                f"vader needs the classes negative, positive and perhaps neutral, and these are "
                f"{', '.join(self.classes)}. Rename them, or choose another model."
            )
        right = torch.cat([self(batch).argmax(1).cpu() == labels for batch, labels in train])
        self.confidence.copy_(right.float().mean().clamp(1 / len(self.signs) + 0.01, 0.99))

    def forward(self, batch: Batch) -> Tensor:
        compound = batch.text.cues[:, COMPOUND, None]
        sign = torch.where(compound >= self.margin, 1, torch.where(compound <= -self.margin, -1, 0))
        doubt = (1 - self.confidence) / (len(self.signs) - 1)
        return torch.where(sign == self.signs, self.confidence, doubt).log()


class Regression(Simple):
    """The validation posts choose the penalty. More inputs say which streams are missing."""

    def __init__(self, settings: NoSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.classifier = nn.Linear(self.width(shapes) + len(shapes.streams), len(shapes.classes))
        self.requires_grad_(False)

    def width(self, shapes: Shapes) -> int:
        raise NotImplementedError

    def features(self, batch: Batch) -> list[Tensor]:
        raise NotImplementedError

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        from cogsent_models.networks.regression import regress, rows_of

        regress(self.classifier, *rows_of(self._inputs, train, valid))

    def forward(self, batch: Batch) -> Tensor:
        return self.classifier(self._inputs(batch))

    def _inputs(self, batch: Batch) -> Tensor:
        return torch.cat([*self.features(batch), (~batch.present).float()], dim=1)


@register_model("cue-regression")
class CueRegression(Regression):
    def width(self, shapes: Shapes) -> int:
        return sum(len(STREAMS[name].cue_names()) for name in shapes.streams)

    def features(self, batch: Batch) -> list[Tensor]:
        return [own.cues for own in batch.values()]


@register_model("feature-regression")
class FeatureRegression(Regression):
    cue_groups = ()

    @classmethod
    def encodes(cls, settings: NoSettings) -> tuple[str, ...]:
        return cls.streams

    def width(self, shapes: Shapes) -> int:
        return shapes.text_width + shapes.image_width

    def features(self, batch: Batch) -> list[Tensor]:
        return [mean_token(batch.text.tokens, batch.text.mask), batch.image.tokens[:, 0]]


@register_model("stream-regression")
class StreamRegression(AnyStreams, Regression):
    """It reads all that CEREBRAL does, with the mean of the earlier turns."""

    settings_class = StreamChoice

    @classmethod
    def encodes(cls, settings: Any) -> tuple[str, ...]:
        return cls.reads(settings)

    def width(self, shapes: Shapes) -> int:
        return summaries_width(shapes)

    def features(self, batch: Batch) -> list[Tensor]:
        return [summaries(batch)]
