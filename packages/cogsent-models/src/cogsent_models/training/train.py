"""Train a model from labelled posts, by a recipe."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
import torch
from affect_cues import InputError, Sources
from pydantic_core import to_jsonable_python
from tqdm import tqdm

from cogsent_models.batches import Side
from cogsent_models.cache import digest
from cogsent_models.config import FORMAT, ModelConfig, TrainingRecord
from cogsent_models.encoders.image import ImageEncoder
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.features import Featurizer
from cogsent_models.folder import Place, SavedModel
from cogsent_models.hardware import is_main_process
from cogsent_models.metrics import measure
from cogsent_models.model import Model
from cogsent_models.networks.head import SIDES, SideName
from cogsent_models.networks.network import Network, NetworkConfig
from cogsent_models.networks.probes import CENTRES
from cogsent_models.posts import LabelledPosts, check_posts
from cogsent_models.recipes import Recipe
from cogsent_models.training.examples import Examples, classes_of
from cogsent_models.training.fitting import Learner, fit_network
from cogsent_models.training.loop import make_accelerator
from cogsent_models.training.spool import Spool
from cogsent_models.training.start import Start, find_start


def train(
    posts: LabelledPosts,
    valid: LabelledPosts | None = None,
    *,
    model: str | None = None,
    settings: Mapping[str, Any] | None = None,
    recipe: str | Recipe | None = None,
    seed: int = 42,
    epochs: int | None = None,
    start: Place = None,
    text_encoder: Place = None,
    image_encoder: Place = None,
    sources: Sources | None = None,
    progress: bool = True,
) -> Model:
    """Train a model. After an interruption, the same call goes on from its last epoch.

    Args:
        valid: The posts that pick the epoch and calibrate. The default is a part of `posts`.
        model: One of `model_names()`. The default is "cogsent", or with `start` that model.
        settings: That model's own settings, in place of the recipe's and its defaults.
        recipe: "default", "paper" or a `Recipe`. With `start`, the default is that model's.
        epochs: The most epochs, in place of the recipe's number.
        start: A saved model to start from, or "shipped". Its classes may be other ones.
        text_encoder: The hub id or folder of a transformers model, in place of the recipe's.
        image_encoder: The same for pictures, where timm models work too.
        sources: Where the cues come from. The choice is saved with the model.
    """
    valid = LabelledPosts(labels=[]) if valid is None else valid
    check_posts(posts=posts, valid=valid)
    classes, everything = classes_of(posts), posts + valid
    labels = np.vstack(
        [posts.class_numbers(classes), valid.class_numbers(classes, "validation posts")]
    )
    begin = find_start(start, model, settings or {}, recipe, text_encoder, image_encoder, sources)
    recipe = begin.recipe
    if epochs is not None:
        if epochs < 1:
            raise InputError(f"epochs must be 1 or more, not {epochs}.")
        recipe = replace(recipe, schedule=replace(recipe.schedule, epochs=epochs, min_steps=0))
    progress = progress and is_main_process()

    def spool(side: SideName, read: Callable[[list[Any]], Iterator[Side]], cells: list) -> Spool:
        if side not in begin.reads():
            return Spool(repeat(next(read([None]))._replace(status="ok"), len(cells)))
        title = "Reading texts" if side == "text" else "Reading pictures"
        return Spool(tqdm(read(cells), title, len(cells), unit="post", disable=not progress))

    featurizer = _featurizer(begin)
    texts = spool("text", featurizer.texts, everything.texts)
    pictures = spool("image", featurizer.pictures, everything.images)
    examples = Examples.split(everything, labels, texts, pictures, len(valid), seed)
    examples.check_classes(classes)

    shape = NetworkConfig(
        begin.model,
        to_jsonable_python(begin.settings),
        featurizer.text_width,
        featurizer.image_shape,
        min(CENTRES, len(examples.train)),
    )
    torch.manual_seed(seed)
    network = Network(shape, tuple(classes))
    tuned = {side: getattr(featurizer, side) for side in begin.tunes()}
    network.load_state_dict(begin.inherited(classes, network.state_dict()), strict=False)
    probabilities = fit_network(
        Learner(network, tuned, augmented=not recipe.tune_encoders),
        examples,
        recipe,
        seed=seed,
        resume_key=digest(seed, recipe, shape, begin.key(), examples.key(), everything.texts),
        progress=progress,
    )

    weights = begin.weights | {"network": network.state_dict()}
    for side, encoder in tuned.items():
        weights[side] = encoder.trained_weights()
    metrics = measure(labels[examples.valid, 0], probabilities, classes)
    config = ModelConfig(
        format=FORMAT,
        classes=tuple(classes),
        reads=examples.sides(),
        english=examples.are_english(),
        sources=begin.sources,
        cue_set=featurizer.cue_set,
        text=begin.text,
        image=begin.image,
        network=shape,
        training=TrainingRecord(recipe, seed, len(examples.train), metrics),
    )
    split = pd.DataFrame({"row": everything.rows, "split": "unused"})
    split.loc[examples.train, "split"] = "train"
    split.loc[examples.valid, "split"] = "valid"
    return Model(SavedModel(config, weights, split), None if tuned else featurizer)


def _featurizer(start: Start) -> Featurizer:
    text, image = TextEncoder(start.text), ImageEncoder(start.image)
    device = make_accelerator().device
    for side, encoder in zip(SIDES, (text, image), strict=True):
        if side in start.tunes():
            encoder.tune(start.weights[side])
        else:
            encoder.freeze(start.weights[side], device)
    return Featurizer(text, image, start.sources)
