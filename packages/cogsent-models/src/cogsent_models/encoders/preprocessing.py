"""How a picture encoder's checkpoint wants its pixels."""

import json
from pathlib import Path
from typing import Any

from PIL import Image

FAMILIES = (
    *("beit", "clip", "clip_vision_model", "convnext", "convnextv2", "deit", "dinov2", "regnet"),
    *("resnet", "siglip", "siglip_vision_model", "swin", "vit"),
)
"""The model types whose features a test compares with transformers' own. timm's work too."""


def preprocessing(folder: Path) -> dict[str, Any]:
    """The `size`, the `mean` and `std` of values from 0 to 1, and any `resample` but bicubic."""
    config = json.loads((folder / "config.json").read_bytes())
    if timm := config.get("pretrained_cfg"):
        resample = Image.Resampling[timm.get("interpolation", "bicubic").upper()]
        return _settings(timm["input_size"][-1], timm["mean"], timm["std"], resample)
    if (family := config.get("model_type")) not in FAMILIES:
        raise ValueError(f"its type is {family}, and not timm's or one of {', '.join(FAMILIES)}")
    own = json.loads((folder / "preprocessor_config.json").read_bytes())
    size = (own.get("do_center_crop", True) and own.get("crop_size")) or own["size"]
    mean, std = [0.0] * 3, [1.0] * 3
    if own.get("do_normalize", True):
        mean, std = own["image_mean"], own["image_std"]
    white = (
        round(255 * own.get("rescale_factor", 1 / 255), 6) if own.get("do_rescale", True) else 255
    )
    return _settings(
        size if isinstance(size, int) else min(filter(None, size.values())),
        [value / white for value in mean],
        [value / white for value in std],
        own.get("resample", Image.Resampling.BICUBIC),
    )


def _settings(size: int, mean: list[float], std: list[float], resample: int) -> dict[str, Any]:
    other = {} if resample == Image.Resampling.BICUBIC else {"resample": int(resample)}
    return {"size": size, "mean": mean, "std": std, **other}
