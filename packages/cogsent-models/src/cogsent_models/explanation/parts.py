"""Share a prediction out among the text, the picture and the groups of cues."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import product

import numpy as np
import torch
from affect_cues import IMAGE_GROUPS, TEXT_GROUPS
from torch import Tensor

from cogsent_models.batches import Batch, Modality
from cogsent_models.explanation.explanation import Part
from cogsent_models.explanation.shapley import shapley_values
from cogsent_models.networks.network import Network
from cogsent_models.networks.scaling import Scaler

LABELS = {
    "text": "What the text says",
    "aff": "Emotions in the text",
    "lex": "Emotion words",
    "sty": "Writing style",
    "image": "What the picture shows",
    "face": "Facial expressions",
    "chr": "Colour and light",
    "str": "Picture structure",
}

# vmap runs fused attention once per variant, and says so. There are only eight.
warnings.filterwarnings("ignore", "There is a performance drop")


@torch.no_grad()
def share_out(
    network: Network, post: Batch, classes: Sequence[str], read: Sequence[str]
) -> tuple[dict[str, float], list[Part]]:
    """The baseline's probabilities, and the Shapley value of each part in `read`.

    A part is left out by putting the scaler's mean in its place. One that has no effect, such as
    an encoder that the model ignores, is not listed.
    """
    text_groups = [group for group in TEXT_GROUPS if group in read]
    image_groups = [group for group in IMAGE_GROUPS if group in read]
    text_cues = _cue_variants(post.text, network.text_scaler, TEXT_GROUPS, text_groups)
    image_cues = _cue_variants(post.image, network.image_scaler, IMAGE_GROUPS, image_groups)
    pairs = product(
        _token_variants(post.text, network.text_scaler, "text" in read),
        _token_variants(post.image, network.image_scaler, "image" in read),
    )
    tokens = [torch.cat(side) for side in zip(*pairs, strict=True)]
    rows = len(tokens[0])

    def probabilities(*cues: Tensor) -> Tensor:
        sides = (
            Modality(own_cues.expand(rows, -1), own_tokens, side.mask.expand(rows, -1))
            for own_cues, own_tokens, side in zip(cues, tokens, post, strict=True)
        )
        return network(Batch(*sides))[:, 0]

    outcomes = _every_pair(probabilities, text_cues, image_cues)
    players = [*text_groups, *image_groups, *(side for side in Batch._fields if side in read)]
    worth = outcomes.cpu().double().numpy().reshape(*[2] * len(players), len(classes))
    values = dict(zip(players, shapley_values(worth), strict=True))

    def by_class(numbers: np.ndarray) -> dict[str, float]:
        return dict(zip(classes, numbers.round(6).tolist(), strict=True))

    parts = [Part(name, LABELS[name], by_class(values[name])) for name in LABELS if name in values]
    return by_class(worth[(0,) * len(players)]), [p for p in parts if any(p.effects.values())]


def stand_in(network: Network) -> str:
    """What the scalers' means are. One that was never fitted is zero."""
    scalers = network.text_scaler, network.image_scaler
    cues = any(scaler.cue_moments[0].any() for scaler in scalers)
    tuned = any(s.cue_moments[0].any() and not s.token_moments[0].any() for s in scalers)
    return "its training average" + " (zero for a tuned encoder)" * tuned if cues else "zero"


def _every_pair(function: Callable[[Tensor, Tensor], Tensor], xs: Tensor, ys: Tensor) -> Tensor:
    """Under vmap a layer runs once per variant of its own inputs, not once per pair."""
    if len(xs) * len(ys) > 1:
        with suppress(RuntimeError):  # vmap refuses a model that branches on its inputs
            return torch.vmap(torch.vmap(function, (None, 0)), (0, None))(xs, ys)
    return torch.stack([function(x, y) for x, y in product(xs, ys)])


def _cue_variants(
    side: Modality, scaler: Scaler, groups: Mapping[str, Sequence[str]], players: Sequence[str]
) -> Tensor:
    """(2 ** players, cues), with each group left out or kept."""
    owners = [group for group, names in groups.items() for _ in names]
    choices = product((False, True), repeat=len(players))
    kept = [dict(zip(players, choice, strict=True)) for choice in choices]
    keep = side.mask.new_tensor([[own.get(group, True) for group in owners] for own in kept])
    return torch.where(keep, side.cues, scaler.cue_moments[0])


def _token_variants(side: Modality, scaler: Scaler, plays: bool) -> list[Tensor]:
    tokens = side.tokens.float()
    return [scaler.token_moments[0].expand_as(tokens), tokens] if plays else [tokens]
