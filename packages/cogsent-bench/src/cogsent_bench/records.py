"""A study's folder: all runs on one split of one data set, by one recipe.

study.json                  the data, the recipe, and the folder that each variant has today
split.csv                   or split-1.csv and so on, for folds
runs/<model>-<digest>/seed-42-rate-0.001/
    record.json             written last, so it marks a finished run
    predictions.csv
    failure.txt             in place of both
"""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from affect_cues import InputError, atomic_path

STUDY, RECORD, PREDICTIONS, FAILURE = "study.json", "record.json", "predictions.csv", "failure.txt"


def read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_text("utf-8"))
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it, and run again.") from error


def write_json(path: Path, content: dict[str, Any]) -> None:
    """The file is whole or absent, whenever the process ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as draft:
        draft.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")


class Records:
    """Reads a study's folder. Variants go by name, and folds count from 1."""

    def __init__(self, folder: Path, study: dict[str, Any] | None = None) -> None:
        if not study and not (folder / STUDY).is_file():
            raise InputError(f"{folder} has no {STUDY}. Name the folder that a run printed.")
        self.folder, self.study = folder, study or read_json(folder / STUDY)
        self.variants: dict[str, dict[str, Any]] = self.study["variants"]
        self.folds = range(1, (self.study["folds"] or 1) + 1)

    def place(self, name: str, seed: int, fold: int, rate: float) -> Path:
        part = f"-fold-{fold}" if self.study["folds"] else ""
        return self._home(name) / f"seed-{seed}{part}-rate-{rate:g}"

    def trials(self, name: str) -> dict[float, float]:
        """The validation weighted F1 of each learning rate that was tried."""
        seed = self.study["first_seed"]
        files = {rate: self.place(name, seed, 1, rate) / RECORD for rate in self.study["rates"]}
        return {
            rate: read_json(file)["config"]["training"]["validation"]["weighted_f1"]
            for rate, file in files.items()
            if file.is_file()
        }

    def rate(self, name: str) -> float:
        """The learning rate that counts for a variant. The recipe's comes first, and wins ties."""
        tuned = self.variants[name]["rate_of"]
        trials = self.trials(tuned) if tuned else {}
        return max(trials, key=trials.__getitem__, default=self.study["rates"][0])

    def finished(self, name: str) -> dict[int, list[Path]]:
        """The folds' folders, for each seed that has them all."""
        rate = self.rate(name)
        places = {
            s: [self.place(name, s, n, rate) for n in self.folds] for s in self.study["seeds"]
        }
        return {s: own for s, own in places.items() if all((p / RECORD).is_file() for p in own)}

    def failure(self, name: str) -> str | None:
        files = sorted(self._home(name).glob(f"*/{FAILURE}"))
        return read_failure(files[0].parent) if files else None

    def _home(self, name: str) -> Path:
        return self.folder / "runs" / self.variants[name]["folder"]


def read_failure(place: Path) -> str:
    return (place / FAILURE).read_text("utf-8").partition("\n")[0]


def read_predictions(places: list[Path]) -> pd.DataFrame:
    """The scored posts of all folds. Class names stay text, even "1" or "n/a"."""
    tables = (pd.read_csv(p / PREDICTIONS, dtype=str, keep_default_na=False) for p in places)
    table = pd.concat(tables, ignore_index=True)
    numbers = table.filter(regex="^(id$|p_)").apply(pd.to_numeric, errors="coerce")
    return table.assign(**numbers)
