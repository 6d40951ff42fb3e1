"""Fit a trained model to new labels for its own classes, and lose nothing that it can do."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from cogsent_models.arrays import chunks
from cogsent_models.labels import numbers_among
from cogsent_models.model.config import TrainingRecord
from cogsent_models.model.folder import SavedModel
from cogsent_models.model.in_torch import TorchPredictor
from cogsent_models.networks.batches import Batch, Scores, joined_scores
from cogsent_models.networks.correction import kinds_in
from cogsent_models.networks.network import Network
from cogsent_models.networks.registry import model_class
from cogsent_models.networks.regression import MOST_POSTS
from cogsent_models.results.metrics import Metrics, measure
from cogsent_models.results.tasks import Classes
from cogsent_models.streams.clip import VIDEO
from cogsent_models.streams.featurizer import Featurizer
from cogsent_models.streams.stream import POST
from cogsent_models.training.examples import Examples
from cogsent_models.training.spool import spooled
from cogsent_models.training.tables import Tables

SHARES = (1, 0.5, 0.25, 0)
"""Of the correction. The first is kept that loses no accuracy on the validation posts."""

log = logging.getLogger(__name__)


def can_correct(saved: SavedModel, tables: Tables) -> bool:
    """If it has probes and frozen encoders, reads all that the posts have, and has the classes."""
    config, classes = saved.config, next(iter(tables.classes.values()))
    return (
        config.network.task == tables.task == Classes()
        and not tables.several
        and model_class(config.network.model).judges_sides
        and bool(config.network.settings.get("probes"))
        and not config.training.recipe.tune_encoders
        and {"text", "image"} & {*tables.posts.filled_cells()} <= {*config.streams}
        and numbers_among(classes, config.classes) is not None
    )


def corrected(
    saved: SavedModel, tables: Tables, seed: int, progress: bool
) -> tuple[SavedModel, Featurizer]:
    [classes], everything = tables.classes.values(), tables.posts + tables.valid
    layout = replace(
        saved.config.network, corrects=saved.config.network.corrects or saved.config.classes
    )
    weights = Network(layout, classes).state_dict() | saved.weights["network"]
    config = replace(saved.config, classes=classes, network=layout)
    model = TorchPredictor(
        replace(saved, config=config, weights=saved.weights | {"network": weights})
    )

    cells = everything.filled_cells()
    streams = [*layout.shapes, *(model.manner if VIDEO in cells else ())]
    labels = {name: tables.class_numbers(name) for name in (POST, *streams)}
    spools = spooled(model.read(cells), everything, streams, progress)
    examples = Examples.split(everything, labels, spools, len(tables.valid), seed)
    examples.check_classes(tables.classes)

    before, old = _validation(model, examples), _weights(model)
    sample = np.random.default_rng(seed).permutation(examples.train)[:MOST_POSTS]
    targets = examples.targets(sample, len(classes))
    _fit(model, examples, sample, {n: own * _has(labels[n][sample]) for n, own in targets.items()})
    new = _weights(model)
    moved = [name for name, own in new.items() if own.is_floating_point()]
    for share in SHARES:
        weights |= new | {n: old[n].lerp(new[n], share) for n in moved} if share else old
        model.network.load_state_dict(weights)
        if (after := _validation(model, examples)).accuracy >= before.accuracy:
            break
    if not share:
        log.warning(
            "What was learned from your labels did worse on the validation posts, so your model "
            "answers as the one that it started from. More labels may change that."
        )
    record = TrainingRecord(config.training.recipe, seed, len(examples.train), after, before=before)
    split = examples.table(everything.rows)
    done = replace(model.saved, config=replace(config, training=record), split=split)
    return done, model.featurizer


def _has(labels: np.ndarray) -> torch.Tensor:
    """A stream's own answer learns only from labels of its own."""
    return torch.from_numpy(labels >= 0)[:, None]


def _weights(model: TorchPredictor) -> dict[str, torch.Tensor]:
    weights = model.network.state_dict().items()
    return {n: own.to("cpu", copy=True) for n, own in weights if n.startswith("correction.")}


@torch.no_grad()
def _fit(model: TorchPredictor, examples: Examples, numbers: np.ndarray, targets: Scores) -> None:
    network, logits, inputs = model.network, [], []
    assert network.correction

    def batches() -> Iterator[Batch]:
        parts = (examples.batch(part).to(model.device) for part in chunks(numbers, 64))
        return (Batch({name: own[name] for name in network.scalers}) for own in parts)

    network.correction.see(torch.cat([*map(kinds_in, batches())]))
    for batch in batches():
        scaled = network.scale(batch)
        logits.append(network.logits(scaled))
        inputs.append(network.correction.inputs(logits[-1], scaled, kinds_in(batch)))
    network.correction.cpu().fit(joined_scores(logits), joined_scores(inputs), targets)
    network.to(model.device)


def _validation(model: TorchPredictor, examples: Examples) -> Metrics:
    """By the answers that users get, in which a clip's face and voice count."""
    posts = ({name: own[n] for name, own in examples.spools.items()} for n in examples.valid)
    shares = np.concatenate([model.shares(part)[POST] for part in chunks(posts, 64)])
    return measure(examples.truth[POST][examples.valid].numpy(), shares, model.classes)
