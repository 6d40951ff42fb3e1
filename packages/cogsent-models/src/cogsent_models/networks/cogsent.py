"""The paper's network above the encoders: cue tokens, IGCR for each modality, and DC²F."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import torch
from cogsent_layers import DC2F, IGCR, CueTokens, DC2FMode, EmotionLSTM, IGCRMode
from torch import Tensor, nn

from cogsent_models.networks.batches import Batch, Modality, Scores
from cogsent_models.networks.head import Head, Settings, Shapes, mean_token
from cogsent_models.networks.registry import register_model
from cogsent_models.streams.stream import POST, STREAMS, all_streams


@dataclass(frozen=True)
class CogSentSettings(Settings):
    """The defaults are the paper's."""

    igcr: IGCRMode = "intuition_guided"
    text_igcr: IGCRMode | None = None
    """The mode for texts, if it is not `igcr`."""
    image_igcr: IGCRMode | None = None
    dc2f: DC2FMode | Literal["concat"] = "adaptive"
    """With "concat", the streams' vectors go to the classifier as they are."""
    cue_groups: tuple[str, ...] = ("aff", "lex", "sty", "face", "chr", "str")
    """System I: the groups of cues that it reads."""
    encoded: tuple[str, ...] = ("text", "image")
    """System II: the streams whose tokens it reads."""
    side_losses: bool = False
    """Whether each stream's own classifier also trains the layers below it."""
    zero_classifiers: bool = False
    """Whether the classifiers start at zero. Few posts never undo random weights on wide inputs."""
    steady_states: bool = False
    """Whether DC²F trains on hard masks and centred gradients, which keeps all states in use."""
    probes: bool = False
    """Whether logistic regressions stand beside the network, and the answer is their blend."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.cue_groups and not self.encoded:
            raise ValueError("cue_groups and encoded are both empty, which leaves nothing to read")
        chosen = {*self.cue_groups, *self.encoded}
        parts = {part for name in self.streams() for part in (name, *STREAMS[name].groups)}
        if unknown := chosen - parts:
            raise ValueError(f"no stream or group of cues is called {min(unknown)!r}")
        if self.probes and chosen != parts:
            raise ValueError(
                "the probes read every cue and every encoder, so set probes=false to leave any out"
            )

    def streams(self) -> tuple[str, ...]:
        return tuple(
            name
            for name, own in all_streams().items()
            if name in self.encoded or own.groups.keys() & {*self.cue_groups}
        )


class ChosenCues(CueTokens):
    """All of a stream's cues -> a token for each chosen group."""

    def __init__(self, stream: str, chosen: Sequence[str], dim: int) -> None:
        groups = STREAMS[stream].groups
        super().__init__([len(cues) for name, cues in groups.items() if name in chosen], dim)
        owners = [name for name, cues in groups.items() for _ in cues]
        self.columns = [number for number, name in enumerate(owners) if name in chosen]

    def forward(self, cues: Tensor) -> Tensor:
        return super().forward(cues[:, self.columns])


