"""The paper's network above the encoders: cue tokens, IGCR for each modality, and DC²F."""

from dataclasses import dataclass

import torch
from affect_cues import IMAGE_GROUPS, TEXT_GROUPS
from cogsent_layers import DC2F, IGCR, CueTokens, DC2FMode, EmotionLSTM, IGCRMode
from torch import Tensor, nn

from cogsent_models.batches import Batch


@dataclass(frozen=True)
class CogSentConfig:
    """The defaults are the paper's."""

    dim: int = 768
    heads: int = 8
    dropout: float = 0.1
    igcr: IGCRMode = "intuition_guided"
    dc2f: DC2FMode = "adaptive"
    side_losses: bool = False
    """Whether the text's and the picture's own classifiers also train the layers below them."""
    zero_classifiers: bool = False
    """Whether the classifiers start at zero. Few posts never undo random weights on wide inputs."""
    steady_states: bool = False
    """Whether DC²F trains on hard masks and centred gradients, which keeps all states in use."""


class CogSent(nn.Module):
    """A batch -> (B, 3, classes): logits for the post, the text alone and the picture alone."""

    def __init__(
        self, config: CogSentConfig, text_width: int, image_width: int, classes: int
    ) -> None:
        super().__init__()
        self.config = config
        dim, heads, dropout = config.dim, config.heads, config.dropout
        self.text_cues = CueTokens([len(group) for group in TEXT_GROUPS.values()], dim)
        self.image_cues = CueTokens([len(group) for group in IMAGE_GROUPS.values()], dim)
        self.text_tokens = EmotionLSTM(text_width, dim // 2, dim)
        self.image_tokens = nn.Linear(image_width, dim)
        self.text_igcr = IGCR(dim, heads, dropout=dropout, mode=config.igcr)
        self.image_igcr = IGCR(dim, heads, dropout=dropout, mode=config.igcr)
        self.dc2f = DC2F(
            dim,
            heads,
            dropout=dropout,
            mode=config.dc2f,
            center_gradient=config.steady_states,
            straight_through=config.steady_states,
        )
        self.dropout = nn.Dropout(dropout)
        self.post_classifier = nn.Linear(2 * dim + image_width, classes)
        self.text_classifier = nn.Linear(2 * dim, classes)
        self.image_classifier = nn.Linear(dim + image_width, classes)
        if config.zero_classifiers:
            for classifier in (self.post_classifier, self.text_classifier, self.image_classifier):
                nn.init.zeros_(classifier.weight)

    def forward(self, batch: Batch) -> Tensor:
        text, image = batch
        words, trf = self.text_tokens(text.tokens, text.mask)  # eq. 9
        vrf = image.tokens[:, 0]
        # eq. 7 and 10 to 12
        t_e = self.text_igcr(self.text_cues(text.cues), words, text.mask)
        i_e = self.image_igcr(
            self.image_cues(image.cues), self.image_tokens(image.tokens), image.mask
        )
        fused = self.dc2f(t_e, i_e, batch.present)  # eq. 13 to 16

        own_text, own_image = torch.cat([t_e, trf], 1), torch.cat([i_e, vrf], 1)
        if not self.config.side_losses:
            own_text, own_image = own_text.detach(), own_image.detach()
        logits = [
            self.post_classifier(self.dropout(torch.cat([fused, trf, vrf], 1))),
            self.text_classifier(self.dropout(own_text)),
            self.image_classifier(self.dropout(own_image)),
        ]
        return torch.stack(logits, 1)
