"""Train a model from labelled posts, by a recipe."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import torch
from pydantic_core import to_jsonable_python
from tqdm import tqdm

from cogsent_models.arrays import digest
from cogsent_models.encoders.state import State
from cogsent_models.hardware import keep_to_allowed_cores
from cogsent_models.model.config import FORMAT, ModelConfig, TrainingRecord
from cogsent_models.model.folder import Place, SavedModel
from cogsent_models.networks.head import Shape
from cogsent_models.networks.network import Network, NetworkConfig
from cogsent_models.networks.probes import CENTRES
from cogsent_models.notes import Kind
from cogsent_models.posts import LabelledPosts
from cogsent_models.results.metrics import measure
from cogsent_models.streams.featurizer import Featurizer
from cogsent_models.streams.picture_words import GATE
from cogsent_models.streams.stream import POST, STREAMS
from cogsent_models.streams.transcript import CLIP
from cogsent_models.training.accelerator import is_main_process, training_device
from cogsent_models.training.examples import Examples, classes_of
from cogsent_models.training.fitting import Learner, encoded, fit_network
from cogsent_models.training.spool import Spool
from cogsent_models.training.start import Start


def train_from(
    start: Start,
    encoders: Mapping[str, Place],
    posts: LabelledPosts,
    valid: LabelledPosts,
    seed: int,
    progress: bool,
) -> tuple[SavedModel, Featurizer | None]:
    """The model, and its featurizer if that can go on to predict."""
    keep_to_allowed_cores()
    classes, everything = classes_of(posts), posts + valid
    start = start.reading(list(posts.filled_cells()), encoders, tuple(classes))
    parts, reads = {"posts": posts, "validation posts": valid}, start.head.reads(start.settings)
    labels = {
        name: np.hstack([own.class_numbers(classes, name, part) for part, own in parts.items()])
        for name in (POST, *reads)
    }
    progress = progress and is_main_process()
    featurizer = _featurizer(start)
    tuned = {name: own for name, own in featurizer.encoders.items() if own.state is State.TUNED}

    spools, readings = {name: Spool() for name in reads}, featurizer.posts(everything.cells, reads)
    of_clips: list[str] = []
    for post in tqdm(readings, "Reading posts", len(everything), unit="post", disable=not progress):
        for name, spool in spools.items():
            spool.add(post[name])
        of_clips += (
            [own.words for own in post[CLIP].notes if own.kind is not Kind.MISSING]
            if CLIP in post
            else []
        )
    posts.warn_of(of_clips)
    examples = Examples.split(everything, labels, spools, len(valid), seed)
    examples.check_classes(classes)
    shapes = {name: _shape(name, own, tuned.get(name)) for name, own in examples.spools.items()}
    centres = min(CENTRES, len(examples.train))
    layout = NetworkConfig(start.model, to_jsonable_python(start.settings), shapes, centres)
    inherited = start.inherited(layout, tuple(classes))
    torch.manual_seed(seed)
    network = Network(layout, tuple(classes))
    network.load_state_dict(inherited, strict=False)
    probabilities = fit_network(
        Learner(network, tuned, augmented=start.head.augmented and not start.recipe.tune_encoders),
        examples,
        start.recipe,
        seed=seed,
        resume_key=digest(seed, layout, start.key(), examples.key()),
        progress=progress,
    )

    metrics = measure(labels[POST][examples.valid], probabilities, classes)
    config = ModelConfig(
        format=FORMAT,
        classes=tuple(classes),
        english=examples.are_english(),
        sources=start.sources,
        cue_set=featurizer.cue_set,
        streams={name: start.streams[name] for name in examples.streams()},
        network=layout,
        training=TrainingRecord(start.recipe, seed, len(examples.train), metrics),
    )
    weights = start.weights | {name: own.trained_weights() for name, own in tuned.items()}
    weights = {name: weights[name] for name in (*config.encoders, GATE) if name in weights}
    split = pd.DataFrame({"row": everything.rows, "split": "unused"})
    split.loc[examples.train, "split"] = "train"
    split.loc[examples.valid, "split"] = "valid"
    saved = SavedModel(config, weights | {"network": network.state_dict()}, split)
    return saved, None if tuned else featurizer


def _featurizer(start: Start) -> Featurizer:
    featurizer = Featurizer(start.streams, start.sources, start.weights.get(GATE))
    device = training_device()
    for name, encoder in featurizer.encoders.items():
        if start.tunes(name):
            encoder.tune(start.weights.get(name, {}))
        else:
            encoder.freeze(start.weights.get(name, {}), device)
    return featurizer


@torch.no_grad()
def _shape(name: str, spool: Spool, tuned: torch.nn.Module | None) -> Shape:
    """As the first post that has the stream shows it."""
    first = spool.batch([int(np.argmax(np.array(spool.lengths) > 0))])
    _, length, width = (encoded(tuned, first) if tuned else first).tokens.shape
    return Shape(None if STREAMS[name].sequential else length, width)
