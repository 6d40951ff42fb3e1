"""From a study's records to all its figures, as shares from 0 to 1. Nothing is trained here."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from affect_cues import InputError
from cogsent_models import measure

from cogsent_bench.claims import GAINS, STRATA, key
from cogsent_bench.experiments import INSPECTED, NETWORK, VARIANTS
from cogsent_bench.published import published
from cogsent_bench.records import RECORD, Records, read_json, read_predictions
from cogsent_bench.statistics import FIGURES, Scores

STRATUM_NAMES = ("inconsistent", "consistent")


def summarise(folder: Path) -> dict[str, Any]:
    """`rows` has each variant's figures, and `gains` the paired differences between variants.

    A seed counts once all its folds are finished, and their posts are scored as one set.
    """
    records = Records(folder)
    paper = published(records.study["dataset"])
    rows, scores, inspections, failures = {}, {}, {}, {}
    for name, variant in records.variants.items():
        if not (places := records.finished(name)):
            failures[name] = records.failure(name)
            continue
        runs = [read_json(place / RECORD) for own in places.values() for place in own]
        tables = {seed: read_predictions(own) for seed, own in places.items()}
        classes = runs[0]["config"]["classes"]
        scores[name] = _scores(tables, classes)
        rows[name] = _figures(scores[name], tables) | _details(tables, classes, runs)
        trials = records.trials(name) if variant["rate_of"] == name else {}
        rows[name] |= {"rate": records.rate(name), "trials": list(trials.items())}
        if name in INSPECTED:
            inspections[name] = [run["inspection"] for run in runs if run["inspection"]]
        if name in (NETWORK, "no-dc2f"):
            for draw, (stratum, own) in enumerate(_strata(tables).items(), start=1):
                scores[f"{name}/{stratum}"] = _scores(own, classes, draw)
                rows[f"{name}/{stratum}"] = _figures(scores[f"{name}/{stratum}"], own)
    summary = {
        "study": {field: value for field, value in records.study.items() if field != "variants"},
        "titles": {name: variant["title"] for name, variant in records.variants.items()},
        "not_run": failures,
        "rows": rows,
        "gains": _gains(scores, paper),
        "inspections": inspections,
    }
    return json.loads(json.dumps(summary), parse_float=lambda number: float(f"{float(number):.6g}"))


def _scores(tables: dict[int, pd.DataFrame], classes: list[str], draw: int = 0) -> Scores:
    answers = {seed: _answers(table, classes) for seed, table in tables.items()}
    truth = next(iter(answers.values()))[0]
    return Scores.of(truth, {seed: own[1].argmax(1) for seed, own in answers.items()}, draw)


def _answers(table: pd.DataFrame, classes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The true class numbers and the probabilities. A post with no answer is an even guess."""
    if unknown := set(table["label"]) - set(classes):
        raise InputError(f"The class {min(unknown)!r} has test posts but no training posts.")
    shares = table[[f"p_{name}" for name in classes]].fillna(1 / len(classes))
    return table["label"].map(classes.index).to_numpy(), shares.to_numpy()


def _strata(tables: dict[int, pd.DataFrame]) -> dict[str, dict[int, pd.DataFrame]]:
    """Table 8's subsets, if there are posts of both kinds."""
    posts = next(iter(tables.values()))
    known = (posts["text_label"] != "") & (posts["image_label"] != "")
    equal = posts["text_label"] == posts["image_label"]
    masks = dict(zip(STRATUM_NAMES, (known & ~equal, known & equal), strict=True))
    if not all(mask.any() for mask in masks.values()):
        return {}
    return {name: {s: table[mask] for s, table in tables.items()} for name, mask in masks.items()}


def _figures(scores: Scores, tables: dict[int, pd.DataFrame]) -> dict[str, Any]:
    return {"seeds": list(tables), "posts": len(next(iter(tables.values())))} | {
        figure: {"values": scores.values(figure).tolist(), "interval": scores.interval(figure)}
        for figure in FIGURES
    }


def _details(
    tables: dict[int, pd.DataFrame], classes: list[str], runs: list[dict[str, Any]]
) -> dict[str, Any]:
    metrics = [measure(*_answers(table, classes), classes) for table in tables.values()]
    streams = runs[0]["config"]["streams"].values()
    return {
        "calibration_error": float(np.mean([own.calibration_error for own in metrics])),
        "per_class": {
            name: pd.DataFrame([asdict(own.per_class[name]) for own in metrics]).mean().to_dict()
            for name in classes
        },
        "unanswered": max(int((table["prediction"] == "").sum()) for table in tables.values()),
        "threads": int(np.median([run["threads"] for run in runs])),
        "parameters": runs[0]["parameters"],
        "encoders": [Path(own["name"]).name for s in streams for own in s["encoders"].values()],
        "devices": sorted({run["device"] for run in runs}),
    }


def _gains(scores: dict[str, Scores], paper: dict[str, dict[str, float]]) -> dict[str, Any]:
    strata = [(f"{NETWORK}/{name}", f"no-dc2f/{name}") for name in STRATUM_NAMES]
    pairs = [(NETWORK, name) for name in scores if name != NETWORK and "/" not in name]
    models = [name for name in scores if "/" not in name]
    pairs += [
        (own, name) for own in models if own not in VARIANTS for name in models if name != own
    ]
    pairs += [pair for own in GAINS.values() for pair in own] + strata
    ours = {key(a, b): scores[a] - scores[b] for a, b in pairs if {a, b} <= scores.keys()}
    theirs = {
        key(a, b): paper[a]["weighted_f1"] - paper[b]["weighted_f1"]
        for a, b in pairs
        if {a, b} <= paper.keys()
    }
    more, less = (key(*pair) for pair in strata)
    if more in ours:
        ours[STRATA] = ours[more] - ours[less]
    if more in theirs:
        theirs[STRATA] = theirs[more] - theirs[less]
    return {
        name: {figure: asdict(gain.test(figure)) for figure in FIGURES[:2]}
        | {"paper": theirs.get(name)}
        for name, gain in ours.items()
        if gain.by_seed
    }
