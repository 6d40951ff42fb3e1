"""DC²F beside concatenation on CMU-MOSI's three streams, when they are clean and when one is noisy.

    python mosi.py FOLDER

FOLDER has text/text_train0.csv, text/text_test0.csv and the same for audio and video, from
https://github.com/declare-lab/multimodal-deep-learning. A row has the features and then the label.
"""

import csv
import sys
from pathlib import Path

import torch
from cogsent_layers import DC2F, anneal
from torch import nn

STREAMS = ("text", "audio", "video")
DIM, EPOCHS, SEEDS, NOISE = 64, 10, 5, 3.0


class Concatenation(nn.Sequential):
    def __init__(self, widths):
        super().__init__(nn.Linear(sum(widths), 4 * DIM), nn.ReLU(), nn.Linear(4 * DIM, DIM))

    def forward(self, streams):
        return super().forward(torch.cat(streams, 1))


FUSIONS = {
    "concatenation": Concatenation,
    "DC²F": lambda widths: DC2F(DIM, heads=4, modalities=widths),
    "DC²F, unmasked": lambda widths: DC2F(DIM, heads=4, modalities=widths, mode="unmasked"),
}


class Classifier(nn.Module):
    def __init__(self, fusion):
        super().__init__()
        self.fuse, self.head = fusion, nn.Linear(DIM, 2)

    def forward(self, text, audio, video):
        return self.head(self.fuse([text, audio, video]))


def read(folder, part):
    tables = []
    for name in STREAMS:
        lines = Path(folder, name, f"{name}_{part}0.csv").read_text().splitlines()
        tables.append(torch.tensor([[*map(float, row)] for row in csv.reader(lines)]))
    return [table[:, :-1] for table in tables], tables[0][:, -1].long()


def standardised(streams, like):
    pairs = zip(streams, like, strict=True)
    return [((own - usual.mean(0)) / (usual.std(0) + 1e-6)).clamp(-4, 4) for own, usual in pairs]


def noisy(streams, chosen):
    """Each sample gets noise in the stream whose number `chosen` has for it."""
    hit = [(chosen == number)[:, None] for number in range(len(streams))]
    return [own + NOISE * torch.randn_like(own) * hit[n] for n, own in enumerate(streams)]


def trained(fusion, streams, labels):
    """Half of the samples have a noisy stream, so that a model can learn to turn away from it."""
    model = Classifier(fusion([own.shape[1] for own in streams]))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
    for epoch in range(EPOCHS):
        anneal(model, epoch)
        spoiled = noisy(streams, torch.randint(2 * len(streams), labels.shape))
        for batch in torch.randperm(len(labels)).split(64):
            optimizer.zero_grad()
            logits = model(*(own[batch] for own in spoiled))
            nn.functional.cross_entropy(logits, labels[batch]).backward()
            optimizer.step()
    return model.eval()


def compare(folder, seeds=SEEDS):
    """Each fusion's (seeds, 4) test accuracies: clean, and with noise in each stream in turn."""
    (train, labels), (test, truth) = read(folder, "train"), read(folder, "test")
    train, test = standardised(train, train), standardised(test, train)
    torch.manual_seed(0)
    tests = [noisy(test, torch.full(truth.shape, number)) for number in (-1, 0, 1, 2)]
    for name, fusion in FUSIONS.items():
        models = [trained(fusion, train, labels) for _ in range(seeds)]
        said = [torch.stack([model(*own).argmax(1) for own in tests]) for model in models]
        yield name, (torch.stack(said) == truth).float().mean(2)


if __name__ == "__main__":
    print("| fusion | clean | noisy text | noisy audio | noisy video |\n|" + " --- |" * 5)
    for name, accuracies in compare(sys.argv[1]):
        cells = [f"{own.mean():.1f} ± {own.std():.1f}" for own in 100 * accuracies.T]
        print(f"| {name} | {' | '.join(cells)} |")
