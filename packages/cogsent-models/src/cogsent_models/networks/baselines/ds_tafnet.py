"""DS-TAFNet: a speaker's face and its motion over time, fused with a prompted text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

import torch
from cogsent_layers import MotionGuidance
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from cogsent_models.encoders.flow import FLOW_SIDE, FLOW_WIDTH
from cogsent_models.networks.batches import Batch, Modality, Scores
from cogsent_models.networks.head import Head, Labelled, Settings, Shapes, class_counts, mean_token
from cogsent_models.networks.registry import register_model
from cogsent_models.streams.stream import POST

PROMPTS = {
    "en": "Overall, the sentiment tendency of this text is [MASK].",
    "zh": "总的来说，这段话的情感倾向是[MASK]。",
}


@dataclass(frozen=True)
class DSTAFNetSettings(Settings):
    """The defaults are the paper's, but for `flow`."""

    dim: PositiveInt = 256
    branches: Annotated[tuple[Literal["text", "face"], ...], Field(min_length=1)] = ("text", "face")
    motion: Literal["guided", "concat", "none"] = "guided"
    temporal: bool = True
    """Whether a Bi-GRU reads the frames. Otherwise they are averaged."""
    fusion: Literal["concat", "attention"] = "concat"
    flow: Literal["dis", "raft"] = "dis"
    prompts: dict[str, str] = field(default_factory=PROMPTS.copy)
    """By the code of the text's language. The first serves all others, and {} is no prompt."""
    pooling: Literal["first", "mean"] = "first"
    """The first token is the one at the prompt's mask. It sums a text up once it is tuned."""
    focus: NonNegativeFloat = 2.0
    """The focal loss's gamma."""
    balanced: bool = True
    """Whether each class weighs the same in training."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(prompt.count("[MASK]") != 1 for prompt in self.prompts.values()):
            raise ValueError("each of the prompts needs one [MASK]")


class DSTANet(nn.Module):
    """Frames with their flow, (B, T, width) -> (B, dim)."""

    def __init__(self, width: int, settings: DSTAFNetSettings) -> None:
        super().__init__()
        dim, width, motion = settings.dim, width - FLOW_WIDTH, settings.motion
        self.flow = None if motion == "none" else _flow_encoder(dim)
        self.guidance = MotionGuidance(width, dim) if motion == "guided" else None
        width += dim * (motion == "concat")
        self.dropout = nn.Dropout(settings.dropout)
        self.gru = (
            nn.GRU(width, dim // 2, batch_first=True, bidirectional=True)
            if settings.temporal
            else None
        )
        self.projection = None if self.gru else nn.Linear(width, dim)

    def forward(self, face: Modality) -> Tensor:
        frames, flow = face.tokens[..., :-FLOW_WIDTH], face.tokens[..., -FLOW_WIDTH:]
        if self.flow:
            motion = self.flow(flow.reshape(-1, 2, FLOW_SIDE, FLOW_SIDE)).unflatten(
                0, face.mask.shape
            )
            motion = torch.cat([torch.zeros_like(motion[:, :1]), motion[:, 1:]], 1)
            frames = (
                self.guidance(frames, motion) if self.guidance else torch.cat([frames, motion], 2)
            )
        frames = self.dropout(frames) * face.mask[..., None]
        if self.projection:
            return self.projection(mean_token(frames, face.mask))
        # So many standardised inputs would saturate the gates.
        frames = frames * frames.shape[2] ** -0.25
        return self.gru(frames)[0][:, -1]  # type: ignore[misc]  # a face has all its frames or none


def _flow_encoder(dim: int) -> nn.Sequential:
    layers = nn.Sequential()
    for inputs, outputs in ((2, dim // 4), (dim // 4, dim // 2), (dim // 2, dim)):
        layers += nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, 2, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
        )
    return layers + nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())


class Attending(nn.Module):
    """One vector reads the other, and passes a feed-forward block: (B, dim) twice -> (B, dim)."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        dim = settings.dim
        self.attention = nn.MultiheadAttention(
            dim, settings.heads, settings.dropout, batch_first=True
        )
        self.feedforward = nn.Sequential(
            nn.Linear(dim, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, dim)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(dim) for _ in range(2))

    def forward(self, query: Tensor, other: Tensor) -> Tensor:
        read = self.attention(query[:, None], other[:, None], other[:, None])[0][:, 0]
        query = self.norms[0](query + read)
        return self.norms[1](query + self.feedforward(query))


@register_model("ds-tafnet")
class DSTAFNet(Head):
    settings_class = DSTAFNetSettings
    encoders: ClassVar[dict[str, str]] = {"text": "hfl/chinese-macbert-base"}
    cue_groups, augmented = (), False  # the noise would drown what differs between two frames
    class_weights: Tensor

    def __init__(self, settings: DSTAFNetSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        dim, classes, face = settings.dim, len(shapes.classes), shapes.streams.get("face")
        self.text = nn.Linear(shapes.text_width, dim) if "text" in settings.branches else None
        self.face = DSTANet(face.width, settings) if face and face.width > FLOW_WIDTH else None
        count = (self.text is not None) + (self.face is not None)
        attending = settings.fusion == "attention" and count == 2
        self.attending = nn.ModuleList(Attending(settings) for _ in range(2 * attending))
        self.classifier = nn.Sequential(
            *(
                nn.Linear(count * dim, dim),
                nn.LayerNorm(dim),
                nn.ReLU(),
                nn.Dropout(settings.dropout),
            ),
            *(nn.Linear(dim, dim // 2), nn.ReLU(), nn.Linear(dim // 2, classes)),
        )
        self.register_buffer("class_weights", torch.ones(classes))

    @classmethod
    def reads(cls, settings: DSTAFNetSettings) -> tuple[str, ...]:
        return tuple(dict.fromkeys(settings.branches))

    @classmethod
    def stream_options(cls, settings: DSTAFNetSettings) -> Mapping[str, Mapping[str, Any]]:
        text = {"prompts": settings.prompts, "typed_transcript": True}
        return {"text": text, "face": {"flow": settings.flow}}

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        """Weights in place of the paper's balanced sampling, which they equal on average."""
        if self.settings.balanced:
            counts = class_counts(train, len(self.class_weights))
            self.class_weights.copy_(counts.sum() / len(counts) / counts.clamp(min=1))

    def forward(self, batch: Batch) -> Tensor:
        vectors = []
        if self.text:
            _, tokens, mask = batch.text
            summary = tokens[:, 0] if self.settings.pooling == "first" else mean_token(tokens, mask)
            vectors.append(self.text(summary) * batch.text.present[:, None])
        if self.face:
            vectors.append(self.face(batch.face) * batch.face.present[:, None])
        if self.attending:
            vectors = [self.attending[0](*vectors), self.attending[1](*reversed(vectors))]
        return self.classifier(torch.cat(vectors, 1))

    def loss(self, batch: Batch, targets: Scores) -> Tensor:
        return focal_loss(self(batch), targets[POST] * self.class_weights, self.settings.focus)


def focal_loss(logits: Tensor, targets: Tensor, focus: float) -> Tensor:
    """(B,): cross-entropy, with less weight on what is already likely (Lin et al., 2017)."""
    logs = logits.float().log_softmax(1)
    return -(targets * (1 - logs.exp()).clamp(min=1e-6) ** focus * logs).sum(1)
