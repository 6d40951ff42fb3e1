import pytest
import torch
from cogsent_models.recipes import Schedule
from cogsent_models.training.loop import fit
from torch import nn

X = torch.linspace(-1, 1, 60).reshape(20, 3)
Y = X @ torch.tensor([1.0, -2.0, 0.5])


class Line(nn.Sequential):
    def forward(self, x, y):
        return (super().forward(x)[:, 0] - y).square()


def network(dropout=0.0):
    torch.manual_seed(0)
    return Line(nn.Dropout(dropout), nn.Linear(3, 1))


def fitted(module, schedule, **options):
    fit(module, lambda n: (X[n], Y[n]), 20, schedule, seed=1, progress=False, **options)
    return module[1].weight.detach().cpu()


def test_accumulated_steps_equal_plain_adamw():
    expected = network()
    optimizer = torch.optim.AdamW(expected.parameters(), 0.1)
    for _ in range(5):
        optimizer.zero_grad()
        expected(X, Y).mean().backward()
        optimizer.step()
    schedule = Schedule(5, 20, 0.1, micro_batch=7, one_cycle=False, clip=None)
    torch.testing.assert_close(fitted(network(), schedule), expected[1].weight, atol=1e-2, rtol=0)


def test_training_stops_early_with_its_best_weights():
    module, scores, seen = network(), iter([0.1, 0.5, 0.4, 0.3, 0.9]), []

    def score():
        seen.append(module[1].weight.detach().cpu().clone())
        return next(scores)

    final = fitted(module, Schedule(5, 8, 0.1, patience=2), score=score)
    assert len(seen) == 4
    assert torch.equal(final, seen[1])


@pytest.mark.parametrize(("seconds", "epochs_again"), [(0, 0), (3600, 2)])
def test_an_interrupted_run_ends_as_a_whole_one(monkeypatch, seconds, epochs_again):
    monkeypatch.setattr("cogsent_models.training.loop.SECONDS_BETWEEN_SAVES", seconds)
    schedule = Schedule(4, 8, 0.1)
    whole = fitted(network(0.3), schedule)
    scores = iter([0, 1, None, *range(2 - epochs_again, 4)])

    def score():
        if (value := next(scores)) is None:
            raise KeyboardInterrupt
        return value

    with pytest.raises(KeyboardInterrupt):
        fitted(network(0.3), schedule, score=score, resume_key="run")
    assert torch.equal(fitted(network(0.3), schedule, score=score, resume_key="run"), whole)
    assert not list(scores)
