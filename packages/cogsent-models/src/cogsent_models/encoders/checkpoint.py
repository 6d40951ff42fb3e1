"""Find a pretrained encoder on the Hugging Face hub or in a folder, and load it."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from affect_cues import InputError
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from safetensors import SafetensorError

FILES = ["config.json", "*token*", "*vocab*", "merges.txt", "*.model", "preprocessor_config.json"]
WEIGHTS = "model*.safetensors"
PATTERNS = [*FILES, WEIGHTS, f"{WEIGHTS}.index.json"]
SIDES = {"text_config": "text", "vision_config": "picture"}
INPUTS = {"text_config": "input_ids", "vision_config": "pixel_values"}

Tower = Literal["text_config", "vision_config"]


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

    def family(self, tower: Tower) -> str | None:
        """The model type, such as "roberta"."""
        try:
            return json.loads((self.folder() / "config.json").read_bytes()).get("model_type")
        except (OSError, UnicodeError, json.JSONDecodeError) as error:
            raise self.unusable(SIDES[tower], error) from error

    def load(self, tower: Tower) -> Any:
        """The float32 model; of a model with two towers such as SigLIP, the one named."""
        from transformers import AutoConfig, AutoModel
        from transformers.utils import logging

        folder = self.folder()
        logging.set_verbosity_error()  # its report lists the heads and towers left out on purpose
        logging.disable_progress_bar()
        try:
            config = AutoConfig.from_pretrained(folder)
            # timm saves the size of its head here, and transformers passes its own.
            (getattr(config, "model_args", None) or {}).pop("num_classes", None)
            model, report = AutoModel.from_pretrained(
                folder,
                config=getattr(config, tower, config),
                dtype="float32",
                use_safetensors=True,
                output_loading_info=True,
            )
        except ImportError as error:
            raise InputError(
                f"{self.name} needs a library that is not installed. For timm models, install "
                f"cogsent-models[timm]. {error}"
            ) from error
        except (OSError, ValueError, SafetensorError) as error:
            raise self.unusable(SIDES[tower], error) from error
        if model.main_input_name != INPUTS[tower] or model.config.is_encoder_decoder:
            raise self.unusable(SIDES[tower], f"it is a {type(model).__name__}")
        # A pooler that the checkpoint lacks would be random, and different at every load.
        if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise InputError(f"The encoder {self.name} lacks weights, such as {missing[0]}.")
        if report["missing_keys"]:
            model.pooler = None
        return model.eval()

    def unusable(self, side: str, cause: object) -> InputError:
        reason = str(cause).partition("\n")[0][:200].rstrip(".")
        return InputError(
            f"{self.name} is no {side} encoder, or its files in {self.folder()} are damaged: "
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
