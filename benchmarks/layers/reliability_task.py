"""A made-up task in which a different modality is reliable in each sample.

Each modality shows one of four classes under noise. A reliable one shows the label, and an
unreliable one shows a random class just as clearly. One more feature hints at which it is.
"""

from dataclasses import dataclass
from statistics import mean

import torch
import torch.nn.functional as F
from cogsent_layers import DC2F, HeadState, anneal
from torch import Tensor, nn

from benchmarks.shared.record import write_result

CLASSES, FEATURES, SIGNAL = 4, 16, 2.5
DIM, HEADS = 64, 8
EPOCHS, STEPS, BATCH, LEARNING_RATE = 7, 40, 64, 3e-3
SEEDS = range(10, 14)  # the two options were chosen on seeds 0 to 2
TEST_SIZE = 10_000
RELIABLE = torch.tensor([[True, False], [False, True], [True, True]])  # text, image, both

VARIANTS = {
    "adaptive (the paper)": {},
    "adaptive, never annealed": {"temperature_decay": 1.0},
    "adaptive, `center_gradient`": {"center_gradient": True},
    "adaptive, `straight_through`": {"straight_through": True},
    "adaptive, both options": {"center_gradient": True, "straight_through": True},
    "fixed": {"mode": "fixed"},
    "text_dominant": {"mode": "text_dominant"},
    "unmasked": {"mode": "unmasked"},
}

LEGEND = f"""
Each modality shows one of {CLASSES} classes under noise. A reliable one shows the label, an
unreliable one a random class, and one noisy feature hints at which it is. Width {DIM},
{HEADS} heads, {EPOCHS * STEPS} AdamW steps on fresh batches of {BATCH}. Figures are percentages of
{TEST_SIZE:,} test samples, as means over {len(SEEDS)} seeds.

- **accuracy**: with the hard masks of inference, and its range over the seeds.
- **cost of hard masks**: accuracy in training mode less accuracy after `eval()`, in points; the
  mean and the worst seed.
- **states**: the share of heads that are text-dominant / image-dominant / balanced.
- **follows**: the share of heads in which the one reliable modality dominates, where that is the
  text / the image.
- **stuck**: the share of threshold predictors that stay near one end for every sample (within 0.2
  of it for 99% of them).
"""


@dataclass(frozen=True)
class Task:
    description: str
    text_odds: int  # how much more often the text alone is reliable than the image alone, or both
    hint: float  # half the distance between a reliable and an unreliable modality, in deviations
    offset: float  # the size of a constant in every sample, as real encoders have

    @property
    def prior(self) -> Tensor:
        return F.normalize(torch.tensor([self.text_odds, 1.0, 1.0]), p=1, dim=0)

    @property
    def constant(self) -> Tensor:
        return self.offset * torch.randn(2, FEATURES, generator=torch.Generator().manual_seed(0))

    def sample(self, size: int) -> tuple[Tensor, Tensor, Tensor]:
        """Inputs (size, 2, FEATURES), labels, and the row of RELIABLE that each sample has."""
        labels = torch.randint(CLASSES, (size,))
        kinds = torch.multinomial(self.prior, size, replacement=True)
        shown = torch.where(RELIABLE[kinds], labels[:, None], torch.randint(CLASSES, (size, 2)))
        inputs = torch.randn(size, 2, FEATURES) + self.constant
        inputs[..., :CLASSES] += SIGNAL * F.one_hot(shown, CLASSES)
        inputs[..., CLASSES] += torch.where(RELIABLE[kinds], self.hint, -self.hint)
        return inputs, labels, kinds

    def posterior(self, inputs: Tensor) -> Tensor:
        """Bayes' rule on the generator above, unnormalised: no model can do better."""
        inputs = inputs - self.constant
        shows = (SIGNAL * inputs[..., :CLASSES]).softmax(-1)
        hints = (self.hint * inputs[..., CLASSES, None]).exp()
        likelihood = torch.where(
            RELIABLE[:, None, :, None], shows * hints, 1 / (CLASSES * hints)
        ).prod(2)
        return torch.einsum("k,knc->nc", self.prior, likelihood)