@register_model("cogsent")
class CogSent(Head):
    """Its layers go by the names of their streams. One that the settings leave out is absent."""

    settings_class = CogSentSettings
    judges_sides = takes_any_task = True

    def __init__(self, settings: CogSentSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        dim, heads, dropout = settings.dim, settings.heads, settings.dropout
        self.cue_groups, self.probed = settings.cue_groups, settings.probes
        cued = [name for name in shapes.streams if STREAMS[name].groups.keys() & {*self.cue_groups}]
        self.cues: Any = nn.ModuleDict({n: ChosenCues(n, self.cue_groups, dim) for n in cued})
        self.tokens: Any = nn.ModuleDict()
        summaries = dict.fromkeys(shapes.streams, 0)
        for name, shape in shapes.streams.items():
            if name in settings.encoded and shape.length:
                self.tokens[name], summaries[name] = nn.Linear(shape.width, dim), shape.width
            elif name in settings.encoded:
                self.tokens[name], summaries[name] = EmotionLSTM(shape.width, dim // 2, dim), dim
        self.igcr: Any = nn.ModuleDict()
        for name in (name for name in cued if name in self.tokens):
            mode = getattr(settings, f"{name}_igcr", None) or settings.igcr
            self.igcr[name] = IGCR(dim, heads, dropout=dropout, mode=mode)
        self.dc2f = None
        if settings.dc2f != "concat" and len(shapes.streams) > 1:
            self.dc2f = DC2F(
                dim,
                heads,
                modalities=len(shapes.streams),
                dropout=dropout,
                mode=settings.dc2f,
                center_gradient=settings.steady_states,
                straight_through=settings.steady_states,
            )
        self.dropout = nn.Dropout(dropout)
        fused = dim if self.dc2f else len(summaries) * dim
        widths = {POST: fused + sum(summaries.values())}
        widths |= {name: dim + width for name, width in summaries.items()}
        self.classifiers: Any = nn.ModuleDict(
            {name: nn.Linear(width, len(shapes.classes)) for name, width in widths.items()}
        )
        for name in widths if settings.zero_classifiers else ():
            self.classifiers[name].get_parameter("weight").data.zero_()

    @classmethod
    def reads(cls, settings: CogSentSettings) -> tuple[str, ...]:
        return settings.streams()

    @classmethod
    def encodes(cls, settings: CogSentSettings) -> tuple[str, ...]:
        return settings.encoded

    @classmethod
    def suited(cls, settings: CogSentSettings, columns: Collection[str]) -> CogSentSettings:
        """Clips add their face and their voice, unless the settings choose what is read."""
        usual = CogSentSettings()
        chosen = (settings.cue_groups, settings.encoded, settings.dc2f)
        if "video" not in columns or chosen != (usual.cue_groups, usual.encoded, usual.dc2f):
            return settings
        groups, streams = (
            (*usual.cue_groups, "speaker", "prosody"),
            (*usual.encoded, "face", "voice"),
        )
        return replace(settings, cue_groups=groups, encoded=streams, dc2f="concat")

    def forward(self, batch: Batch) -> Scores:
        return self._run(batch, None)

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        found: dict[str, Tensor | None] = {}
        self._run(batch, found)
        return {name: value for name, value in found.items() if value is not None}

    def _run(self, batch: Batch, found: dict[str, Tensor | None] | None) -> Scores:
        """The logits. If `found` is given, the inner values are put into it."""
        vectors, summaries = {}, {}
        for name, own in batch.items():
            rational, summaries[name] = self._reason(name, own)
            vectors[name] = self._refine(name, own, rational, found)

        if self.dc2f is None:
            fused = (torch.stack([*vectors.values()], 1) * batch.present[..., None]).flatten(1)
        elif found is None:
            fused = self.dc2f([*vectors.values()], present=batch.present)  # eq. 13 to 16
        else:
            fused, details = self.dc2f(
                [*vectors.values()], present=batch.present, return_details=True
            )
            found |= {f"dc2f_{name}": value for name, value in details._asdict().items()}
        if found is not None:
            found |= {f"{name}_vector": own for name, own in vectors.items()} | {"fused": fused}

        inputs = {POST: torch.cat([fused, *summaries.values()], 1)}
        for name, vector in vectors.items():
            alone = torch.cat([vector, summaries[name]], 1)
            inputs[name] = alone if self.settings.side_losses else alone.detach()
        return {name: self.classifiers[name](self.dropout(own)) for name, own in inputs.items()}

    def _reason(self, name: str, own: Modality) -> tuple[Tensor | None, Tensor]:
        """System II's tokens and their summary, which is the paper's TRF or VRF."""
        if name not in self.tokens:
            return None, own.cues[:, :0]
        if STREAMS[name].sequential:
            return self.tokens[name](own.tokens, own.mask)  # eq. 9
        return self.tokens[name](own.tokens), own.tokens[:, 0]

    def _refine(
        self,
        name: str,
        own: Modality,
        rational: Tensor | None,
        found: dict[str, Tensor | None] | None,
    ) -> Tensor:
        """Eq. 7 and 10 to 12. With one system alone, the normalised mean of its tokens."""
        intuitive = self.cues[name](own.cues) if name in self.cues else None
        if name in self.igcr and found is None:
            return self.igcr[name](intuitive, rational, own.mask)
        if name in self.igcr and found is not None:
            vector, details = self.igcr[name](intuitive, rational, own.mask, return_details=True)
            found |= {f"{name}_attention": details.attention, f"{name}_gate": details.gate}
            return vector
        if rational is not None:
            vector = mean_token(rational, own.mask)
        elif intuitive is not None:
            vector = intuitive.mean(1)
        else:
            vector = own.cues.new_zeros(len(own.cues), self.settings.dim)
        return torch.layer_norm(vector, vector.shape[1:])
