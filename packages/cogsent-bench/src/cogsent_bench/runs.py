"""Train on a split, score its test posts, and keep a record of the run."""

import json
import time
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from cogsent_models import train

from cogsent_bench.splits import Split

LIBRARIES = ("affect-cues", "cogsent-layers", "cogsent-models", "torch", "transformers")


def run(split: Split, folder: Path, **settings: Any) -> dict[str, Any]:
    """Train with the keyword arguments of `cogsent_models.train`, and give the run's record.

    `folder` gets the model, the split, the test posts' predictions and `record.json`.
    """
    began = time.perf_counter()
    model = train(split.train, split.valid, **settings)
    test = split.test
    predictions = model.predict(test.texts, test.images, progress=True)
    seconds = time.perf_counter() - began

    models = {"CogSent": model}
    if model.config.training.recipe.centres:
        models["Its network alone"] = model.part("network")
        models["Logistic regression on the same features"] = model.part("probes")
    record = {
        "training": asdict(model.config.training),
        "versions": {name: version(name) for name in LIBRARIES},
        "seconds": seconds,
        "test": {name: asdict(own.evaluate(test)) for name, own in models.items()},
    }
    model.save(folder / "model")
    split.table().to_csv(folder / "split.csv", index=False)
    truth = pd.DataFrame({"id": test.rows, "label": test.labels})
    truth.join(predictions).to_csv(folder / "predictions.csv", index=False)
    (folder / "record.json").write_text(json.dumps(record, indent=2), encoding="utf-8")
    return record
