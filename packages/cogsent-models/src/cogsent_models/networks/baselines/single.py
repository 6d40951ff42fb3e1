"""Baselines that read one side, through an encoder of their own."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from cogsent_layers import EmotionLSTM
from torch import Tensor, nn

from cogsent_models.networks.baselines.fusion import BERT, classifier
from cogsent_models.networks.batches import Batch
from cogsent_models.networks.head import (
    Head,
    Labelled,
    NoSettings,
    Settings,
    Shapes,
    class_counts,
    first_posts,
    mean_token,
)
from cogsent_models.networks.registry import register_model

ROBERTA = "FacebookAI/roberta-base"
COUNTED_POSTS = 2000


class OneEncoder(Head):
    own_encoders = True
    cue_groups = ()


class LinearHead(OneEncoder):
    """It starts as the majority baseline, with zero weights and the classes' shares as its bias.

    Few steps undo no random weights on wide inputs, and carry no bias as far as it must go.
    """

    def __init__(self, settings: Any, shapes: Shapes, width: int) -> None:
        super().__init__(settings, shapes)
        self.classifier = nn.Linear(width, len(shapes.classes))
        nn.init.zeros_(self.classifier.weight)

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        counts = class_counts(first_posts(iter(train), COUNTED_POSTS), len(self.classifier.bias))
        self.classifier.bias.copy_((counts + 1).log())


class PictureAlone(LinearHead):
    settings_class = NoSettings

    def __init__(self, settings: NoSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes, shapes.image_width)

    def forward(self, batch: Batch) -> Tensor:
        return self.classifier(batch.image.tokens[:, 0])


@dataclass(frozen=True)
class TextSettings:
    pooling: Literal["first", "mean"] = "first"
    """The first token sums a text up only once its encoder is tuned."""


class TextAlone(LinearHead):
    settings_class = TextSettings

    def __init__(self, settings: TextSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes, shapes.text_width)

    def forward(self, batch: Batch) -> Tensor:
        _, tokens, mask = batch.text
        first = self.settings.pooling == "first"
        return self.classifier(tokens[:, 0] if first else mean_token(tokens, mask))


@register_model("resnet")
class ResNet(PictureAlone):
    encoders: ClassVar[dict[str, str]] = {"image": "microsoft/resnet-50"}


@register_model("vgg")
class VGG(PictureAlone):
    encoders: ClassVar[dict[str, str]] = {"image": "timm/vgg16.tv_in1k"}


@register_model("vit")
class ViT(PictureAlone):
    encoders: ClassVar[dict[str, str]] = {"image": "google/vit-base-patch16-224"}


@register_model("bert")
class Bert(TextAlone):
    encoders: ClassVar[dict[str, str]] = {"text": BERT}


@register_model("roberta")
class Roberta(TextAlone):
    encoders: ClassVar[dict[str, str]] = {"text": ROBERTA}


@register_model("roberta-ba")
class RobertaBA(OneEncoder):
    """CogSent's System II for texts (eq. 8 and 9), alone."""

    encoders: ClassVar[dict[str, str]] = {"text": ROBERTA}

    def __init__(self, settings: Settings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.lstm = EmotionLSTM(shapes.text_width, settings.dim // 2, 1)  # only its sum is used
        self.classifier = classifier(settings.dim, settings, shapes)

    def forward(self, batch: Batch) -> Tensor:
        return self.classifier(self.lstm(batch.text.tokens, batch.text.mask)[1])
