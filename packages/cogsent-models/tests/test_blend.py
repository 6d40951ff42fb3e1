import pytest
import torch
from cogsent_models.batches import Modality
from cogsent_models.networks.blend import Blend
from cogsent_models.networks.probes import Probes
from cogsent_models.networks.scaling import Scaler
from cogsent_models.training import regression
from sklearn.linear_model import LogisticRegression


def test_the_rule_is_learned_from_the_sides_labels():
    blend = Blend(3)
    blend.count(torch.tensor([[2, 2, 1]] * 9))  # a positive text with a neutral picture
    assert blend.rule[2, 1].tolist() == pytest.approx([0, 0, 0.9], abs=1e-3)
    assert blend.rule[0, 2].tolist() == pytest.approx([0.005, 0, 0.005], abs=1e-3)


def test_the_blend_trusts_the_part_that_is_right():
    torch.manual_seed(0)
    truth = torch.randint(3, (2000, 1)).repeat(1, 3)
    right, noise = 2 * torch.eye(3)[truth] + torch.randn(2000, 3, 3), 2 * torch.randn(2000, 3, 3)
    blend = Blend(3)
    blend.fit(noise, right, truth, torch.ones(3, 3))
    assert (blend.weight[:, 1] > 0.7).all()
    assert (blend.weight[:, 0].abs() < 0.2).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_the_posts_probe_is_a_logistic_regression(classes, monkeypatch):
    monkeypatch.setattr(regression, "STRENGTHS", [1.0])
    torch.manual_seed(0)
    features = torch.randn(100, 5)
    labels, sides = features[:, :classes].argmax(1), list(features.split([2, 3], 1))
    probes = Probes(2, 3, 16, classes)
    regression.fit_probes(probes, sides, labels[:, None].repeat(1, 3), torch.arange(100) >= 80)
    reference = LogisticRegression(C=1 / features[:80].var(0, correction=0).sum().item())
    expected = reference.fit(features[:80].numpy(), labels[:80]).predict_proba(features.numpy())
    assert probes(*sides)[:, 0].softmax(1).numpy() == pytest.approx(expected, abs=1e-3)


def test_a_sides_probe_learns_what_no_line_can():
    torch.manual_seed(0)
    text, image = torch.randn(2, 400, 2)
    labels = (text.prod(1) > 0).long()  # opposite quarters of the plane
    probes = Probes(2, 2, 32, 2)
    held = torch.arange(400) >= 300
    regression.fit_probes(probes, [text, image], labels[:, None].repeat(1, 3), held)
    post, own, other = (probes(text, image).argmax(2) == labels[:, None])[held].float().mean(0)
    assert own > 0.9
    assert max(post, other) < 0.7


def test_scaling_ignores_what_is_missing_or_constant():
    cues = torch.tensor([[1.0, 5.0], [3.0, 5.0], [0.0, 0.0]])
    side = Modality(cues, cues[:, None], torch.tensor([[True], [True], [False]]))
    scaler = Scaler(2, (2,))
    scaler.fit([side], tokens=True)
    assert scaler(side).cues.tolist() == [[-1, 0], [1, 0], [0, 0]]
    assert scaler(side).tokens[:, 0].tolist() == [[-1, 0], [1, 0], [0, 0]]
    assert scaler(side._replace(cues=cues * 1000)).cues[0].tolist() == [4, 0]
