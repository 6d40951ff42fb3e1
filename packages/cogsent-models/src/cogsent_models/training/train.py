"""Train a model from labelled posts, by a recipe."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from affect_cues import InputError, Sources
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
from cogsent_models.networks.network import Network, NetworkConfig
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
    begin = find_start(start, recipe, text_encoder, image_encoder, sources)
    recipe = begin.recipe
    if epochs is not None:
        if epochs < 1:
            raise InputError(f"epochs must be 1 or more, not {epochs}.")
        recipe = replace(recipe, schedule=replace(recipe.schedule, epochs=epochs, min_steps=0))
    progress = progress and is_main_process()

    def spool(title: str, sides: Iterable[Side]) -> Spool:
        return Spool(tqdm(sides, title, len(everything), unit="post", disable=not progress))

    featurizer = _featurizer(begin)
    texts = spool("Reading texts", featurizer.texts(everything.texts))
    pictures = spool("Reading pictures", featurizer.pictures(everything.images))
    examples = Examples.split(everything, labels, texts, pictures, len(valid), seed)
    examples.check_classes(classes)

    centres = min(recipe.centres, len(examples.train))
    shape = NetworkConfig(recipe.cogsent, featurizer.text.width, featurizer.image.shape, centres)
    torch.manual_seed(seed)
    network = Network(shape, len(classes))
    network.load_state_dict(begin.inherited(classes), strict=False)
    probabilities = fit_network(
        Learner(network, featurizer if recipe.tune_encoders else None),
        examples,
        recipe,
        seed=seed,
        resume_key=digest(seed, recipe, begin.key(), examples.key(), everything.texts),
        progress=progress,
    )

    weights = begin.weights | {"network": network.state_dict()}
    if recipe.tune_encoders:
        weights["text"] = featurizer.text.trained_weights()
        weights["image"] = featurizer.image.trained_weights()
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
    return Model(SavedModel(config, weights, split), None if recipe.tune_encoders else featurizer)


def _featurizer(start: Start) -> Featurizer:
    text, image = TextEncoder(start.text), ImageEncoder(start.image)
    device = make_accelerator().device
    for encoder, weights in ((text, start.weights["text"]), (image, start.weights["image"])):
        if start.recipe.tune_encoders:
            encoder.tune(weights)
        else:
            encoder.freeze(weights, device)
    return Featurizer(text, image, start.sources)
