from functools import partial
from typing import get_args

import pytest
import torch
from cogsent_layers import DC2F, IGCR, DC2FMode, IGCRMode

igcr = partial(IGCR, 8, 2, intuitive_dim=5, rational_dim=6, dropout=0)
dc2f = partial(DC2F, 8, 2, text_dim=5, image_dim=6, dropout=0)

VARIANTS = {
    **{f"igcr-{mode}": partial(igcr, mode=mode) for mode in get_args(IGCRMode)},
    **{f"dc2f-{mode}": partial(dc2f, mode=mode) for mode in get_args(DC2FMode)},
    "dc2f-cured": partial(dc2f, center_gradient=True, straight_through=True),
}


def random_inputs(layer, batch=5, length=4):
    """Arguments for a variant. Row 0 is whole, and row 1 is wholly masked."""
    if isinstance(layer, IGCR):
        first, second = torch.randn(batch, 3, 5), torch.randn(batch, length, 6)
        mask = torch.rand(batch, length) < 0.7
    else:
        first, second = torch.randn(batch, 5), torch.randn(batch, 6)
        mask = torch.rand(batch, 2) < 0.7
    mask[:1], mask[1:2] = True, False
    like = layer.state_dict().popitem()[1]
    return first.to(like), second.to(like), mask.to(like.device)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def variants():
    """The constructor of every variant of both layers, by name."""
    return VARIANTS


@pytest.fixture(scope="session", params=VARIANTS)
def build(request):
    """The constructor of each variant in turn."""
    return VARIANTS[request.param]


@pytest.fixture(scope="session")
def inputs_for():
    return random_inputs
