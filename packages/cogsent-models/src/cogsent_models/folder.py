"""A saved model: `config.json`, `model.safetensors` and `split.csv` in one folder."""

import json
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from affect_cues import InputError, cue_set
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from cogsent_models.config import FORMAT, ModelConfig
from cogsent_models.encoders.checkpoint import Checkpoint

SHIPPED = Path(__file__).parent / "pretrained" / "mvsa-single"
CONFIG, WEIGHTS, SPLIT = "config.json", "model.safetensors", "split.csv"
ENCODERS = {"text": "text-encoder", "image": "image-encoder"}
"""The sub-folders that hold the pretrained encoders, in a model that was saved with them."""
PARTS = ("network", "text", "image")

Place = str | PathLike[str] | None


@dataclass(frozen=True)
class SavedModel:
    config: ModelConfig
    weights: dict[str, dict[str, Tensor]]
    """The network's, and those that were tuned in the text and picture encoders."""
    split: pd.DataFrame | None
    """A record for people, which is written but never read."""


def check_free(folder: str | PathLike[str]) -> None:
    """Raise unless a model can be saved at `folder` with nothing lost."""
    path = Path(folder).resolve()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{folder} exists. Name a new folder, or move that one away first.")
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryDirectory(dir=path.parent).cleanup()  # fails now, not after hours, if it is read-only


def write(model: SavedModel, folder: str | PathLike[str], *, encoders: bool = False) -> None:
    """The folder appears whole or not at all."""
    check_free(folder)
    path = Path(folder).resolve()
    with TemporaryDirectory(prefix=".saving-", dir=path.parent) as temporary:
        draft = Path(temporary, "model")
        draft.mkdir()
        (draft / CONFIG).write_bytes(TypeAdapter(ModelConfig).dump_json(model.config, indent=2))
        weights = {
            f"{part}/{name}": weight.cpu().contiguous()
            for part in PARTS
            for name, weight in model.weights[part].items()
        }
        save_file(weights, draft / WEIGHTS)
        (draft / WEIGHTS).chmod((draft / CONFIG).stat().st_mode)  # safetensors makes it private
        if model.split is not None:
            model.split.to_csv(draft / SPLIT, index=False)
        for side, name in ENCODERS.items() if encoders else ():
            getattr(model.config, side).checkpoint.copy_to(draft / name)
        if path.exists():
            path.rmdir()
        draft.rename(path)


def read(source: Place, text_encoder: Place = None, image_encoder: Place = None) -> SavedModel:
    """Read a folder or a hub id. None and "shipped" mean the model in this package.

    The other arguments name folders that hold the model's pretrained encoders.
    """
    folder = _locate(source)
    saved = _read(folder, source)
    config = saved.config
    if (current := cue_set(config.sources)) != config.cue_set:
        raise InputError(
            f"The model was trained on the cues {config.cue_set}, and those here are {current}. "
            f"Use the affect-cues version and the sources that it had, or train it again."
        )

    def moved(checkpoint: Checkpoint, place: Place, inside: Path) -> Checkpoint:
        place = place or (inside if inside.is_dir() else None)
        if not place or place == checkpoint.name:
            return checkpoint
        if not Path(place).is_dir():
            raise InputError(
                f"{place} is not a folder. The model was trained on {checkpoint.name}, and takes "
                f"only a folder that holds that encoder."
            )
        return replace(checkpoint, name=str(Path(place).resolve()))

    for (side, name), place in zip(ENCODERS.items(), (text_encoder, image_encoder), strict=True):
        own = getattr(config, side)
        own = replace(own, checkpoint=moved(own.checkpoint, place, folder / name))
        config = replace(config, **{side: own})
    return replace(saved, config=config)


def _read(folder: Path, source: Place) -> SavedModel:
    if not (folder / CONFIG).is_file():
        raise InputError(f"{source} is not a CogSent model: it has no {CONFIG}.")
    try:
        text = (folder / CONFIG).read_bytes()
        match json.loads(text):
            case {"format": int(version)} if version > FORMAT:
                raise InputError(
                    f"{source} is in model format {version}, and this version reads up to "
                    f"{FORMAT}. Upgrade cogsent-models."
                )
        config = TypeAdapter(ModelConfig).validate_json(text)
        weights: dict[str, dict[str, Tensor]] = {part: {} for part in PARTS}
        for key, weight in load_file(folder / WEIGHTS).items():
            part, name = key.split("/")
            weights[part][name] = weight
    except InputError:
        raise
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(
            f"{source} is damaged or is not a CogSent model: {CONFIG}, {where}: {problem['msg']}."
        ) from error
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(f"The model {source} is damaged: {error}. Copy it again.") from error
    return SavedModel(config, weights, None)


def _locate(source: Place) -> Path:
    if source is not None and Path(source).exists():
        return Path(source)
    if source in (None, "shipped"):
        return SHIPPED
    try:
        if isinstance(source, str) and "/" in source:
            return Path(snapshot_download(source, allow_patterns=[CONFIG, WEIGHTS]))
    except (OSError, HFValidationError):
        pass
    raise InputError(f"The model {source} is neither a folder nor on the Hugging Face hub.")
