"""Train the low-rank updates of a text encoder, and replace their file in the package.

    python train_text_adapter.py english DATA         # about 90 minutes on one core
    python train_text_adapter.py multilingual DATA    # about 25

DATA is the folder of public sets that the README beside this script describes.
"""

from pathlib import Path

import click
import corpora
import generated
import numpy as np
import pandas as pd
import torch
from cogsent_models.arrays import chunks, pad
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.hardware import best_device, encoder_dtype
from cogsent_models.recipes import DEFAULT, Schedule
from cogsent_models.training.loop import fit
from cogsent_models.training.start import ADAPTERS
from corpora import OPEN, SENTIMENTS
from safetensors.torch import save_file
from torch import Tensor, nn

ENCODERS = {
    "english": DEFAULT.text_encoder,
    "multilingual": "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
}
RANK, FIRST_LAYER = 16, 2
RATES = (6e-4, 4e-4, 4e-4)
NOT_SENTENCES = ["tweets", "long", "sarcasm", "emoji", "update", "complaints", "questions"]
TASKS = {"sentiment": 3, "caption": 2, "mvsa": 3, "emotion": 28}


class LowRankLinear(nn.Module):
    """A frozen linear layer plus a trainable update of low rank, `up @ down` (LoRA)."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(RANK, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, RANK))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, 1).to(self.base.weight.dtype)
        y = torch.addmm(self.base(flat), flat @ self.down.T, self.up.T)
        return y.unflatten(0, x.shape[:2])


class Tasks(nn.Module):
    """A linear layer on the mean token for each task. It gives the loss of each text."""

    def __init__(self, encoder: TextEncoder, sizes: list[int]) -> None:
        super().__init__()
        self.encoder, self.sizes = encoder, sizes
        self.linear = nn.Linear(encoder.model.config.hidden_size, sum(sizes))

    def logs(self, ids: Tensor, mask: Tensor) -> Tensor:
        tokens = self.encoder.eval()(ids, mask) * mask[..., None]  # so few passes need no dropout
        logits = self.linear(tokens.sum(1) / mask.sum(1, keepdim=True))
        return torch.cat([own.log_softmax(1) for own in logits.split(self.sizes, 1)], 1)

    def forward(self, ids: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        return -(targets * self.logs(ids, mask)).sum(1)


def with_updates(checkpoint: Checkpoint) -> TextEncoder:
    encoder = TextEncoder(checkpoint, max_tokens=96, mix_layers=True)
    encoder.tune({})
    model = encoder.model.requires_grad_(False)
    model.set_attn_implementation("eager")  # on a CPU, the fused backward pass is slow
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear) and name.startswith("encoder.layer."):
            layer.to(encoder_dtype(best_device()))
            if int(name.split(".")[2]) >= FIRST_LAYER:
                model.set_submodule(name, LowRankLinear(layer))
    return encoder


def sentiment_texts(data: Path, language: str) -> pd.DataFrame:
    """Small sets come several times, so that the many tweets do not drown them."""
    own = corpora.written("opinions", "everyday")
    tweets, companies = corpora.tweets(data), corpora.to_companies(data)
    reviews, made = corpora.reviews(data), [generated.ratings(), generated.with_emoji(own)]
    if language == "multilingual":
        english = [tweets.sample(14000, random_state=0), reviews.sample(2000, random_state=0)]
        foreign = [corpora.other_languages(data)] * 3 + [corpora.written("languages")] * 4
        return pd.concat([*foreign, *english, companies, own, *made])
    long = generated.long_texts(pd.concat([own, reviews.sample(2000, random_state=0)]), 1200, 4)
    often = [own] * 4 + [companies] * 3 + made * 2
    negative = tweets[tweets["label"] == "negative"]  # the rarest class
    return pd.concat([tweets, negative, reviews, long, *often])


def sentiment_targets(table: pd.DataFrame) -> pd.DataFrame:
    """A caption is neutral, and a second task tells it from a statement. Tweets may be either."""
    label = table["label"].to_numpy()
    sentiment = np.where(label == OPEN, "neutral", label)[:, None] == SENTIMENTS
    is_known = ~table["source"].isin(corpora.TWEET_SOURCES).to_numpy()
    caption = np.c_[label != OPEN, label == OPEN] * is_known[:, None]
    return _targets(table["text"], sentiment=sentiment, caption=caption)


def emotion_targets(data: Path) -> pd.DataFrame:
    """Every fourth comment of GoEmotions, with its labels as a distribution."""
    path = data / "goemotions" / "train.tsv"
    table = pd.read_table(path, names=["text", "labels", "id"], quoting=3)[::4]
    hot = table["labels"].str.get_dummies(",").to_numpy()
    return _targets(table["text"], emotion=hot / hot.sum(1, keepdims=True))


def mvsa_targets(data: Path) -> pd.DataFrame:
    """MVSA-Multiple, with the share of the three annotators who gave a text each sentiment."""
    posts = pd.read_json(data / "splits" / "mvsa-multiple" / "train.json.gz")
    pairs = pd.read_table(data / "MVSA_Multiple" / "labelResultAll.txt", index_col=0)
    votes = pairs.loc[posts["id"]].map(lambda pair: SENTIMENTS.index(pair.split(",")[0]))
    return _targets(posts["text"], mvsa=np.eye(3)[votes.to_numpy()].mean(1))


def _targets(texts: pd.Series, **known: np.ndarray) -> pd.DataFrame:
    """A text has zeros for the tasks that it has no label for."""
    parts = [known.get(task, np.zeros((len(texts), size))) for task, size in TASKS.items()]
    return pd.DataFrame({"text": texts, "target": list(np.hstack(parts).astype(np.float32))})


@torch.no_grad()
def report(tasks: Tasks, valid: pd.DataFrame) -> None:
    ids = tasks.encoder.tokenize([corpora.as_read(text) for text in valid["text"]])[0]
    logs = [tasks.logs(*map(torch.from_numpy, pad(part))) for part in chunks(ids, 16)]
    given = np.array(SENTIMENTS)[torch.cat(logs)[:, :3].argmax(1)]
    right = valid.assign(right=given == valid["label"].replace(OPEN, "neutral"))
    print(right.pivot_table("right", "source", "label").round(2).to_string())


def passes(data: Path, texts: pd.DataFrame, language: str) -> list[pd.DataFrame]:
    """English has a second pass with more long texts, and a third with more short outbursts."""
    texts = texts[texts["part"] == "train"]
    if language != "english":
        return [sentiment_targets(texts)]
    others = pd.concat([emotion_targets(data), mvsa_targets(data)])
    long = generated.long_texts(texts[~texts["source"].isin(NOT_SENTENCES)], 7000, 6)
    long = long[long["text"].str.len() < 400]  # so that its end is not cut off
    tweets = texts[texts["source"] == "tweets"].sample(frac=0.75, random_state=0)
    rest = texts[~texts["source"].isin(["tweets", "long"])].sample(frac=0.4, random_state=0)
    second = sentiment_targets(pd.concat([tweets, long, rest]))
    own = corpora.written("opinions", "everyday")
    short = pd.concat([corpora.comments(data), generated.exclaimed(), generated.turns(own)])
    earlier = tweets.sample(9000, random_state=1), long[:1500], rest.sample(8000, random_state=1)
    third = sentiment_targets(pd.concat([short[short["part"] == "train"], *earlier]))
    return [
        pd.concat([sentiment_targets(texts), others]),
        pd.concat([second, others.sample(4000, random_state=0)]),
        pd.concat([third, others.sample(1500, random_state=1)]),
    ]


def learn(
    encoder: TextEncoder, table: pd.DataFrame, rate: float, sizes: list[int], epochs: int = 1
) -> Tasks:
    """`sizes` has the number of classes in each task."""
    tasks = Tasks(encoder, sizes)
    ids = encoder.tokenize([corpora.as_read(text) for text in table["text"]])[0]
    targets = torch.from_numpy(np.stack(table["target"]))
    fit(
        tasks,
        lambda numbers: (*map(torch.from_numpy, pad([ids[n] for n in numbers])), targets[numbers]),
        len(ids),
        Schedule(epochs=epochs, batch_size=32, learning_rate=rate, micro_batch=32),
        seed=0,
        lengths=[len(own) for own in ids],
    )
    return tasks


def save_updates(encoder: TextEncoder, file: Path) -> None:
    save_file({name: weight.half() for name, weight in encoder.trained_weights().items()}, file)


@click.command(help=__doc__)
@click.argument("language", type=click.Choice(ENCODERS))
@click.argument("data", type=Path)
def main(language: str, data: Path) -> None:
    texts, checkpoint = sentiment_texts(data, language), Checkpoint(ENCODERS[language]).pinned()
    torch.manual_seed(0)
    encoder = with_updates(checkpoint)
    for table, rate in zip(passes(data, texts, language), RATES, strict=False):
        tasks = learn(encoder, corpora.without_checks(table, data), rate, [*TASKS.values()])
    save_updates(encoder, ADAPTERS / f"{checkpoint.digest}.safetensors")
    report(tasks.cpu(), texts[texts["part"] == "valid"].drop_duplicates("text"))


if __name__ == "__main__":
    main()
