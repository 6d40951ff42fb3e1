"""Bring a model of format 1 to format 2 as it loads. Its folder is left as it is."""

import re
from typing import Any

from torch import Tensor

Weights = dict[str, dict[str, Tensor]]

_RENAMED = {
    r"(text|image)_scaler\.": r"scalers.\1.",
    r"probes\.(text|image)\.": r"probes.streams.\1.",
    r"blend\.rule": r"blend.rules.text+image.table",
}
_RENAMED_IN_COGSENT = {
    r"head\.(text|image)_(cues|tokens|igcr)\.": r"head.\2.\1.",
    r"head\.(post|text|image)_classifier\.": r"head.classifiers.\1.",
}


def from_format_1(config: dict[str, Any], weights: Weights) -> tuple[dict[str, Any], Weights]:
    """Format 1 had a fixed place for the text and for the picture, where format 2 has names."""
    old, reads = config["network"], config["reads"]
    streams = {}
    for name in reads:
        settings = dict(config[name])
        streams[name] = {"encoders": {name: settings.pop("checkpoint")}, "settings": settings}
    shapes = {
        "text": {"length": None, "width": old["text_width"]},
        "image": dict(zip(("length", "width"), old["image_shape"], strict=True)),
    }

    renamed = _RENAMED | (_RENAMED_IN_COGSENT if old["model"] == "cogsent" else {})
    network = {}
    for name, weight in weights["network"].items():
        for pattern, replacement in renamed.items():
            name = re.sub(f"^{pattern}", replacement, name)
        network[name] = weight
    if "blend.weight" in network:
        weight, bias, alone = (network.pop(f"blend.{n}") for n in ("weight", "bias", "seen_alone"))
        seen = alone.new_tensor([False, *alone])
        for row, name in enumerate(("post", "text", "image")):
            mix = {"weight": weight[row], "bias": bias[row], "seen_alone": seen[row]}
            network |= {f"blend.mixes.{name}.{kind}": own.clone() for kind, own in mix.items()}

    upgraded = config | {"format": 2, "streams": streams, "network": old | {"shapes": shapes}}
    return upgraded, {"network": network} | {n: weights[n] for n in reads if n in weights}