TASKS = {
    "Even": Task("Text, image or both are reliable equally often; a clear hint.", 1, 2.0, 0.0),
    "Lopsided": Task("The text alone is reliable in two of three; a faint hint.", 4, 0.7, 1.0),
    "Uncentred": Task("A clear hint, but a large constant in every input.", 3, 2.0, 3.0),
}


class Classifier(nn.Module):
    def __init__(self, options: dict) -> None:
        super().__init__()
        self.fusion = DC2F(DIM, HEADS, text_dim=FEATURES, image_dim=FEATURES, dropout=0, **options)
        self.head = nn.Linear(DIM, CLASSES)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.head(self.fusion(*inputs.unbind(1)))


def concatenation(hidden: bool) -> nn.Module:
    layers = [nn.Linear(2 * FEATURES, 4 * DIM), nn.ReLU()] if hidden else []
    head = nn.Linear(4 * DIM if hidden else 2 * FEATURES, CLASSES)
    return nn.Sequential(nn.Flatten(), *layers, head)


def train(build, argument, task: Task, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    inputs, labels, _ = task.sample(EPOCHS * STEPS * BATCH)
    model = build(argument)
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
    for step, (x, y) in enumerate(zip(inputs.split(BATCH), labels.split(BATCH), strict=True)):
        anneal(model, step // STEPS)
        optimizer.zero_grad()
        F.cross_entropy(model(x), y).backward()
        optimizer.step()
    return model


def percent(hits: Tensor) -> float:
    return 100 * hits.float().mean().item()


@torch.no_grad()
def accuracies(models: list, inputs: Tensor, labels: Tensor, training: bool = False) -> list:
    return [percent(model.train(training)(inputs).argmax(1) == labels) for model in models]


def with_range(values: list) -> str:
    return f"{mean(values):.1f} ({min(values):.1f} to {max(values):.1f})"


@torch.no_grad()
def fusion_cells(models: list, inputs: Tensor, labels: Tensor, kinds: Tensor) -> list:
    soft = accuracies(models, inputs, labels, training=True)
    hard = accuracies(models, inputs, labels)
    costs = [before - after for before, after in zip(soft, hard, strict=True)]
    details = [model.fusion(*inputs.unbind(1), return_details=True)[1] for model in models]
    states = torch.stack([detail.states for detail in details])
    stuck = ""
    if models[0].fusion.mode == "adaptive":
        thresholds = torch.stack([detail.thresholds for detail in details])
        low, high = thresholds.quantile(torch.tensor([0.01, 0.99]), dim=1)
        stuck = f"{percent((high < 0.2) | (low > 0.8)):.0f}"
    return [
        with_range(hard),
        f"{mean(costs):z.1f}, {max(costs):z.1f}",
        " / ".join(f"{percent(states == state):.0f}" for state in HeadState),
        " / ".join(f"{percent(states[:, kinds == kind] == kind):.0f}" for kind in (0, 1)),
        stuck,
    ]


def section(name: str, task: Task) -> str:
    torch.manual_seed(1000)
    inputs, labels, kinds = task.sample(TEST_SIZE)
    rows = [["model", "accuracy", "cost of hard masks", "states", "follows", "stuck"], ["---"] * 6]
    for variant, options in VARIANTS.items():
        models = [train(Classifier, options, task, seed) for seed in SEEDS]
        rows.append([variant, *fusion_cells(models, inputs, labels, kinds)])
    for baseline, hidden in (("`torch.cat`, linear", False), ("`torch.cat`, MLP", True)):
        models = [train(concatenation, hidden, task, seed) for seed in SEEDS]
        rows.append([baseline, with_range(accuracies(models, inputs, labels)), *[""] * 4])
    best = percent(task.posterior(inputs).argmax(1) == labels)
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"## {name}\n\n{task.description} Bayes' rule scores {best:.1f}.\n\n{table}"


if __name__ == "__main__":
    torch.set_num_threads(1)  # the results then repeat on any number of cores
    write_result(
        "reliability_task",
        "DC²F on a made-up task",
        "python -m benchmarks.layers.reliability_task",
        "\n\n".join([LEGEND.strip(), *(section(name, task) for name, task in TASKS.items())]),
        ["torch"],
    )
