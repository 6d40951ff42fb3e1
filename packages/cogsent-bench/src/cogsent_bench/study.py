"""Plan the runs on one data set, and carry out those that have no record yet."""

import hashlib
import inspect
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from affect_cues import InputError, Sources, cue_set
from cogsent_models import Head, Recipe, model_class, model_names, model_settings

from cogsent_bench.experiments import INSPECTED, VARIANTS, Variant, variant_named
from cogsent_bench.own_models import sources_beside
from cogsent_bench.records import RECORD, STUDY, Records, read_failure, read_json, write_json
from cogsent_bench.runs import LIBRARIES, Run
from cogsent_bench.splits import Split, content_keys
from cogsent_bench.workers import Workers

RATE_FACTORS = (1, 0.3)
"""Each fusion model tries the recipe's learning rate times these, on the first seed and fold."""


class Study:
    """The runs of some variants and seeds.

    All that runs share names the study's folder, and all that is a variant's own names its
    folder within. So equal runs are made once, and a change never meets an old record.

    Args:
        splits: One split, or the folds of a cross-validation.
        names: The variants, the most important first.
        saved: The variants whose trained models are kept.
        options: `text_encoder`, `image_encoder` and `sources`, as for `cogsent_models.train`.
    """

    def __init__(
        self,
        dataset: str,
        splits: Sequence[Split],
        recipe: Recipe,
        names: Sequence[str],
        seeds: Sequence[int],
        out: Path,
        saved: Sequence[str] = (),
        **options: Any,
    ) -> None:
        self.splits, self.recipe, self.options = splits, recipe, options
        self.seeds = list(dict.fromkeys(seeds))
        self.variants = _variants([*names, *saved])
        homes = {name: _home(variant_named(name), recipe) for name in [*self.variants, *INSPECTED]}
        self.inspected, self.saved = ({homes[name] for name in own} for own in (INSPECTED, saved))
        identity = {
            "dataset": dataset,
            "folds": len(splits) if len(splits) > 1 else None,
            "first_seed": seeds[0],
            "recipe": asdict(recipe),
            "rates": [float(f"{recipe.schedule.learning_rate * f:g}") for f in RATE_FACTORS],
            "encoders": _digest([_encoder(options.get(f"{s}_encoder")) for s in ("text", "image")]),
            "cue_set": cue_set(options.get("sources") or Sources()),
            "versions": {name: version(name) for name in LIBRARIES},
            "posts": _digest([_contents(split) for split in splits]),
        }
        self.folder = out / f"{dataset}-{recipe.name}-{_digest(identity)}"
        variants = {
            name: {"title": variant.title, "rate_of": variant.rate_of, "folder": homes[name]}
            for name, variant in self.variants.items()
        }
        self.records = Records(self.folder, identity | {"variants": variants})

    def enter(self, notes: str, command: str) -> None:
        """Enter these variants and seeds in the study's folder, beside any earlier ones."""
        file = self.folder / STUDY
        before = read_json(file) if file.exists() else {"variants": {}, "seeds": [], "commands": []}
        installed = model_names()
        # A variant that has changed since is left out, so that tables never mix old and new.
        unchanged = {
            name: entry
            for name, entry in before["variants"].items()
            if variant_named(name).model not in installed  # such as a class in an earlier command
            or entry["folder"] == _home(variant_named(name), self.recipe)
        }
        joined = {
            "notes": notes,
            "commands": list(dict.fromkeys([*before["commands"], command])),
            "seeds": list(dict.fromkeys([*before["seeds"], *self.seeds])),
            "variants": unchanged | self.records.variants,
        }
        write_json(file, self.records.study | joined)
        for fold, split in enumerate(self.splits, start=1):
            split.table().to_csv(self.folder / self._split_file(fold), index=False)

    def trials(self) -> list[Run]:
        """The runs that choose the learning rates."""
        tuned = [name for name, variant in self.variants.items() if variant.rate_of == name]
        rates = self.records.study["rates"]
        return [self._run(n, self.seeds[0], 1, rate) for n in tuned for rate in rates]

    def runs(self) -> list[Run]:
        """Seed by seed, at the rates that the trials so far have chosen."""
        rates = {name: self.records.rate(name) for name in self.variants}
        return [
            self._run(name, seed, fold, rates[name])
            for seed in self.seeds
            for name in self.variants
            for fold in self.records.folds
        ]

    def plan(self) -> str:
        everything = [*self.trials(), *self.runs()]
        total, left = len({run.folder for run in everything}), len(_unfinished(everything))
        rates = ", ".join(map(str, self.records.study["rates"]))
        folds = f" × {len(self.splits)} folds" if len(self.splits) > 1 else ""
        return (
            f"Variants: {', '.join(self.variants)}.\n"
            f"Seeds: {', '.join(map(str, self.seeds))}{folds}. Recipe: {self.recipe.name}. "
            f"Learning rates for fusion models: {rates}.\n"
            f"Runs: {total:,}, with {total - left:,} finished, in {self.folder}."
        )

    def carry_out(self, workers: Workers, say: Callable[[str], None]) -> int:
        """Make the unfinished runs, and give the number that failed."""
        total = len(_unfinished([*self.trials(), *self.runs()]))
        tried: list[Path] = []
        warned: set[str] = set()

        def make(runs: list[Run]) -> None:
            for run in workers.run([r for r in _unfinished(runs) if r.folder not in tried]):
                tried.append(run.folder)
                if run.is_finished():
                    record = read_json(run.folder / RECORD)
                    say(f"[{len(tried)}/{total}] {run}: {record['seconds']:.0f} s")
                    for warning in sorted(set(record["warnings"]) - warned):
                        say(f"  {warning}")
                    warned.update(record["warnings"])
                else:
                    say(f"[{len(tried)}/{total}] {run}: not run. {read_failure(run.folder)}")

        if not any(self.folder.glob(f"runs/*/*/{RECORD}")):
            # The first run fills the feature cache, which else every worker would do at once.
            make([*self.trials(), *self.runs()][:1])
        make(self.trials())
        make(self.runs())
        return sum(not (folder / RECORD).exists() for folder in tried)

    def saved_models(self) -> list[Path]:
        runs = [run for run in self.runs() if run.save_model and run.is_finished()]
        return list(dict.fromkeys(run.folder / "model" for run in runs))

    def _run(self, name: str, seed: int, fold: int, rate: float) -> Run:
        recipe = replace(self.recipe, schedule=replace(self.recipe.schedule, learning_rate=rate))
        home = self.records.variants[name]["folder"]
        return Run(
            name,
            self.variants[name],
            seed,
            self.splits[fold - 1],
            self._split_file(fold),
            self.options | {"recipe": recipe},
            self.records.place(name, seed, fold, rate),
            inspected=home in self.inspected,
            save_model=home in self.saved,
        )

    def _split_file(self, fold: int) -> str:
        return f"split-{fold}.csv" if len(self.splits) > 1 else "split.csv"


