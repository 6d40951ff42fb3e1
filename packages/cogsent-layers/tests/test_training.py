"""Annealing, and the two options that change how DC²F trains."""

import pytest
import torch
from cogsent_layers import DC2F, anneal
from torch import nn
from torch.testing import assert_close


@pytest.mark.parametrize(("epoch", "tau"), [(0, 1), (1, 0.8), (5, 0.32768), (6, 0.3), (10**6, 0.3)])
def test_one_call_anneals_every_layer_by_the_papers_schedule(epoch, tau):
    first, second = DC2F(4, 2), DC2F(4, 2, dtype=torch.bfloat16)
    anneal(nn.ModuleList([first, nn.Sequential(nn.ReLU(), second)]), epoch)
    assert [first.temperature.item(), second.temperature.item()] == pytest.approx([tau, tau])


def test_annealing_survives_state_dict():
    saved, loaded = DC2F(4, 2), DC2F(4, 2)
    anneal(saved, 2)
    loaded.load_state_dict(saved.state_dict())
    assert loaded.temperature.item() == pytest.approx(0.64)


def test_annealing_between_forward_and_backward_is_harmless():
    layer, inputs = DC2F(4, 2, dropout=0), torch.randn(2, 3, 4)
    expected = torch.autograd.grad(layer(*inputs)[0, 0], layer.query.weight)
    output = layer(*inputs)
    anneal(layer, 3)
    assert_close(torch.autograd.grad(output[0, 0], layer.query.weight), expected)


@pytest.mark.parametrize("garbage", [-(2**63), 2**63 - 1])
def test_a_layer_built_on_the_meta_device_has_a_valid_temperature(garbage):
    layer = DC2F(4, 2, device="meta").to_empty(device="cpu")
    layer.epoch.fill_(garbage)
    assert 0.3 <= layer.temperature <= 1
    layer.reset_parameters()
    assert layer.temperature == 1


def test_a_layer_that_is_never_annealed_still_trains():
    layer, head = DC2F(16, 2, text_dim=16, image_dim=16), nn.Linear(16, 2)
    optimizer = torch.optim.Adam([*layer.parameters(), *head.parameters()], lr=1e-2)
    text, image = torch.randn(2, 4500, 16)
    labels = (text[:, 0] + image[:, 1] > 0).long()
    for batch in torch.arange(4000).split(40):
        optimizer.zero_grad()
        nn.functional.cross_entropy(
            head(layer(text[batch], image[batch])), labels[batch]
        ).backward()
        optimizer.step()
    predictions = head(layer.eval()(text[4000:], image[4000:])).argmax(1)
    assert (predictions == labels[4000:]).float().mean() > 0.85


def test_straight_through_trains_on_the_result_of_inference():
    layer, inputs = DC2F(8, 4, dropout=0, straight_through=True), torch.randn(2, 16, 8)
    assert torch.equal(layer.train()(*inputs), layer.eval()(*inputs))


def test_straight_through_takes_the_gradient_of_the_soft_states():
    layer = DC2F(8, 4, dropout=0, straight_through=True)
    unmasked, inputs = DC2F(8, 4, mode="unmasked"), torch.randn(2, 16, 8)
    unmasked.load_state_dict(layer.state_dict(), strict=False)
    before = unmasked(*inputs, return_details=True)[1].attention
    thresholds, _, after = layer(*inputs, return_details=True)[1]

    g_t, g_i = before[..., 1, 0] - thresholds[:, :1], before[..., 0, 1] - thresholds[:, 1:]
    p_t = torch.stack([g_t, g_i, -g_t.maximum(g_i)]).softmax(0)[0]
    expected = torch.autograd.grad((before[..., 0, 1] * (1 - p_t)).sum(), thresholds)
    assert_close(torch.autograd.grad(after[..., 0, 1].sum(), thresholds), expected)


def test_center_gradient_changes_only_the_gradient_of_the_paired_samples():
    inputs, present = torch.randn(2, 6, 8), torch.ones(6, 2, dtype=torch.bool)
    present[4, 0] = present[5, 1] = False

    def run(center_gradient):
        torch.manual_seed(1)
        layer, logits = DC2F(8, 4, center_gradient=center_gradient), []
        layer.thresholds.register_forward_hook(lambda _, inputs, output: logits.append(output))
        output = layer(*inputs, present)
        return output, torch.autograd.grad(output[:, 0].sum(), logits)[0]

    (plain, gradient), (output, centred) = run(False), run(True)
    assert torch.equal(output, plain)
    assert gradient[:4].mean(0).abs().min() > 1e-4
    assert_close(centred[:4], gradient[:4] - gradient[:4].mean(0), rtol=0, atol=1e-7)
    assert not centred[4:].any()
