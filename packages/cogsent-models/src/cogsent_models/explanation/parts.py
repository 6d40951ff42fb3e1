"""Share a prediction out among each stream's tokens and its groups of cues."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.backends import cudnn
from torch.nn.attention import SDPBackend, sdpa_kernel

from cogsent_models.explanation.findings import Part
from cogsent_models.explanation.shapley import shapley_values
from cogsent_models.model.in_torch import TorchPredictor
from cogsent_models.networks.batches import Batch, Modality
from cogsent_models.networks.network import Network
from cogsent_models.networks.scaling import Scaler
from cogsent_models.streams.featurizer import Post
from cogsent_models.streams.stream import POST, STREAMS


@torch.no_grad()
def share_out(
    network: Network,
    post: Batch,
    classes: Sequence[str],
    read: Collection[str],
    encoded: Collection[str],
) -> tuple[dict[str, float], list[Part]]:
    """The baseline's probabilities, and the Shapley value of each group that is `read`, and of
    the tokens of each stream that is `encoded`.

    A part is left out by putting the scaler's mean in its place. One that has no effect, such as
    an encoder that the model ignores, is not listed.
    """
    groups = {name: [group for group in STREAMS[name].groups if group in read] for name in post}
    cues = [_cue_variants(name, post[name], network.scalers[name], groups[name]) for name in post]
    choices = product(*(_token_variants(post[n], network.scalers[n], n in encoded) for n in post))
    tokens = [torch.cat(own) for own in zip(*choices, strict=True)]
    rows = len(tokens[0])

    def probabilities(*cues: Tensor) -> Tensor:
        streams = {
            name: Modality(own_cues.expand(rows, -1), own_tokens, post[name].mask.expand(rows, -1))
            for name, own_cues, own_tokens in zip(post, cues, tokens, strict=True)
        }
        return network(Batch(streams))[POST]

    outcomes = _every_choice(probabilities, *cues)
    players = [(name, group) for name, own in groups.items() for group in own]
    players += [(name, name) for name in post if name in encoded]
    worth = outcomes.cpu().double().numpy().reshape(*[2] * len(players), len(classes))
    values = dict(zip(players, shapley_values(worth), strict=True)) if players else {}

    parts = [
        _part(name, part, classes, values[name, part])
        for name in post
        for part in (name, *groups[name])
        if (name, part) in values
    ]
    return _by_class(classes, worth[(0,) * len(players)]), [
        p for p in parts if any(p.effects.values())
    ]


def manner_parts(model: TorchPredictor, post: Post) -> list[Part]:
    """What the speaker's face and voice add to the network's answer, as Shapley values."""
    if not (names := [name for name in model.manner if name in post and post[name].present]):
        return []
    variants = [
        {
            **post,
            **{n: STREAMS[n].missing() for n, kept in zip(names, choice, strict=True) if not kept},
        }
        for choice in product((False, True), repeat=len(names))
    ]
    worth = np.nan_to_num(model.shares(variants)[POST], nan=1 / len(model.classes))
    values = shapley_values(worth.reshape(*[2] * len(names), -1))
    return [_part(name, name, model.classes, own) for name, own in zip(names, values, strict=True)]


def _part(stream: str, name: str, classes: Sequence[str], effects: np.ndarray) -> Part:
    label = STREAMS[stream].labels.get(name, name.capitalize())
    return Part(name, label, _by_class(classes, effects), stream)


def _by_class(classes: Sequence[str], numbers: np.ndarray) -> dict[str, float]:
    return dict(zip(classes, numbers.round(6).tolist(), strict=True))


def stand_in(network: Network) -> str:
    """What the scalers' means are. One that was never fitted is zero."""
    fitted = [scaler for scaler in network.scalers.values() if scaler.cue_moments[0].any()]
    tuned = any(own.token_moments[1].eq(1).all() for own in fitted)
    return "its training average" + " (zero for a tuned encoder)" * tuned if fitted else "zero"


def _every_choice(function: Callable[..., Tensor], *variants: Tensor) -> Tensor:
    """Under vmap a layer runs once per variant of its own inputs, not once per choice of all."""
    mapped, places = function, range(len(variants))
    for place in reversed(places):
        mapped = torch.vmap(mapped, tuple(0 if other == place else None for other in places))
    if any(len(own) > 1 for own in variants):
        # vmap refuses a model that branches on its inputs, and some fused kernels.
        with suppress(RuntimeError), sdpa_kernel(SDPBackend.MATH), cudnn.flags(enabled=False):
            return mapped(*variants)
    return torch.stack([function(*choice) for choice in product(*variants)])


def _cue_variants(name: str, own: Modality, scaler: Scaler, players: Sequence[str]) -> Tensor:
    """(2 ** players, cues), with each group left out or kept."""
    owners = [group for group, names in STREAMS[name].groups.items() for _ in names]
    choices = product((False, True), repeat=len(players))
    kept = [dict(zip(players, choice, strict=True)) for choice in choices]
    keep = own.mask.new_tensor([[one.get(group, True) for group in owners] for one in kept])
    return torch.where(keep | own.cues.isnan(), own.cues, scaler.cue_moments[0])


def _token_variants(own: Modality, scaler: Scaler, plays: bool) -> list[Tensor]:
    tokens = own.tokens.float()
    return [scaler.token_moments[0].expand_as(tokens), tokens] if plays else [tokens]
