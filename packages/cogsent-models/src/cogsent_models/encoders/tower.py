"""Load a pretrained encoder with transformers."""

from pathlib import Path
from typing import Any, NamedTuple

from affect_cues import InputError

from cogsent_models.encoders.checkpoint import Checkpoint


class Tower(NamedTuple):
    """What messages call an encoder, and what transformers calls its config and its input."""

    noun: str
    config: str
    input: str


def load_tower(checkpoint: Checkpoint, tower: Tower) -> Any:
    """The float32 model; of a model with two towers such as SigLIP, the one named."""
    from transformers import AutoConfig, AutoModel
    from transformers.utils import logging

    def load(folder: Path) -> tuple[Any, dict[str, Any]]:
        config = AutoConfig.from_pretrained(folder)
        # timm saves the size of its head here, and transformers passes its own.
        (getattr(config, "model_args", None) or {}).pop("num_classes", None)
        return AutoModel.from_pretrained(
            folder,
            config=getattr(config, tower.config, config),
            dtype="float32",
            use_safetensors=True,
            output_loading_info=True,
        )

    logging.set_verbosity_error()  # its report lists the heads and towers left out on purpose
    logging.disable_progress_bar()
    try:
        model, report = checkpoint.open(tower.noun, load)
    except ImportError as error:
        raise InputError(
            f"{checkpoint.name} needs a library that is not installed. For timm models, install "
            f"cogsent-models[timm]. {error}"
        ) from error
    except (MemoryError, RuntimeError) as error:  # torch's, when it cannot map or allocate
        raise InputError(f"The encoder {checkpoint.name} could not be loaded: {error}") from error
    if model.main_input_name != tower.input or model.config.is_encoder_decoder:
        raise checkpoint.unusable(tower.noun, f"it is a {type(model).__name__}")
    # A pooler that the checkpoint lacks would be random, and different at every load.
    if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
        raise InputError(f"The encoder {checkpoint.name} lacks weights, such as {missing[0]}.")
    if report["missing_keys"]:
        model.pooler = None
    return model.eval()
