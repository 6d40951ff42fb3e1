"""The paper's tables and figures, as the variants of models that each needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from affect_cues import IMAGE_GROUPS, TEXT_GROUPS, InputError

CUE_GROUPS = (*TEXT_GROUPS, *IMAGE_GROUPS)
NETWORK, PLAIN = "cogsent-network", "no-side-losses"


@dataclass(frozen=True)
class Variant:
    """One row of a table."""

    title: str
    model: str
    """A name in the registry of `cogsent_models`."""
    settings: dict[str, Any] = field(default_factory=dict)
    rate_of: str | None = None
    """The variant whose tuned learning rate this one takes. None keeps the recipe's rate."""


def _tuned(title: str, model: str) -> Variant:
    return Variant(title, model, rate_of=model)


def _network(title: str, **settings: Any) -> Variant:
    """With no probes, which would hide what the network does."""
    return Variant(title, "cogsent", {"probes": False, **settings}, NETWORK)


def _without_cues(title: str, *groups: str) -> Variant:
    return _network(title, cue_groups=[group for group in CUE_GROUPS if group not in groups])


def _cerebral(title: str, **settings: Any) -> Variant:
    return Variant(title, "cerebral", {"probes": False, **settings})


def _ds_tafnet(title: str, **settings: Any) -> Variant:
    return Variant(title, "ds-tafnet", settings, "ds-tafnet")


def _ds_tanet(title: str, motion: str, *, temporal: bool) -> Variant:
    return _ds_tafnet(title, branches=["face"], motion=motion, temporal=temporal)


OURS = {
    NETWORK: _network("CogSent, the network alone"),
    "cogsent": Variant("CogSent, as the recipe trains it", "cogsent"),
    PLAIN: _network("The network with no side losses", side_losses=False),
}
PAPER_FUSION = {
    "mlfc": _tuned("MLFC", "mlfc"),
    "mdse": _tuned("MDSE", "mdse"),
    "cignn": _tuned("CIGNN", "cignn"),
    "senticlip": _tuned("SentiCLIP", "senticlip"),
    "s-ma": _tuned("S-MA", "s-ma"),
}
FUSION = PAPER_FUSION | {"clmlf": _tuned("CLMLF", "clmlf"), "wavelet": _tuned("Wavelet", "wavelet")}
SIMPLE = {
    "feature-regression": Variant("Logistic regression on the features", "feature-regression"),
    "cue-regression": Variant("Logistic regression on the cues", "cue-regression"),
    "vader": Variant("VADER", "vader"),
    "majority": Variant("The majority class", "majority"),
}
TEXT_ONLY = {
    "bert": Variant("BERT", "bert"),
    "roberta": Variant("RoBERTa", "roberta"),
    "roberta-ba": Variant("RoBERTa-BA", "roberta-ba"),
}
IMAGE_ONLY = {
    "resnet": Variant("ResNet", "resnet"),
    "vgg": Variant("VGG", "vgg"),
    "vit": Variant("ViT", "vit"),
}
PARTS = {
    "no-dc2f": _network("No DC²F", dc2f="concat"),
    "no-text-igcr": _network("No IGCR for the text (IGCR_T)", text_igcr="concat"),
    "no-image-igcr": _network("No IGCR for the picture (IGCR_V)", image_igcr="concat"),
    "no-text-cues": _without_cues("No text cues (HDCC_TI)", *TEXT_GROUPS),
    "no-image-cues": _without_cues("No picture cues (HDCC_VI)", *IMAGE_GROUPS),
    "no-text-tokens": _network("No text encoder (HDCC_TII)", encoded=["image"]),
    "no-image-tokens": _network("No picture encoder (HDCC_VII)", encoded=["text"]),
    "no-image": _network("No picture", cue_groups=[*TEXT_GROUPS], encoded=["text"]),
    "no-text": _network("No text", cue_groups=[*IMAGE_GROUPS], encoded=["image"]),
}
CUES = {f"no-{group}": _without_cues(f"No {group} cues", group) for group in CUE_GROUPS}
IGCR_MODES = {
    "igcr-bidirectional": _network("Bidirectional IGCR", igcr="bidirectional"),
    "igcr-reverse": _network("Reverse IGCR", igcr="reverse"),
    "igcr-concat": _network("Concatenation for IGCR", igcr="concat"),
}
DC2F_MODES = {
    "dc2f-fixed": _network("Fixed thresholds", dc2f="fixed"),
    "dc2f-text-dominant": _network("Text always dominant", dc2f="text_dominant"),
    "dc2f-unmasked": _network("No masks", dc2f="unmasked"),
}
CLIPS = {
    "ds-tafnet": _tuned("DS-TAFNet", "ds-tafnet"),
    "ds-tafnet-attention": _ds_tafnet("DS-TAFNet with cross-attention", fusion="attention"),
    "ds-text": _ds_tafnet("The text branch", branches=["text"]),
    "ds-static": _ds_tanet("Static frames (Exp1)", "none", temporal=False),
    "ds-concat": _ds_tanet("Motion beside them (Exp2)", "concat", temporal=False),
    "ds-concat-gru": _ds_tanet("Motion beside them, Bi-GRU (Exp3)", "concat", temporal=True),
    "ds-guided": _ds_tanet("Motion guidance (Exp4)", "guided", temporal=False),
    "ds-tanet": _ds_tanet("Motion guidance, Bi-GRU (Exp5)", "guided", temporal=True),
}
EMOTIONS = {
    "cerebral": Variant("CEREBRAL", "cerebral"),
    "stream-regression": Variant("Logistic regression on all streams", "stream-regression"),
    "cerebral-network": _cerebral("CEREBRAL's network alone"),
    "no-hourglass": _cerebral("The network with no Hourglass", hourglass=False),
    "no-rules": _cerebral("The network with no rules", solver=False),
    "no-memory": _cerebral("The network with no graph or memory", memory=False),
}
OF_OTHER_PAPERS = {"clips": CLIPS, "emotions": EMOTIONS}
MODELS = OURS | FUSION | SIMPLE | TEXT_ONLY | IMAGE_ONLY
VARIANTS = MODELS | PARTS | IGCR_MODES | DC2F_MODES | CUES | CLIPS | EMOTIONS
INSPECTED = (NETWORK, "dc2f-unmasked")
"""The variants whose runs also record their attention and the cues' correlations."""

