"""All that stands between the encoders and the probabilities."""

from dataclasses import dataclass

from torch import Tensor, nn

from cogsent_models.batches import Batch
from cogsent_models.features import IMAGE_COLUMNS, TEXT_COLUMNS
from cogsent_models.networks.blend import Blend
from cogsent_models.networks.cogsent import CogSent, CogSentConfig
from cogsent_models.networks.probes import Probes, pooled
from cogsent_models.networks.scaling import Scaler


@dataclass(frozen=True)
class NetworkConfig:
    cogsent: CogSentConfig
    text_width: int
    image_shape: tuple[int, int]
    """The number and the width of a picture's tokens."""
    centres: int


class Network(nn.Module):
    """A batch -> (B, 3, classes): probabilities for the post, its text and its picture."""

    def __init__(self, config: NetworkConfig, classes: int) -> None:
        super().__init__()
        text_width, image_width = config.text_width, config.image_shape[1]
        text_cues, image_cues = len(TEXT_COLUMNS), len(IMAGE_COLUMNS)
        self.text_scaler = Scaler(text_cues, (text_width,))
        self.image_scaler = Scaler(image_cues, config.image_shape)
        self.cogsent = CogSent(config.cogsent, text_width, image_width, classes)
        self.probes = Probes(
            text_width + text_cues + 1,
            2 * image_width + image_cues + 1,
            max(config.centres, 1),
            classes,
        )
        self.blend = Blend(classes)

    def scale(self, batch: Batch) -> Batch:
        return Batch(self.text_scaler(batch.text), self.image_scaler(batch.image))

    def forward(self, batch: Batch) -> Tensor:
        batch = self.scale(batch)
        return self.blend(self.cogsent(batch), self.probes(*pooled(batch)), batch.present).exp()
