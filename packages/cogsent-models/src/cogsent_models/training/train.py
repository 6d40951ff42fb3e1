"""Train a model from labelled posts, by a recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from affect_cues import InputError
from pydantic_core import to_jsonable_python

from cogsent_models.arrays import digest
from cogsent_models.encoders.state import State
from cogsent_models.hardware import keep_to_allowed_cores
from cogsent_models.layout import NetworkConfig, Shape
from cogsent_models.model.config import FORMAT, ModelConfig, TrainingRecord
from cogsent_models.model.folder import SavedModel
from cogsent_models.model.places import Place
from cogsent_models.networks.head import spans_of
from cogsent_models.networks.network import Network
from cogsent_models.networks.probes import CENTRES
from cogsent_models.posts import LabelledPosts
from cogsent_models.results.metrics import AnyMetrics, Metrics, measure
from cogsent_models.results.tasks import Classes
from cogsent_models.streams.featurizer import Featurizer
from cogsent_models.streams.picture_words import GATE
from cogsent_models.streams.stream import CONVERSATION, POST, STREAMS
from cogsent_models.streams.turns import TURNS, read_turns
from cogsent_models.training.accelerator import is_main_process, training_device
from cogsent_models.training.correcting import can_correct, corrected
from cogsent_models.training.examples import Examples
from cogsent_models.training.fitting import Learner, encoded, fit_network
from cogsent_models.training.spool import Spool, spooled
from cogsent_models.training.start import Start
from cogsent_models.training.tables import Tables


def train_from(
    start: Start,
    encoders: Mapping[str, Place],
    tables: Tables,
    seed: int,
    progress: bool,
) -> tuple[SavedModel, Featurizer | None]:
    """The model, and its featurizer if that can go on to predict."""
    keep_to_allowed_cores()
    first, classes = next(iter(tables.classes.items()))
    if tables.several and not start.head.takes_tables:
        raise InputError(
            f"{start.model} learns from one table. For several, use the model cerebral."
        )
    if tables.task != Classes() and not start.head.takes_any_task:
        raise InputError(
            f"{start.model} learns only classes. For --task {tables.task.name}, use cogsent."
        )
    progress = progress and is_main_process()
    if start.saved and can_correct(start.saved, tables):
        return corrected(start.saved, tables, seed, progress)
    everything = tables.posts + tables.valid
    start = start.reading(list(tables.posts.filled_cells()), encoders, classes)
    reads = start.head.reads(start.settings)
    labels = {name: tables.class_numbers(name) for name in (POST, *reads)}
    featurizer = _featurizer(start)
    tuned = {name: own for name, own in featurizer.encoders.items() if own.state is State.TUNED}

    spools = _spools(featurizer, everything, reads, progress)
    examples = Examples.split(everything, labels, spools, len(tables.valid), seed)
    if tables.truth is None:
        examples.check_classes(tables.classes)
    else:
        examples = examples.with_shares(tables.task, tables.truth, classes)
    shapes = {name: _shape(name, own, tuned.get(name)) for name, own in examples.spools.items()}
    kept = {n: own for n, own in start.shapes(classes).items() if n not in examples.streams()}
    shapes |= kept
    centres, settings = min(CENTRES, len(examples.train)), to_jsonable_python(start.settings)
    several = tables.classes if tables.several else {}
    layout = NetworkConfig(start.model, settings, shapes, centres, several, first, tables.task)
    inherited = start.inherited(layout, classes, kept)
    torch.manual_seed(seed)
    network = Network(layout, classes)
    network.load_state_dict(inherited, strict=False)
    outputs = fit_network(
        Learner(network, tuned, augmented=start.head.augmented and not start.recipe.tune_encoders),
        examples,
        start.recipe,
        seed=seed,
        resume_key=digest(seed, layout, start.key(), examples.key()),
        progress=progress,
    )

    validation: AnyMetrics
    if tables.truth is None or isinstance(tables.task, Classes):
        metrics = _by_table(tables, labels[POST][examples.valid], outputs)
        validation, by_table = metrics[first], metrics if tables.several else {}
    else:
        held = tables.truth[examples.valid], outputs[first].astype(float)
        layout = replace(layout, task=tables.task.fitted(*held))
        validation, by_table = layout.task.measure(*held, classes), {}
    config = ModelConfig(
        format=FORMAT,
        classes=classes,
        english=examples.are_english(),
        sources=start.sources,
        cue_set=featurizer.cue_set,
        streams={
            name: start.streams[name] for name in reads if name in (*examples.streams(), *kept)
        },
        network=layout,
        training=TrainingRecord(start.recipe, seed, len(examples.train), validation, by_table),
    )
    weights = start.weights | {name: own.trained_weights() for name, own in tuned.items()}
    weights = {name: weights[name] for name in (*config.encoders, GATE) if name in weights}
    split = examples.table(everything.rows)
    if tables.several:
        split.insert(0, "table", tables.names())
    saved = SavedModel(config, weights | {"network": network.state_dict()}, split)
    return saved, None if tuned else featurizer


def _by_table(
    tables: Tables, truth: np.ndarray, probabilities: Mapping[str, np.ndarray]
) -> dict[str, Metrics]:
    metrics = {}
    for name, span in spans_of(tables.classes).items():
        own = (span.start <= truth) & (truth < span.stop)
        classes = tables.classes[name]
        metrics[name] = measure(truth[own] - span.start, probabilities[name][own], classes)
    return metrics


def _spools(
    featurizer: Featurizer, posts: LabelledPosts, streams: Sequence[str], progress: bool
) -> dict[str, Spool]:
    """Earlier turns come last, as they are made of the other streams."""
    names = [name for name in streams if name != TURNS]
    spools = spooled(featurizer.posts(posts.cells, names), posts, names, progress)
    if TURNS not in streams:
        return spools
    turns, widths = Spool(), {name: _shape(name, own, None).width for name, own in spools.items()}
    filled = np.any([own.lengths for own in spools.values()], axis=0)
    cells = posts.cells.get(CONVERSATION, [None] * len(posts))
    cells = [cell if has_any else None for cell, has_any in zip(cells, filled, strict=True)]
    for reading in read_turns(cells, partial(featurizer.posts, names=spools), widths):
        turns.add(reading)
    return spools | {TURNS: turns}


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
