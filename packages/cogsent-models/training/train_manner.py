"""Train the two regressions that give a speaker's face and voice a sentiment.

    python train_manner.py DATA PLAIN

PLAIN is a folder of clips in which texts are read out with no feeling, named <reader>-<number>.
It prints cross-validated figures, and replaces the package's pretrained/manner.safetensors.
"""

import io
from pathlib import Path

import click
import numpy as np
import pandas as pd
from affect_cues import Sources, read_clip
from cogsent_models.hardware import best_device
from cogsent_models.model.manner import CLASSES, WEIGHTS
from cogsent_models.streams.clip import WHISPER
from cogsent_models.streams.featurizer import Featurizer
from cogsent_models.streams.stream import StreamConfig
from safetensors.numpy import save_file
from scipy.io import wavfile
from scipy.signal import fftconvolve, lfilter
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

# Surprise has no polarity, so it is left out.
RAVDESS = dict(enumerate(["neutral", "neutral", "positive", *["negative"] * 4], 1))
JAVANESE = {1: "neutral", 2: "negative", 3: "positive", 5: "negative", 6: "negative"}
SHARES = {"negative": 0.2, "neutral": 0.6, "positive": 0.2}
"""Of the training weight. Most people who speak to a camera are not acting a feeling."""
STRENGTHS = {"face": 0.1, "voice": 0.0005}
EXPRESSIONS = 7  # of a face's token; the lips' measures differ more between people than moods


def all_clips(data: Path, plain: Path) -> pd.DataFrame:
    rows = [(file, "plain", file.stem.split("-")[0], "neutral") for file in plain.iterdir()]
    for file in (data / "clips/ravdess").iterdir():
        fields = file.stem.split("-")
        rows.append((file, "ravdess", f"r{fields[-1]}", RAVDESS.get(int(fields[2]))))
    for file in (data / "clips/javanese").iterdir():
        rows.append((file, "javanese", f"j{file.name[:2]}", JAVANESE.get(int(file.name[6:8]))))
    return pd.DataFrame(sorted(rows, key=str), columns=["cell", "source", "speaker", "label"])


def in_a_room(file: Path, seed: int) -> bytes:
    """The same sound with an echo and noise, as a phone would record it."""
    random, sound = np.random.default_rng(seed), np.concatenate([*read_clip(file).sound()])
    decay = np.exp(-np.arange(6000) / random.uniform(200, 1200))
    echo = np.r_[1, random.uniform(0, 0.06) * random.normal(size=6000) * decay]
    sound = fftconvolve(sound, echo)
    noise = lfilter([1], [1, -random.uniform(0, 0.98)], random.normal(size=len(sound)))
    sound += noise / noise.std() * sound.std() * 10 ** (-random.uniform(8, 30) / 20)
    wavfile.write(made := io.BytesIO(), 16_000, np.float32(0.5 * sound / abs(sound).max()))
    return made.getvalue()


def features(name: str, table: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The mean token of each clip that has this stream, and those clips."""
    config = StreamConfig({}, {"voice": WHISPER} if name == "voice" else {})
    featurizer = Featurizer({name: config}, Sources())
    for encoder in featurizer.encoders.values():
        encoder.freeze({}, best_device())
    readings = list(featurizer.read(name, table["cell"]))
    means = np.array([own.tokens.mean(0, dtype=float) for own in readings if own.present])
    if name == "face":
        means[:, EXPRESSIONS:] = 0
    return means, table[[own.present for own in readings]].reset_index(drop=True)


def fit(means: np.ndarray, table: pd.DataFrame, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """The weight and the bias. Within a class, a large source counts only a little more."""
    sizes = table.groupby(["label", "source"])["cell"].transform("size") ** -0.5
    weights = sizes / sizes.groupby(table["label"]).transform("sum") * table["label"].map(SHARES)
    scaler = StandardScaler().fit(means)
    model = LogisticRegression(C=strength, max_iter=1000)
    model.fit(scaler.transform(means), table["label"], weights * len(table))
    weight = model.coef_ / scaler.scale_
    return weight, model.intercept_ - weight @ scaler.mean_


def report(name: str, means: np.ndarray, table: pd.DataFrame, strength: float) -> None:
    """Each class's recall for unseen speakers, and for a source that was not trained on."""
    splits = {"speakers": GroupKFold(8).split(means, groups=table["speaker"])}
    if (count := table["source"].nunique()) > 1:
        splits["source"] = GroupKFold(count).split(means, groups=table["source"])
    for unseen, folds in splits.items():
        said = pd.Series("", table.index)
        for train, test in folds:
            weight, bias = fit(means[train], table.iloc[train], strength)
            said[test] = np.take(CLASSES, (means[test] @ weight.T + bias).argmax(1))
        for source, own in table.groupby("source"):
            classes = sorted({*own["label"]})
            recalls = recall_score(own["label"], said[own.index], labels=classes, average=None)
            cells = ", ".join(f"{c} {r:.0%}" for c, r in zip(classes, recalls, strict=True))
            click.echo(f"{name}, unseen {unseen}, {source}: {cells}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("plain", type=click.Path(exists=True, path_type=Path))
def main(data: Path, plain: Path) -> None:
    table, weights = all_clips(data, plain).dropna(ignore_index=True), {}
    rooms = table.assign(cell=list(map(in_a_room, table["cell"], table.index)))
    parts = {"voice": pd.concat([table, rooms]), "face": table[table["source"] == "javanese"]}
    for name, own in parts.items():
        report(name, *(found := features(name, own)), STRENGTHS[name])
        weights[f"{name}/weight"], weights[f"{name}/bias"] = fit(*found, STRENGTHS[name])
    save_file({name: np.ascontiguousarray(own, "f4") for name, own in weights.items()}, WEIGHTS)


if __name__ == "__main__":
    main()
