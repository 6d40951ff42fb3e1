"""A Markdown table of run records, beside the published figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from tabulate import tabulate

FIGURES = {
    "accuracy": "accuracy",
    "weighted_f1": "weighted F1",
    "macro_f1": "macro-F1",
    "calibration_error": "calibration error",
}
# The paper calls its F1 "macro", but only weighted F1 comes so near to accuracy on these classes.
PAPER = ["The paper's CogSent, on its own split", "77.95", "77.38", "", ""]


def report(records: Sequence[dict[str, Any]]) -> str:
    """Means in percent, with the standard deviation over runs if there are several."""
    rows = [
        [name, *(_mean([r["test"][name][key] for r in records]) for key in FIGURES)]
        for name in records[0]["test"]
    ]
    ours = [record["test"]["CogSent"] for record in records]
    rows += [PAPER, ["The majority class", _mean([m["majority_accuracy"] for m in ours])]]
    classes = [
        [name, *(_mean([m["per_class"][name][key] for m in ours]) for key in own if key != "posts")]
        for name, own in ours[0]["per_class"].items()
    ]
    low, high = np.mean([metrics["accuracy_interval"] for metrics in ours], axis=0)
    minutes = ", ".join(f"{record['seconds'] / 60:.1f}" for record in records)
    return "\n\n".join(
        [
            _table(rows, ["model", *FIGURES.values()]),
            _table(classes, ["class", "precision", "recall", "F1"]),
            f"A run scores {ours[0]['posts']:,} posts, so its accuracy has a 95% interval of about "
            f"{low:.1%} to {high:.1%}. Minutes per run: {minutes}.",
        ]
    )


def _mean(shares: list[float]) -> str:
    spread = f" ± {100 * np.std(shares, ddof=1):.2f}" if len(shares) > 1 else ""
    return f"{100 * np.mean(shares):.2f}{spread}"


def _table(rows: list[list[str]], headers: list[str]) -> str:
    return tabulate(rows, headers, "github", disable_numparse=True)