def _variants(names: Sequence[str]) -> dict[str, Variant]:
    """The named ones, each after the one whose learning rate it takes."""
    known = sorted({*VARIANTS, *model_names()})
    for name in names:
        if name not in known:
            raise InputError(
                f"Unknown model {name!r}. Name your own as my_file:MyHead, or choose from "
                f"{', '.join(known)}."
            )
    pairs = ((variant_named(name).rate_of or name, name) for name in names)
    return {name: variant_named(name) for pair in pairs for name in pair}


def _home(variant: Variant, recipe: Recipe) -> str:
    """The variant's folder. It changes with any setting, default or line of the model's files."""
    settings = model_settings(variant.model, recipe, variant.settings)
    heads = [kind for kind in model_class(variant.model).__mro__ if issubclass(kind, Head)]
    modules = _with_their_parts({kind.__module__ for kind in heads})
    source = [inspect.getsource(sys.modules[name]) for name in sorted(modules)]
    if ":" in variant.model:
        source += sources_beside(heads[0])
    return f"{variant.model.replace(':', '-')}-{_digest([settings, source])}"


def _with_their_parts(names: set[str]) -> set[str]:
    """These modules, and those of our layers and baselines that they take anything from."""
    values = (value for name in names for value in vars(sys.modules[name]).values())
    owners = {str(getattr(value, "__module__", "")) for value in values}
    parts = {own for own in owners if own.startswith("cogsent_layers") or ".baselines." in own}
    return names if parts <= names else _with_their_parts(names | parts)


def _encoder(name: str | None) -> object:
    """A hub id, or what a folder holds now."""
    if name and Path(name).is_dir():
        return sorted(
            (f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in Path(name).iterdir()
        )
    return name


def _contents(split: Split) -> list[Any]:
    return [
        (p.rows, p.texts, content_keys(p)[1], p.labels, p.text_labels, p.image_labels)
        for p in split
    ]


def _digest(content: object) -> str:
    text = json.dumps(content, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _unfinished(runs: Sequence[Run]) -> list[Run]:
    """Of equal runs, only the first."""
    distinct: dict[Path, Run] = {}
    for run in runs:
        distinct.setdefault(run.folder, run)
    return [run for run in distinct.values() if not run.is_finished()]
