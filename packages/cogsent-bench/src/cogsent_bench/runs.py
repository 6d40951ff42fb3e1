"""Train on a split, score its test posts, and keep a record of the run."""

import json
import time
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from cogsent_models import measure, train

from cogsent_bench.splits import Split

REGRESSION = "Logistic regression on the same features"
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

    results = {"CogSent": predictions}
    if model.config.training.recipe.centres:
        results["Its network alone"] = model.part("network").predict(test.texts, test.images)
        results[REGRESSION] = model.part("probes").predict(test.texts, test.images)
    test.warn_of(predictions["status"].tolist())
    numbers = test.class_numbers(model.classes)[:, 0]

    def scored(table: pd.DataFrame) -> dict[str, Any]:
        """Every test post counts. One that could not be read is an even guess."""
        shares = table[[f"p_{name}" for name in model.classes]].fillna(1 / len(model.classes))
        return asdict(measure(numbers, shares.to_numpy(), model.classes))

    record = {
        "training": asdict(model.config.training),
        "versions": {name: version(name) for name in LIBRARIES},
        "seconds": seconds,
        "test": {name: scored(table) for name, table in results.items()},
    }
    model.save(folder / "model")
    split.table().to_csv(folder / "split.csv", index=False)
    truth = pd.DataFrame({"id": test.rows, "label": test.labels})
    truth.join(predictions).to_csv(folder / "predictions.csv", index=False)
    (folder / "record.json").write_text(json.dumps(record, indent=2), encoding="utf-8")
    return record
