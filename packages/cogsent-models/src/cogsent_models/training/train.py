"""Train a model from labelled posts, by a recipe."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from affect_cues import Sources
from torch import Tensor
from tqdm import tqdm

from cogsent_models.batches import Side
from cogsent_models.cache import digest
from cogsent_models.config import FORMAT, ModelConfig, TrainingRecord
from cogsent_models.encoders.image import ImageEncoder
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.features import FOREIGN, Featurizer
from cogsent_models.folder import Place, SavedModel
from cogsent_models.metrics import measure
from cogsent_models.model import Model
from cogsent_models.networks.network import Network, NetworkConfig
from cogsent_models.posts import LabelledPosts
from cogsent_models.recipes import Recipe
from cogsent_models.training.examples import Examples, classes_of
from cogsent_models.training.fitting import Learner, fit_network
from cogsent_models.training.loop import make_accelerator
from cogsent_models.training.spool import Spool
from cogsent_models.training.start import Start, find_start
from cogsent_models.training.text_tuning import tune_text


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
        epochs: The most epochs for CogSent, in place of the recipe's number.
        start: A saved model to start from, or "shipped". Its classes may be other ones.
        text_encoder: The hub id or folder of a transformers model, in place of the recipe's.
        image_encoder: The same for pictures, where timm models work too.
        sources: Where the cues come from. The choice is saved with the model.
    """
    classes = classes_of(posts)
    everything = posts + valid if valid else posts
    labels = everything.class_numbers(classes)
    begin = find_start(start, recipe, text_encoder, image_encoder, sources)
    if epochs:
        schedule = replace(begin.recipe.schedule, epochs=epochs, min_steps=0)
        begin = replace(begin, recipe=replace(begin.recipe, schedule=schedule))
    return _Run(everything, classes, begin, seed, progress).train(labels, len(valid or ()))


class _Run:
    def __init__(
        self, posts: LabelledPosts, classes: list[str], start: Start, seed: int, progress: bool
    ) -> None:
        self.posts, self.classes, self.start, self.seed = posts, classes, start, seed
        self.accelerator = make_accelerator()
        self.progress = progress and self.accelerator.is_main_process
        self.weights = dict(start.weights)
        self.featurizer = Featurizer(
            TextEncoder(start.text), ImageEncoder(start.image), start.sources
        )

    def train(self, labels: np.ndarray, n_valid: int) -> Model:
        featurizer, recipe, device = self.featurizer, self.start.recipe, self.accelerator.device
        if recipe.tune_encoders:
            featurizer.text.tune_fully(self.weights["text"])
            featurizer.image.tune_fully(self.weights["image"])
        else:
            featurizer.image.freeze(self.weights["image"], device)
        texts = self._spool("Reading texts", featurizer.texts(self.posts.texts))
        pictures = self._spool("Reading pictures", featurizer.pictures(self.posts.images))
        examples = Examples.split(self.posts, labels, texts, pictures, n_valid, self.seed)
        if not recipe.tune_encoders:
            self.weights["text"] = self._tuned_text(examples)
            featurizer.text = TextEncoder(self.start.text)
            featurizer.text.freeze(self.weights["text"], device)
            examples.texts = self._spool("Encoding texts", featurizer.texts(self.posts.texts))

        shape = NetworkConfig(recipe.cogsent, featurizer.text.width, featurizer.image.shape)
        network = self._network(shape, examples)
        key = self._key(examples, recipe, self.start.image, featurizer.cue_set, *pictures.keys)
        probabilities = fit_network(
            Learner(network, featurizer if recipe.tune_encoders else None),
            examples,
            recipe,
            seed=self.seed,
            resume_key=key,
            progress=self.progress,
        )
        self.weights["network"] = network.state_dict()
        if recipe.tune_encoders:
            self.weights["text"] = featurizer.text.trained_weights()
            self.weights["image"] = featurizer.image.trained_weights()
        saved = self._saved(shape, examples, probabilities)
        return Model(saved, None if recipe.tune_encoders else featurizer)

    def _spool(self, title: str, sides: Iterable[Side]) -> Spool:
        total = len(self.posts)
        return Spool(tqdm(sides, title, total, unit="post", disable=not self.progress))

    def _key(self, examples: Examples, *more: object) -> str:
        """Names a stage's result by all that went into it."""
        weights = [w.numpy() for part in self.start.weights.values() for w in part.values()]
        split = examples.truth.numpy(), examples.train, examples.valid
        return digest(self.seed, self.start.text, self.posts.texts, *split, *weights, *more)

    def _tuned_text(self, examples: Examples) -> dict[str, Tensor]:
        """Low-rank updates for these posts. They are cached, as the features are."""
        schedule = self.start.recipe.text_schedule
        numbers = examples.train[examples.truth.numpy()[examples.train, 1] >= 0]
        if schedule is None or len(numbers) < schedule.batch_size:
            return self.weights["text"]
        key = self._key(examples, schedule)

        def tune() -> dict[str, np.ndarray]:
            post, own, _ = np.eye(len(self.classes))[examples.truth.numpy()[numbers].T]
            tuned = tune_text(
                self.featurizer.text,
                [examples.texts[number].tokens for number in numbers],
                [own, post / 2],
                schedule,
                seed=self.seed,
                start=self.weights["text"],
                resume_key=key,
                progress=self.progress,
            )
            return {name: weight.numpy() for name, weight in tuned.items()}

        arrays = self.featurizer.cache.arrays(key, tune)
        return {name: torch.tensor(array) for name, array in arrays.items()}

    def _network(self, shape: NetworkConfig, examples: Examples) -> Network:
        torch.manual_seed(self.seed)
        network = Network(shape, len(self.classes))
        same_classes = tuple(self.classes) == self.start.classes
        inherited = {
            name: weight
            for name, weight in self.start.weights["network"].items()
            if name.startswith("cogsent.") and (same_classes or "classifier" not in name)
        }
        network.load_state_dict(inherited, strict=False)
        frozen = not self.start.recipe.tune_encoders
        network.text_scaler.fit((b.text for b in examples.batches(examples.train)), tokens=frozen)
        network.image_scaler.fit((b.image for b in examples.batches(examples.train)), tokens=frozen)
        return network

    def _saved(
        self, shape: NetworkConfig, examples: Examples, probabilities: np.ndarray
    ) -> SavedModel:
        metrics = measure(examples.truth.numpy()[examples.valid, 0], probabilities, self.classes)
        foreign = sum(FOREIGN in status for status in examples.texts.statuses)
        spools: dict[Any, Spool] = {"text": examples.texts, "image": examples.pictures}
        config = ModelConfig(
            format=FORMAT,
            classes=tuple(self.classes),
            reads=tuple(side for side, spool in spools.items() if any(spool.lengths)),
            english=bool(foreign < np.count_nonzero(examples.texts.lengths) / 4),
            sources=self.start.sources,
            cue_set=self.featurizer.cue_set,
            text=self.start.text,
            image=self.start.image,
            network=shape,
            training=TrainingRecord(self.start.recipe, self.seed, len(examples.train), metrics),
        )
        split = pd.DataFrame({"row": self.posts.rows, "split": "unused"})
        split.loc[examples.train, "split"] = "train"
        split.loc[examples.valid, "split"] = "valid"
        return SavedModel(config, self.weights, split)
