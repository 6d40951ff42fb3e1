"""The wavelet model: frequency decoupling, text purification and rotary cross-attention."""

from dataclasses import dataclass

from cogsent_layers import FrequencyDecoupling, RotaryCrossAttention, TextPurification, Wavelet
from torch import Tensor

from cogsent_models.networks.baselines.fusion import Fusion, Tokens, classifier, joined
from cogsent_models.networks.batches import Batch
from cogsent_models.networks.head import Settings, Shapes
from cogsent_models.networks.registry import register_model


@dataclass(frozen=True)
class WaveletSettings(Settings):
    wavelet: Wavelet = "db2"


@register_model("wavelet")
class WaveletFusion(Fusion):
    settings_class = WaveletSettings

    def __init__(self, settings: WaveletSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        dim, heads = settings.dim, settings.heads
        self.decouple = FrequencyDecoupling(
            dim, heads, wavelet=settings.wavelet, dropout=settings.dropout
        )
        self.purify = TextPurification(dim, heads)
        self.cross = RotaryCrossAttention(dim, heads)
        self.classifier = classifier(dim, settings, shapes)

    def forward(self, batch: Batch) -> Tensor:
        text, image = self.project(batch)
        sides, masks = (self.purify(*text), self.decouple(image.values)), (text.mask, image.mask)
        sequences = map(Tokens, (*sides, *self.cross(*sides, *masks)), masks * 2)
        return self.classifier(joined(*sequences).mean())
