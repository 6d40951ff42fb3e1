import math

import pytest
import torch
from cogsent_layers import MotionGuidance


def test_worked_out_on_paper():
    layer = MotionGuidance(2, 1)
    layer.gate.load_state_dict({"weight": torch.tensor([[1.0], [0]]), "bias": torch.zeros(2)})
    output = layer(torch.tensor([[[4.0, -2]]]), torch.tensor([[[math.log(3)]]]))
    torch.testing.assert_close(output, torch.tensor([[[4 * 1.75, -2 * 1.5]]]))


def test_it_exports_and_names_a_wrong_shape():
    layer, static, motion = MotionGuidance(6, 3), torch.randn(2, 4, 6), torch.randn(2, 4, 3)
    exported = torch.export.export(layer, (static, motion)).module()
    torch.testing.assert_close(exported(static, motion), layer(static, motion))
    with pytest.raises(ValueError, match="motion must have shape"):
        layer(static, motion[:, 1:])
