"""A saved model: `config.json`, `model.safetensors` and `split.csv` in one folder."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from affect_cues import InputError, cue_set, pinned_sources, same_meaning
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from cogsent_models.arrays import sha256_of
from cogsent_models.encoders import hub
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.model.config import FORMAT, ModelConfig
from cogsent_models.model.upgrade import Weights, from_format_1
from cogsent_models.streams.clip import WHISPER

PRETRAINED = Path(__file__).parents[1] / "pretrained"
SHIPPED = {"shipped": PRETRAINED / "sentiment"}
SHIPPED |= {name: PRETRAINED / name for name in ("emotions", "mvsa-single")}
CONFIG, WEIGHTS, SPLIT = "config.json", "model.safetensors", "split.csv"
CHECKSUM = "weights_sha256"
ENCODER = "{}-encoder"
"""The sub-folder that holds a pretrained encoder, in a model that was saved with them."""

Place = str | PathLike[str] | None


@dataclass(frozen=True)
class SavedModel:
    config: ModelConfig
    weights: Weights
    """The network's, and those that were tuned in each encoder, by its name, and any word gate."""
    split: pd.DataFrame | None
    """A record for people, which is written but never read."""
    whisper: Checkpoint = WHISPER
    """What hears the words in clips. It is the same for all models, and a folder may hold it."""
    records: Mapping[str, str] = field(default_factory=dict)
    """More files for people, by name."""


def check_free(folder: str | PathLike[str]) -> None:
    """Raise unless a model can be saved at `folder` with nothing lost."""
    path = Path(folder).resolve()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{folder} exists. Name a new folder, or move that one away first.")
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryDirectory(dir=path.parent).cleanup()  # fails now, not after hours, if it is read-only


def write(
    model: SavedModel, folder: str | PathLike[str], *, encoders: bool = False, clips: bool = False
) -> None:
    """The folder appears whole or not at all."""
    check_free(folder)
    path = Path(folder).resolve()
    with TemporaryDirectory(prefix=".saving-", dir=path.parent) as temporary:
        draft = Path(temporary, "model")
        draft.mkdir()
        weights = {
            f"{part}/{name}": weight.cpu().contiguous()
            for part, own in model.weights.items()
            for name, weight in own.items()
        }
        save_file(weights, draft / WEIGHTS)
        described = TypeAdapter(ModelConfig).dump_python(model.config, mode="json")
        described[CHECKSUM] = sha256_of(draft / WEIGHTS)
        (draft / CONFIG).write_text(json.dumps(described, indent=2, ensure_ascii=False), "utf-8")
        (draft / WEIGHTS).chmod((draft / CONFIG).stat().st_mode)  # safetensors makes it private
        if model.split is not None:
            model.split.to_csv(draft / SPLIT, index=False)
        for name, text in model.records.items():
            (draft / name).write_text(text, "utf-8")
        for name, checkpoint in model.config.encoders.items() if encoders else ():
            checkpoint.copy_to(draft / ENCODER.format(name))
        if clips:
            model.whisper.copy_to(draft / ENCODER.format("speech"))
        if path.exists():
            path.rmdir()
        draft.rename(path)


def read(source: Place, encoders: Mapping[str, Place] = {}) -> SavedModel:
    """Read a folder or a hub id. None and the names in `SHIPPED` mean models in this package.

    `encoders` names folders that hold the model's pretrained encoders.
    """
    folder = _locate(source)
    saved = _read(folder, source)
    config = replace(
        saved.config, sources=pinned_sources(saved.config.sources, saved.config.cue_set)
    )
    if not same_meaning(current := cue_set(config.sources), config.cue_set):
        raise InputError(
            f"The model was trained on the cues {config.cue_set}, and those here are {current}. "
            f"Use the affect-cues version and the sources that it had, or train it again."
        )

    def moved(name: str, checkpoint: Checkpoint) -> Checkpoint:
        inside = folder / ENCODER.format(name)
        place = encoders.get(name) or (inside if inside.is_dir() else None)
        if not place or place == checkpoint.name:
            return checkpoint
        if not Path(place).is_dir():
            raise InputError(
                f"{place} is not a folder. The model was trained on {checkpoint.name}, and takes "
                f"only a folder that holds that encoder."
            )
        checkpoint = replace(checkpoint, name=str(Path(place).resolve()))
        checkpoint.folder()  # refuses other weights now, and not at the first post that needs them
        return checkpoint

    for stream in config.streams.values():
        stream.encoders.update({name: moved(name, own) for name, own in stream.encoders.items()})
    return replace(saved, config=config, whisper=moved("speech", WHISPER))


def _read(folder: Path, source: Place) -> SavedModel:
    if not (folder / CONFIG).is_file():
        raise InputError(f"{source} is not a CogSent model: it has no {CONFIG}.")
    try:
        described = json.loads((folder / CONFIG).read_bytes())
        version = described.get("format") if isinstance(described, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{source} is in model format {version}, and this version reads up to "
                f"{FORMAT}. Upgrade cogsent-models."
            )
        if CHECKSUM in described and described[CHECKSUM] != sha256_of(folder / WEIGHTS):
            raise ValueError(f"{WEIGHTS} does not have the checksum that it was saved with")
        weights: Weights = {"network": {}}
        for key, weight in load_file(folder / WEIGHTS).items():
            if CHECKSUM not in described and not weight.isfinite().all():
                raise ValueError(f"its weight {key} holds no number")
            part, name = key.split("/")
            weights.setdefault(part, {})[name] = weight
        if version == 1:
            described, weights = from_format_1(described, weights)
        config = TypeAdapter(ModelConfig).validate_python(described)
    except InputError:
        raise
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(
            f"{source} is damaged or is not a CogSent model: {CONFIG}, {where}: {problem['msg']}."
        ) from error
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(f"The model {source} is damaged: {error}. Copy it again.") from error
    return SavedModel(config, weights, None)


def _locate(source: Place) -> Path:
    if source is not None and Path(source).exists():
        return Path(source)
    if source is None or source in SHIPPED:
        return SHIPPED[str(source or "shipped")]
    problem = f"The model {source} is neither a folder nor on the Hugging Face hub."
    if not (isinstance(source, str) and re.fullmatch(r"\w[\w.-]*/[\w.-]+(@.+)?", source)):
        raise InputError(problem)
    name, _, commit = source.partition("@")
    return hub.download(
        name, commit or None, [CONFIG, WEIGHTS, ENCODER.format("*") + "/*"], problem
    )
