"""Find a pretrained encoder on the Hugging Face hub or in a folder."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from affect_cues import InputError
from safetensors import SafetensorError

from cogsent_models.encoders import hub
from cogsent_models.encoders.checksums import is_intact, record_checksum

CONFIGS = ["config.json", "preprocessor_config.json", "generation_config.json"]
FILES = [*CONFIGS, "*token*", "*vocab*", "merges.txt", "*.model"]
WEIGHTS = "model*.safetensors"
PATTERNS = [*FILES, WEIGHTS, f"{WEIGHTS}.index.json"]
FAULTS = (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError)
"""What the libraries raise for files that are missing, damaged or of another kind."""

Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Checkpoint:
    """Pretrained weights: a hub id with its commit, or a folder, and a digest of the weights."""

    name: str
    revision: str | None = None
    digest: str | None = None

    def folder(self) -> Path:
        """Where the files are. The network is used only if they are not on this machine yet."""
        folder = Path(self.name) if Path(self.name).is_dir() else self._from_hub()
        if not any(folder.glob(WEIGHTS)):
            raise InputError(
                f"The encoder {self.name} has no model.safetensors. Pickled weights are not read."
            )
        intact = all(map(is_intact, folder.glob(WEIGHTS)))
        if not intact or self.digest not in (None, _digest(folder)):
            raise InputError(
                f"The weights in {folder} are damaged, or are not the ones that this model was "
                f"trained with. Delete that copy and download the encoder again."
            )
        return folder

    def pinned(self) -> "Checkpoint":
        """This checkpoint as it is today, so that it cannot change under a trained model."""
        folder = self.folder()
        if Path(self.name).is_dir():
            return Checkpoint(str(folder.resolve()), None, _digest(folder))
        return Checkpoint(self.name, folder.name, _digest(folder))

    def copy_to(self, target: Path) -> None:
        """Copy the files that loading needs into a new folder."""
        folder = self.folder()
        target.mkdir()
        for path in {path for pattern in PATTERNS for path in folder.glob(pattern)}:
            if path.is_file():
                shutil.copyfile(path, target / path.name)
        for path in target.glob(WEIGHTS):
            record_checksum(path)

    def open(self, noun: str, load: Callable[[Path], Loaded]) -> Loaded:
        """What `load` makes of the folder. A copy that lacks files is first completed."""
        folder = self.folder()
        if not Path(self.name).is_dir():
            with suppress(*FAULTS):
                return load(folder)
            folder = self._download(folder.name)
        try:
            return load(folder)
        except FAULTS as error:
            raise self.unusable(noun, error) from error

    def unusable(self, noun: str, cause: object) -> InputError:
        reason = str(cause).partition("\n")[0][:300].rstrip(".")
        return InputError(
            f"{self.name} is no {noun} encoder that we can use, or its files in {self.folder()} "
            f"are damaged: {reason}. Name another, or delete that copy and download it again."
        )

    def _from_hub(self) -> Path:
        revision = self.revision or hub.COMMITS.get(self.name)
        folder = hub.on_this_machine(self.name, revision, PATTERNS)
        return folder if folder and any(folder.glob(WEIGHTS)) else self._download(revision)

    def _download(self, revision: str | None) -> Path:
        problem = (
            f"The encoder {self.name} is not a folder, is not whole on this machine and could "
            f"not be downloaded from the Hugging Face hub. Check the name and the connection, "
            f"bring the folder that `cogsent download` makes on another machine, or name one "
            f"that holds the encoder with --text-encoder or --image-encoder."
        )
        return hub.download(self.name, revision, PATTERNS, problem)


def _digest(folder: Path) -> str:
    """Hash 256 blocks spread over each weights file: enough to tell two apart, in milliseconds."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob(WEIGHTS)):
        size = path.stat().st_size
        digest.update(str(size).encode())
        with path.open("rb") as file:
            for block in range(256):
                file.seek(size * block // 256)
                digest.update(file.read(1024))
    return digest.hexdigest()[:32]
