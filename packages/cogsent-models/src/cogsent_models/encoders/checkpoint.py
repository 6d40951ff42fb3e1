"""Find a pretrained encoder on the Hugging Face hub or in a folder."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from affect_cues import InputError
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError

FILES = ["config.json", "*token*", "*vocab*", "merges.txt", "*.model", "preprocessor_config.json"]
WEIGHTS = "model*.safetensors"
PATTERNS = [*FILES, WEIGHTS, f"{WEIGHTS}.index.json"]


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
        if self.digest not in (None, _digest(folder)):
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

    def unusable(self, noun: str, cause: object) -> InputError:
        reason = str(cause).partition("\n")[0][:200].rstrip(".")
        return InputError(
            f"{self.name} is no {noun} encoder, or its files in {self.folder()} are damaged: "
            f"{reason}. Name another, or delete that copy and download it again."
        )

    def _from_hub(self) -> Path:
        for offline in (True, False):
            try:
                folder = Path(
                    snapshot_download(
                        self.name,
                        revision=self.revision,
                        allow_patterns=PATTERNS,
                        local_files_only=offline,
                    )
                )
            except (OSError, HFValidationError):
                continue
            if not offline or any(folder.glob(WEIGHTS)):
                return folder
        raise InputError(
            f"The encoder {self.name} is not a folder, is not whole on this machine and could "
            f"not be downloaded from the Hugging Face hub. Check the name and the connection, "
            f"bring the folder that `cogsent download` makes on another machine, or name one "
            f"that holds the encoder with --text-encoder or --image-encoder."
        )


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
