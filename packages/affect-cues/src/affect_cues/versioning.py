"""The name under which cue values are cached, and by which a model knows its own cues."""

import hashlib
import re
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from .errors import InputError
from .sources import FACE_SOURCES, Sources, hub_name

NAME = "affect65"  # change it only if a cue comes to mean something else
VERSION = 2  # raise it with any change that moves a value; tests/test_pinned_values.py checks


def cue_set(sources: Sources = Sources()) -> str:
    """The cue set's name and version, and a digest of each source that is not the default.

    Files count by their content, so a copy on another machine gives the same name.

    A hub model counts by its commit, and DeepFace by its version.

    >>> cue_set()
    'affect65-v2'
    """
    parts = [f"{NAME}-v{VERSION}"]
    if sources.aff != Sources.aff:
        parts.append(f"aff.{_model_digest(sources.aff)}")
    if sources.emolex is not None:
        parts.append(f"emolex.{_digest([Path(sources.emolex)])}")
    if sources.intensities is not None:
        parts.append(f"intensities.{_digest([Path(sources.intensities)])}")
    if sources.face != Sources.face:
        parts.append(f"deepface.{_deepface_version()}")
    if sources.detector != Sources.detector:
        parts.append(f"yunet.{_digest([_yunet_file(sources.detector)])}")
    return "+".join(parts)


def same_meaning(one: str, other: str) -> bool:
    """Whether two names from `cue_set` differ at most in their version, which keeps the meaning.

    >>> same_meaning("affect65-v1", "affect65-v2"), same_meaning("affect65-v1", "affect70-v1")
    (True, False)
    """
    return len({re.sub(r"-v\d+", "", name, count=1) for name in (one, other)}) == 1


def pinned_sources(sources: Sources, named: str | None = None) -> Sources:
    """The same sources for any later day and working folder: whole paths, and the hub's commit.

    Args:
        named: What `cue_set` gave when they were first used, which has the commit's start.
    """
    files = {
        name: str(Path(value).resolve())
        for name, value in vars(sources).items()
        if value not in (None, *FACE_SOURCES) and Path(value).exists()
    }
    if sources.aff != Sources.aff and "aff" not in files and "@" not in sources.aff:
        first = re.search(r"\+aff\.(\w+)", named or "")
        commit = _commit(sources.aff)
        files["aff"] = f"{sources.aff}@{first[1] if first and first[1] != commit[:12] else commit}"
    if sources.detector != Sources.detector and "detector" not in files:
        commit = _yunet_file(sources.detector).parent.name
        files["detector"] = f"{hub_name(sources.detector)[0]}@{commit}"
    return replace(sources, **files)


def _yunet_file(source: str) -> Path:
    from .image.yunet import yunet_file

    return yunet_file(source)


def _digest(files: list[Path]) -> str:
    total = hashlib.sha256()
    for path in files:
        try:
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    return total.hexdigest()[:12]


def _model_digest(source: str) -> str:
    """A digest of a folder's files, or the commit of the copy of a hub model that is used."""
    if Path(source).is_dir():
        files = sorted(Path(source).glob("[!.]*"), key=lambda path: path.name)
        return _digest([path for path in files if path.is_file()])
    return _commit(source)[:12]


def _commit(source: str) -> str:
    from .text.aff import load_classifier

    load_classifier(source)  # fetches the model, or names what is missing

    from huggingface_hub import hf_hub_download

    name, revision = hub_name(source)
    config = hf_hub_download(name, "config.json", revision=revision, local_files_only=True)
    return Path(config).parent.name


def _deepface_version() -> str:
    try:
        return version("deepface")
    except PackageNotFoundError as error:
        raise InputError(
            'DeepFace is not installed. Run: pip install "affect-cues[deepface]"'
        ) from error
