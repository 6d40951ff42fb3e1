import pytest
import torch
from cogsent_models.layout import Shape
from cogsent_models.networks import regression
from cogsent_models.networks.batches import Modality
from cogsent_models.networks.blend import Blend
from cogsent_models.networks.probes import Probes
from cogsent_models.networks.scaling import Scaler
from sklearn.linear_model import LogisticRegression

NAMES = ("post", "text", "image")


def by_name(*values):
    return dict(zip(NAMES, values * (3 // len(values)), strict=True))


def test_the_rule_is_learned_from_the_sides_labels():
    blend = Blend(NAMES[1:], 3)
    blend.count(by_name(*torch.tensor([[2, 2, 1]] * 9).T))  # a positive text, a neutral picture
    rule = blend.rules["text+image"].table
    assert rule[2, 1].tolist() == pytest.approx([0, 0, 0.9], abs=1e-3)
    assert rule[0, 2].tolist() == pytest.approx([0.005, 0, 0.005], abs=1e-3)


def test_three_streams_get_the_mean_of_their_pairs_rules():
    blend = Blend("abc", 2)
    blend.mixes["post"].weight.copy_(torch.tensor([0, 0, 1.0]))
    for key, first in (("a+b", 0.9), ("a+c", 0.6), ("b+c", 0.3)):
        blend.rules[key].table.copy_(torch.tensor([first, 1 - first]))
    logits = dict.fromkeys(["post", *"abc"], torch.zeros(2, 2))
    present = dict(zip("abc", torch.tensor([[1, 1], [1, 0], [1, 1]]).bool(), strict=True))
    assert blend(logits, {}, present)["post"].softmax(1)[:, 0].tolist() == pytest.approx([0.6, 0.6])


def test_the_blend_trusts_the_part_that_is_right():
    torch.manual_seed(0)
    truth = torch.randint(3, (2000,))
    right, noise = 2 * torch.eye(3)[truth] + torch.randn(3, 2000, 3), 2 * torch.randn(3, 2000, 3)
    blend = Blend(NAMES[1:], 3)
    blend.fit(by_name(*noise), by_name(*right), by_name(torch.eye(3)[truth]))
    assert all(abs(mix.weight[0]) < 0.2 < 0.7 < mix.weight[1] for mix in blend.mixes.values())


@pytest.mark.parametrize("classes", [2, 3])
def test_the_posts_probe_is_a_logistic_regression(classes, monkeypatch):
    monkeypatch.setattr(regression, "STRENGTHS", [1.0])
    torch.manual_seed(0)
    features = torch.randn(100, 5)
    labels = features[:, :classes].argmax(1)
    sides = {"text": features[:, :2], "image": features[:, 2:]}
    probes = Probes({"text": 2, "image": 3}, 16, classes)
    targets, held = by_name(torch.eye(classes)[labels]), torch.arange(100) >= 80
    regression.fit_probes(probes, sides, targets, held, None)
    reference = LogisticRegression(C=1 / features[:80].var(0, correction=0).sum().item())
    expected = reference.fit(features[:80].numpy(), labels[:80]).predict_proba(features.numpy())
    assert probes(sides)["post"].softmax(1).numpy() == pytest.approx(expected, abs=1e-3)


def test_a_sides_probe_learns_what_no_line_can():
    torch.manual_seed(0)
    text, image = torch.randn(2, 400, 2)
    labels = (text.prod(1) > 0).long()  # opposite quarters of the plane
    probes, sides = Probes({"text": 2, "image": 2}, 32, 2), {"text": text, "image": image}
    held = torch.arange(400) >= 300
    regression.fit_probes(probes, sides, by_name(torch.eye(2)[labels]), held, None)
    post, own, other = (
        (said.argmax(1) == labels)[held].float().mean() for said in probes(sides).values()
    )
    assert own > 0.9
    assert max(post, other) < 0.7


def test_scaling_ignores_what_is_missing_or_constant():
    cues = torch.tensor([[1.0, 5.0], [3.0, 5.0], [0.0, 0.0]])
    side = Modality(cues, cues[:, None], torch.tensor([[True], [True], [False]]))
    scaler = Scaler(2, Shape(None, 2))
    scaler.fit([side], tokens=True)
    assert scaler(side).cues.tolist() == [[-1, 0], [1, 0], [0, 0]]
    assert scaler(side).tokens[:, 0].tolist() == [[-1, 0], [1, 0], [0, 0]]
    assert scaler(side._replace(cues=cues * 1000)).cues[0].tolist() == [4, 0]
