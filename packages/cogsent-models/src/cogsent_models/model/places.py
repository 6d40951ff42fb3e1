"""Find a model's folder, read its description, and make a new one. None of it needs torch."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from affect_cues import InputError, cue_set, pinned_sources, same_meaning
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError

from cogsent_models.encoders import hub
from cogsent_models.model.config import FORMAT, ModelConfig

PRETRAINED = Path(__file__).parents[1] / "pretrained"
SHIPPED = {"shipped": PRETRAINED / "sentiment"}
SHIPPED |= {name: PRETRAINED / name for name in ("emotions", "mvsa-single")}
CONFIG, WEIGHTS = "config.json", "model.safetensors"
ENCODER = "{}-encoder"
"""The sub-folder that holds a pretrained encoder, in a model that was saved with them."""
EXPORT = "export"
"""Only the description of an exported model has this key."""

Place = str | PathLike[str] | None


def locate(source: Place) -> Path:
    """A folder or a hub id. None and the names in `SHIPPED` mean models in this package."""
    if source is not None and Path(source).exists():
        return Path(source)
    if source is None or source in SHIPPED:
        return SHIPPED[str(source or "shipped")]
    problem = f"The model {source} is neither a folder nor on the Hugging Face hub."
    if not (isinstance(source, str) and re.fullmatch(r"\w[\w.-]*/[\w.-]+(@.+)?", source)):
        raise InputError(problem)
    name, _, commit = source.partition("@")
    files = [CONFIG, WEIGHTS, ENCODER.format("*") + "/*", "network.*"]
    return hub.download(name, commit or None, files, problem)


def description(folder: Path, source: Place) -> dict[str, Any]:
    """What its config.json holds. Messages call the model `source`."""
    if not (folder / CONFIG).is_file():
        raise InputError(f"{source} is not a CogSent model: it has no {CONFIG}.")
    with naming_damage(source):
        described = TypeAdapter(dict[str, Any]).validate_python(
            json.loads((folder / CONFIG).read_bytes())
        )
    if isinstance(version := described.get("format"), int) and version > FORMAT:
        raise InputError(
            f"{source} is in model format {version}, and this version reads up to "
            f"{FORMAT}. Upgrade cogsent-models."
        )
    return described


def config_of(described: dict[str, Any]) -> ModelConfig:
    """Raises unless the cues on this machine mean what they meant in training."""
    config = TypeAdapter(ModelConfig).validate_python(described)
    config = replace(config, sources=pinned_sources(config.sources, config.cue_set))
    if not same_meaning(current := cue_set(config.sources), config.cue_set):
        raise InputError(
            f"The model was trained on the cues {config.cue_set}, and those here are {current}. "
            f"Use the affect-cues version and the sources that it had, or train it again."
        )
    return config


def describe(config: ModelConfig, folder: Path, **more: Any) -> None:
    described = TypeAdapter(ModelConfig).dump_python(config, mode="json") | more
    (folder / CONFIG).write_text(json.dumps(described, indent=2, ensure_ascii=False), "utf-8")


@contextmanager
def naming_damage(source: Place) -> Iterator[None]:
    try:
        yield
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


def check_free(folder: str | PathLike[str]) -> None:
    """Raise unless a model can be saved at `folder` with nothing lost."""
    path = Path(folder).resolve()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{folder} exists. Name a new folder, or move that one away first.")
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryDirectory(dir=path.parent).cleanup()  # fails now, not after hours, if it is read-only


@contextmanager
def new_folder(folder: str | PathLike[str]) -> Iterator[Path]:
    """A draft to write into. The folder appears whole or not at all."""
    check_free(folder)
    path = Path(folder).resolve()
    with TemporaryDirectory(prefix=".saving-", dir=path.parent) as temporary:
        (draft := Path(temporary, "model")).mkdir()
        yield draft
        if path.exists():
            path.rmdir()
        draft.rename(path)
