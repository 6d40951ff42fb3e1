"""Train the shipped emotion model, and save it in a new folder.

    python train_emotion_model.py DATA PLAIN ADAPTERS FOLDER

PLAIN is that of train_manner.py, and ADAPTERS the folder that train_emotion_adapter.py wrote. It
takes about 90 minutes of one core. What it reads is cached, so a second run takes about thirty.
"""

from dataclasses import replace
from pathlib import Path

import click
import expressions
import feelings
import pandas as pd
import pictures
from affect_cues import Sources
from cogsent_models import LabelledPosts, Model, print_metrics
from cogsent_models.model import folder as folders
from cogsent_models.model.choices import with_head
from cogsent_models.model.folder import SavedModel
from cogsent_models.model.places import check_free
from cogsent_models.networks.any_streams import CUE_WEIGHT
from cogsent_models.networks.network import Network
from cogsent_models.recipes import DEFAULT
from cogsent_models.streams.picture_words import GATE
from cogsent_models.streams.text import MULTILINGUAL, TextStream
from cogsent_models.training.start import Start, fresh_start
from cogsent_models.training.tables import Tables
from cogsent_models.training.train import train_from
from safetensors.torch import load_file
from train_sentiment_model import bridge

SCHEDULE = replace(DEFAULT.schedule, epochs=3, batch_size=128, micro_batch=128, learning_rate=2e-3)
FOREIGN, OF_THE_COMMENTS = 12_000, 0.5
"""So many texts that are not English are used. This share of GoEmotions teaches the levels too."""
OF_THE_CUES = [1.0, 1.8, 1.4, 0.6, 0.8, 1.0, 1.0]
"""For each emotion, chosen on GoEmotions' dev split and on our plain validation sentences."""
COMMON = ["acceptance", "anger", "annoyance", "contentment", "disgust", "eagerness", "fear", "joy"]
COMMON += ["love", "melancholy", "neutral", "pleasantness", "sadness", "surprise"]
"""Posts of any other feeling come four times, or it would never be named."""
COLUMNS = ["text", "image", "video", "text_label", "image_label", "face_label", "voice_label"]


def start_of(data: Path, adapters: Path) -> Start:
    """It reads posts as the sentiment model does, with other updates in the text encoders."""
    shipped = folders.read(None)
    streams, files = shipped.config.streams, {"text": "english", MULTILINGUAL: "multilingual"}
    weights = {name: load_file(adapters / f"{own}.safetensors") for name, own in files.items()}
    weights[MULTILINGUAL] |= bridge(data, streams["text"].encoders, weights)
    streams["text"].settings["typed_transcript"] = True  # a typed text stands for what is said
    settings = {"streams": ["text", "image", "face", "voice"], "probes": False}
    return replace(
        fresh_start("cerebral", settings, replace(DEFAULT, schedule=SCHEDULE), Sources()),
        streams=streams,
        weights=weights | {GATE: shipped.weights[GATE]},
        classes=tuple(feelings.EMOTIONS),
    )


def tables_of(posts: pd.DataFrame) -> dict[str, LabelledPosts]:
    """One head gives the seven emotions. The other learns the levels and the compounds."""
    posts = posts.reindex(columns=[*COLUMNS, "label", "feeling", "source"])
    posts = posts.astype(object).where(posts.notna(), None)
    fine = posts.dropna(subset="feeling")
    left_out = fine[fine["source"] == "comments"].sample(frac=1 - OF_THE_COMMENTS, random_state=0)
    fine = fine.drop(left_out.index)
    fine = fine.loc[fine.index.repeat(1 + 3 * ~fine["feeling"].isin(COMMON))]
    return {
        name: LabelledPosts(**{f"{n}s": list(own[n]) for n in COLUMNS}, labels=list(own[label]))
        for name, own, label in (("emotions", posts, "label"), ("feelings", fine, "feeling"))
    }


def all_posts(data: Path, plain: Path, gate: dict) -> list[pd.DataFrame]:
    """Those for training, and those for validation."""
    foreign = feelings.foreign(data)
    learned = foreign[foreign["part"] == "train"].sample(FOREIGN, random_state=0)
    texts = pd.concat([feelings.english(data), learned, foreign[foreign["part"] == "valid"]])
    photos = pd.concat([expressions.scenes(data, gate), expressions.faces(data)], ignore_index=True)
    sounds, parts = expressions.clips(data, plain), []
    for part in ("train", "valid"):
        own = [table[table["part"] == part] for table in (texts, photos, sounds)]
        short = own[0].query("source in ['statement', 'written', 'tweets'] and label != 'open'")
        drawn = pictures.draw(
            short.sample(len(short) // 25, random_state=0, ignore_index=True),
            own[1].query("words == ''"),
            pictures.WITH_WORDS,
        )
        parts.append(
            pd.concat(
                [expressions.posts(*own), drawn[["image", "label", "feeling"]]], ignore_index=True
            )
        )
    return parts


def with_cues(saved: SavedModel) -> Model:
    """The network's logits, averaged with a regression that gives each emotion its `aff` cue.

    The text encoder has learned the training texts, so the network is too sure of new ones, and a
    regression that was fitted on those texts would be too. So its weights are chosen, not fitted.
    """
    layout = replace(
        saved.config.network, settings=saved.config.network.settings | {"probes": True}
    )
    weights = Network(layout, saved.config.classes).state_dict() | saved.weights["network"]
    rows = weights["head.regressions.layers.0.weight"]
    for row, name, weight in zip(rows, feelings.EMOTIONS, OF_THE_CUES, strict=True):
        row[TextStream.cue_names().index(f"aff_{name}")] = weight / CUE_WEIGHT
    config = replace(saved.config, network=layout)
    return Model(
        replace(saved, config=config, weights=saved.weights | {"network": weights}, split=None)
    )


def finish(model: Model, valid: pd.DataFrame, folder: Path) -> None:
    """Validate each head anew, and save the model so that it transcribes every clip."""
    config, tables = model.config, {}
    for name, posts in tables_of(valid).items():
        head = Model(replace(model.saved, config=with_head(config, name)), model.featurizer)
        print_metrics(tables.setdefault(name, head.evaluate(posts)), name)
    record = replace(config.training, validation=tables["emotions"], tables=tables)
    del config.streams["text"].settings["typed_transcript"]
    Model(replace(model.saved, config=replace(config, training=record))).save(folder)


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("plain", type=Path)
@click.argument("adapters", type=Path)
@click.argument("folder", type=Path)
def main(data: Path, plain: Path, adapters: Path, folder: Path) -> None:
    check_free(folder)
    start = start_of(data, adapters)
    learned, valid = all_posts(data, plain, start.weights[GATE])
    saved, _ = train_from(start, {}, Tables(tables_of(learned), tables_of(valid)), 42, True)
    finish(with_cues(saved), valid, folder)


if __name__ == "__main__":
    main()
