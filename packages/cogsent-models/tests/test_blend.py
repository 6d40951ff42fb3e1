import pytest
import torch
from cogsent_models.batches import Modality
from cogsent_models.networks.blend import Blend
from cogsent_models.networks.probes import Probes
from cogsent_models.networks.scaling import Scaler
from sklearn.linear_model import LogisticRegression


def test_the_rule_is_learned_from_the_sides_labels():
    blend = Blend(3)
    blend.count(torch.tensor([[2, 2, 1]] * 9))  # a positive text with a neutral picture
    assert blend.rule[2, 1].tolist() == pytest.approx([0, 0.05, 0.95])
    assert blend.rule[0, 2].tolist() == [0.5, 0, 0.5]


def test_the_blend_trusts_the_part_that_is_right():
    torch.manual_seed(0)
    truth = torch.randint(3, (300, 1)).repeat(1, 3)
    right, noise = 2 * torch.eye(3)[truth] + torch.randn(300, 3, 3), 2 * torch.randn(300, 3, 3)
    blend = Blend(3)
    blend.fit(noise, right, truth)
    assert (blend.weight[:, 1] > 1).all()
    assert (blend.weight[:, 0].abs() < 0.3).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_a_probe_is_a_logistic_regression(classes, monkeypatch):
    monkeypatch.setattr("cogsent_models.networks.probes.STRENGTHS", [0.1])
    torch.manual_seed(0)
    features = torch.randn(80, 5)
    truth = features[:, :classes].argmax(1)[:, None].repeat(1, 3)
    probes = Probes(2, 3, classes)
    probes.fit(features, truth, features, truth)
    for view, columns in enumerate([slice(0, 5), slice(0, 2), slice(2, 5)]):
        own = features[:, columns].numpy()
        expected = LogisticRegression(C=0.1).fit(own, truth[:, 0]).predict_proba(own)
        assert probes(features)[:, view].softmax(1).numpy() == pytest.approx(expected, abs=1e-3)


def test_scaling_ignores_what_is_missing_or_constant():
    cues = torch.tensor([[1.0, 5.0], [3.0, 5.0], [0.0, 0.0]])
    side = Modality(cues, cues[:, None], torch.tensor([[True], [True], [False]]))
    scaler = Scaler(2, (2,))
    scaler.fit([side], tokens=True)
    assert scaler(side).cues.tolist() == [[-1, 0], [1, 0], [0, 0]]
    assert scaler(side).tokens[:, 0].tolist() == [[-1, 0], [1, 0], [0, 0]]
    assert scaler(side._replace(cues=cues * 1000)).cues[0].tolist() == [4, 0]
