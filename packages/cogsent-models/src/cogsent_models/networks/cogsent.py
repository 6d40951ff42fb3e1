"""The paper's network above the encoders: cue tokens, IGCR for each modality, and DC²F."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import torch
from affect_cues import IMAGE_GROUPS, TEXT_GROUPS
from cogsent_layers import DC2F, IGCR, CueTokens, DC2FMode, EmotionLSTM, IGCRMode
from torch import Tensor, nn

from cogsent_models.batches import Batch, Modality
from cogsent_models.networks.head import SIDES, Head, Settings, Shapes, SideName, mean_token
from cogsent_models.networks.registry import register_model

CueGroup = Literal["aff", "lex", "sty", "face", "chr", "str"]
GROUPS: dict[SideName, Mapping[str, Sequence[str]]] = {"text": TEXT_GROUPS, "image": IMAGE_GROUPS}


@dataclass(frozen=True)
class CogSentSettings(Settings):
    """The defaults are the paper's."""

    igcr: IGCRMode = "intuition_guided"
    text_igcr: IGCRMode | None = None
    """The mode for texts, if it is not `igcr`."""
    image_igcr: IGCRMode | None = None
    dc2f: DC2FMode | Literal["concat"] = "adaptive"
    """With "concat", the two sides' vectors go to the classifier as they are."""
    cue_groups: tuple[CueGroup, ...] = get_args(CueGroup)
    """System I: the groups of cues that it reads."""
    encoded: tuple[SideName, ...] = SIDES
    """System II: the sides whose encoder it reads."""
    side_losses: bool = False
    """Whether the text's and the picture's own classifiers also train the layers below them."""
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
        if self.probes and {*self.cue_groups, *self.encoded} != {*get_args(CueGroup), *SIDES}:
            raise ValueError(
                "the probes read every cue and both encoders, so set probes=false to leave any out"
            )


class ChosenCues(CueTokens):
    """All of a side's cues -> a token for each chosen group."""

    def __init__(self, side: SideName, chosen: Sequence[str], dim: int) -> None:
        groups = GROUPS[side]
        super().__init__([len(cues) for name, cues in groups.items() if name in chosen], dim)
        owners = [name for name, cues in groups.items() for _ in cues]
        self.columns = [number for number, name in enumerate(owners) if name in chosen]

    def forward(self, cues: Tensor) -> Tensor:
        return super().forward(cues[:, self.columns])


@register_model("cogsent")
class CogSent(Head):
    """A part that the settings leave out is None."""

    settings_class = CogSentSettings
    judges_sides = True

    def __init__(self, settings: CogSentSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        dim, heads, dropout = settings.dim, settings.heads, settings.dropout
        self.cue_groups = settings.cue_groups
        cued = [side for side in SIDES if GROUPS[side].keys() & set(settings.cue_groups)]
        has_words, has_patches = (side in settings.encoded for side in SIDES)

        def cues(side: SideName) -> ChosenCues | None:
            return ChosenCues(side, settings.cue_groups, dim) if side in cued else None

        def igcr(side: SideName, mode: IGCRMode | None) -> IGCR | None:
            if side not in cued or side not in settings.encoded:
                return None
            return IGCR(dim, heads, dropout=dropout, mode=mode or settings.igcr)

        self.text_cues, self.image_cues = cues("text"), cues("image")
        self.text_tokens = EmotionLSTM(shapes.text_width, dim // 2, dim) if has_words else None
        self.image_tokens = nn.Linear(shapes.image_width, dim) if has_patches else None
        self.text_igcr = igcr("text", settings.text_igcr)
        self.image_igcr = igcr("image", settings.image_igcr)
        self.dc2f = None
        if settings.dc2f != "concat" and self.reads(settings) == SIDES:
            self.dc2f = DC2F(
                dim,
                heads,
                dropout=dropout,
                mode=settings.dc2f,
                center_gradient=settings.steady_states,
                straight_through=settings.steady_states,
            )
        self.dropout = nn.Dropout(dropout)
        fused = dim if self.dc2f else 2 * dim
        trf, vrf, classes = dim * has_words, shapes.image_width * has_patches, len(shapes.classes)
        self.post_classifier = nn.Linear(fused + trf + vrf, classes)
        self.text_classifier = nn.Linear(dim + trf, classes)
        self.image_classifier = nn.Linear(dim + vrf, classes)
        if settings.zero_classifiers:
            for classifier in (self.post_classifier, self.text_classifier, self.image_classifier):
                nn.init.zeros_(classifier.weight)

    @classmethod
    def reads(cls, settings: CogSentSettings) -> tuple[SideName, ...]:
        used = {*settings.cue_groups, *settings.encoded}
        return tuple(side for side in SIDES if used & {side, *GROUPS[side]})

    def forward(self, batch: Batch) -> Tensor:
        return self._run(batch, None)

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        found: dict[str, Tensor | None] = {}
        self._run(batch, found)
        return {name: value for name, value in found.items() if value is not None}

    def _run(self, batch: Batch, found: dict[str, Tensor | None] | None) -> Tensor:
        """The logits. If `found` is given, the inner values are put into it."""
        text, image = batch
        words = patches = None
        trf = vrf = text.cues[:, :0]
        if self.text_tokens:
            words, trf = self.text_tokens(text.tokens, text.mask)  # eq. 9
        if self.image_tokens:
            patches, vrf = self.image_tokens(image.tokens), image.tokens[:, 0]
        t_e = self._refine("text", text, words, found)
        i_e = self._refine("image", image, patches, found)

        if self.dc2f is None:
            fused = (torch.stack([t_e, i_e], 1) * batch.present[..., None]).flatten(1)
        elif found is None:
            fused = self.dc2f(t_e, i_e, batch.present)  # eq. 13 to 16
        else:
            fused, details = self.dc2f(t_e, i_e, batch.present, return_details=True)
            found |= {f"dc2f_{name}": value for name, value in details._asdict().items()}
        if found is not None:
            found |= {"text_vector": t_e, "image_vector": i_e, "fused": fused}

        own_text, own_image = torch.cat([t_e, trf], 1), torch.cat([i_e, vrf], 1)
        if not self.settings.side_losses:
            own_text, own_image = own_text.detach(), own_image.detach()
        logits = [
            self.post_classifier(self.dropout(torch.cat([fused, trf, vrf], 1))),
            self.text_classifier(self.dropout(own_text)),
            self.image_classifier(self.dropout(own_image)),
        ]
        return torch.stack(logits, 1)

    def _refine(
        self,
        name: SideName,
        side: Modality,
        rational: Tensor | None,
        found: dict[str, Tensor | None] | None,
    ) -> Tensor:
        """Eq. 7 and 10 to 12. With one system alone, the normalised mean of its tokens."""
        cues, igcr = getattr(self, f"{name}_cues"), getattr(self, f"{name}_igcr")
        if igcr and found is None:
            return igcr(cues(side.cues), rational, side.mask)
        if igcr and found is not None:
            vector, details = igcr(cues(side.cues), rational, side.mask, return_details=True)
            found |= {f"{name}_attention": details.attention, f"{name}_gate": details.gate}
            return vector
        if rational is not None:
            vector = mean_token(rational, side.mask)
        elif cues:
            vector = cues(side.cues).mean(1)
        else:
            vector = side.cues.new_zeros(len(side.cues), self.settings.dim)
        return torch.layer_norm(vector, vector.shape[1:])
