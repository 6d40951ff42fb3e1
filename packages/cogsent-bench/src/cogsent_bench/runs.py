"""One run: train on a split, predict its test posts, and keep the record."""

import gc
import logging
import shutil
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from affect_cues import InputError
from cogsent_models import Model, train
from cpuinfo import get_cpu_info

from cogsent_bench.experiments import Variant
from cogsent_bench.inspection import inspect
from cogsent_bench.own_models import register
from cogsent_bench.records import FAILURE, PREDICTIONS, RECORD, write_json
from cogsent_bench.splits import Split

LIBRARIES = ("affect-cues", "cogsent-layers", "cogsent-models", "torch", "transformers")


@dataclass(frozen=True)
class Run:
    name: str
    variant: Variant
    seed: int
    split: Split
    split_file: str
    options: dict[str, Any]
    """Further arguments of `cogsent_models.train`, among them the recipe."""
    folder: Path
    inspected: bool
    save_model: bool

    def __str__(self) -> str:
        return f"{self.name}, {self.folder.name}"

    def is_finished(self) -> bool:
        saved = (self.folder / "model").is_dir()
        return (self.folder / RECORD).is_file() and (saved or not self.save_model)

    def fail(self, reason: str, details: str = "") -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / FAILURE).write_text(f"{reason}\n\n{details}", encoding="utf-8")

    def execute(self, progress: bool) -> None:
        """Leave a record, or the reason why there is none."""
        shutil.rmtree(self.folder, ignore_errors=True)
        try:
            _train_and_record(self, progress)
        except Exception as error:  # a model from any package may raise anything
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            self.fail(f"{kind}{error}", traceback.format_exc())
        gc.collect()  # or the next run's encoders load beside this one's


def _train_and_record(run: Run, progress: bool) -> None:
    register(run.variant.model)  # this may be a new process
    began, test = time.perf_counter(), run.split.test
    with _warnings() as warnings:
        model = train(
            run.split.train,
            run.split.valid,
            model=run.variant.model,
            settings=run.variant.settings,
            seed=run.seed,
            progress=progress,
            **run.options,
        )
        predictions = model.score(test.cells, progress)
    seconds = time.perf_counter() - began
    record = {
        "seed": run.seed,
        "split": run.split_file,
        "config": asdict(model.config),
        "versions": {name: version(name) for name in LIBRARIES},
        "device": _device(model),
        "threads": torch.get_num_threads(),
        "seconds": seconds,
        "parameters": model.parameter_count,
        "warnings": [warning.getMessage() for warning in warnings],
        "inspection": inspect(model, run.split) if run.inspected else {},
    }
    labels = {
        "label": test.labels,
        "text_label": test.text_labels,
        "image_label": test.image_labels,
    }
    answers = predictions[["prediction", *(f"p_{name}" for name in model.classes), "status"]]
    run.folder.mkdir(parents=True)
    table = pd.DataFrame({"id": test.rows, **labels}).join(answers)
    table.to_csv(run.folder / PREDICTIONS, index=False)
    if run.save_model:
        model.save(run.folder / "model")
    write_json(run.folder / RECORD, record)


def _device(model: Model) -> str:
    if model.device.type == "cuda":
        return torch.cuda.get_device_name(model.device)
    return _processor() if model.device.type == "cpu" else model.device.type


@cache
def _processor() -> str:
    return get_cpu_info().get("brand_raw", "an unknown CPU")


@contextmanager
def _warnings() -> Iterator[list[logging.LogRecord]]:
    """Hold back the warnings of training, which would else repeat for every run."""
    log, handler = logging.getLogger("cogsent_models"), BufferingHandler(10_000)
    log.addHandler(handler)
    log.propagate = False
    try:
        yield handler.buffer
    finally:
        log.propagate = True
        log.removeHandler(handler)
