"""A saved model: `config.json`, `model.safetensors` and `split.csv` in one folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import pandas as pd
from affect_cues import InputError
from safetensors.torch import load_file, save_file

from cogsent_models.arrays import sha256_of
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.model import places
from cogsent_models.model.config import ModelConfig
from cogsent_models.model.places import CONFIG, ENCODER, EXPORT, WEIGHTS, Place
from cogsent_models.model.upgrade import Weights, from_format_1
from cogsent_models.streams.clip import WHISPER

SPLIT = "split.csv"
CHECKSUM = "weights_sha256"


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


def write(
    model: SavedModel, folder: str | PathLike[str], *, encoders: bool = False, clips: bool = False
) -> None:
    with places.new_folder(folder) as draft:
        weights = {
            f"{part}/{name}": weight.cpu().contiguous()
            for part, own in model.weights.items()
            for name, weight in own.items()
        }
        save_file(weights, draft / WEIGHTS)
        places.describe(model.config, draft, **{CHECKSUM: sha256_of(draft / WEIGHTS)})
        (draft / WEIGHTS).chmod((draft / CONFIG).stat().st_mode)  # safetensors makes it private
        if model.split is not None:
            model.split.to_csv(draft / SPLIT, index=False)
        for name, text in model.records.items():
            (draft / name).write_text(text, "utf-8")
        for name, checkpoint in model.config.encoders.items() if encoders else ():
            checkpoint.copy_to(draft / ENCODER.format(name))
        if clips:
            model.whisper.copy_to(draft / ENCODER.format("speech"))


def read(source: Place, encoders: Mapping[str, Place] = {}) -> SavedModel:
    """`encoders` names folders that hold the model's pretrained encoders."""
    folder = places.locate(source)
    if EXPORT in (described := places.description(folder, source)):
        raise InputError(f"{source} is an exported model. Name the model that it was made from.")
    with places.naming_damage(source):
        weights = _weights(folder / WEIGHTS, described.get(CHECKSUM))
        if described.get("format") == 1:
            described, weights = from_format_1(described, weights)
        config = places.config_of(described)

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
    return SavedModel(config, weights, None, moved("speech", WHISPER))


def _weights(path: Path, checksum: str | None) -> Weights:
    if checksum is not None and checksum != sha256_of(path):
        raise ValueError(f"{WEIGHTS} does not have the checksum that it was saved with")
    weights: Weights = {"network": {}}
    for key, weight in load_file(path).items():
        if checksum is None and not weight.isfinite().all():
            raise ValueError(f"its weight {key} holds no number")
        part, name = key.split("/")
        weights.setdefault(part, {})[name] = weight
    return weights