EXPERIMENTS = {
    "headline": [*OURS, *FUSION, *SIMPLE],
    "table4": [*MODELS],
    "tableA1": [NETWORK, PLAIN, *FUSION],
    "table5": [NETWORK, *PARTS],
    "table8": [NETWORK, "no-dc2f"],
    "table7": [NETWORK, *IGCR_MODES],
    "figure5": [NETWORK, *DC2F_MODES],
    "table6": [NETWORK, *CUES],
    "figure3": [NETWORK],
    "figure4": ["dc2f-unmasked"],
    "figureA1": [NETWORK],
    "figureA2": [NETWORK],
}
"""The most important come first, and run first."""


def variants_of(experiments: Sequence[str]) -> list[str]:
    """What these experiments need, or "all" of CogSent's. The other papers' are apart."""
    if unknown := set(experiments) - {"all", *OF_OTHER_PAPERS, *EXPERIMENTS}:
        choices = ", ".join([*EXPERIMENTS, *OF_OTHER_PAPERS])
        raise InputError(f"Unknown experiment {min(unknown)!r}. Choose all, or from {choices}.")
    chosen = [names for own, names in EXPERIMENTS.items() if {own, "all"} & set(experiments)]
    chosen += [[*names] for own, names in OF_OTHER_PAPERS.items() if own in experiments]
    return list(dict.fromkeys(name for names in chosen for name in names))


def variant_named(name: str) -> Variant:
    """Any other model in the registry is one more fusion model, with the same tuning."""
    return VARIANTS.get(name) or _tuned(name, name)
