"""MLFC (Sensors, 2023): convolutions, a joint Transformer and supervised contrast."""

from torch import Tensor, nn

from cogsent_models.networks.baselines.contrast import ContrastSettings, label_contrast
from cogsent_models.networks.baselines.fusion import Fusion, Tokens, classifier, joined, transformer
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import Shapes, cross_entropy
from cogsent_models.networks.registry import register_model
from cogsent_models.streams.stream import POST


@register_model("mlfc")
class MLFC(Fusion):
    settings_class = ContrastSettings

    def __init__(self, settings: ContrastSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        dim = settings.dim
        self.convolutions = nn.ModuleList(nn.Conv1d(dim, dim, 3, padding=1) for _ in range(2))
        self.joint = transformer(2, settings)
        self.classifier = classifier(dim, settings, shapes)

    def forward(self, batch: Batch) -> Tensor:
        return self.classifier(self._fuse(batch))

    def loss(self, batch: Batch, targets: Scores) -> Tensor:
        fused = self._fuse(batch)
        contrast = label_contrast(fused, targets[POST], self.settings.temperature)
        return cross_entropy(self.classifier(fused), targets) + self.settings.contrast * contrast

    def _fuse(self, batch: Batch) -> Tensor:
        sides = (
            Tokens(values + convolve(values.mT).mT.relu(), mask)
            for convolve, (values, mask) in zip(self.convolutions, self.project(batch), strict=True)
        )
        return self.joint(joined(*sides)).mean()
