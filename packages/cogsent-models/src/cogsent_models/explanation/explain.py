"""Put together the explanation of one post."""

import re
from typing import TYPE_CHECKING, Any

import pandas as pd
import torch
from accelerate.utils import send_to_device
from affect_cues import (
    IMAGE_GROUPS,
    TEXT_GROUPS,
    InputError,
    find_faces,
    fired_words,
    read_picture,
    text_of,
)
from cogsent_layers import HeadState

from cogsent_models.batches import Batch, Modality, collate
from cogsent_models.explanation.explanation import Explanation, Fusion, Part
from cogsent_models.explanation.parts import share_out, stand_in
from cogsent_models.explanation.regions import blanked, weigh_regions
from cogsent_models.explanation.trials import Trials
from cogsent_models.explanation.unusual import unusual_cues
from cogsent_models.explanation.words import MOST_CHARACTERS, weigh_words
from cogsent_models.networks.network import Network

if TYPE_CHECKING:
    from cogsent_models.model import Model

_SURROGATE = re.compile("[\ud800-\udfff]")
"""Half an emoji, which no file can hold. The model reads it as a space too."""


def explain(model: "Model", text: str | None = None, image: Any = None) -> Explanation:
    if isinstance(text, list | tuple | pd.Series) or isinstance(image, list | tuple | pd.Series):
        raise InputError("explain takes one post: one text and one picture, not lists of them.")
    picture = read_picture(image)
    sides, answer = model.score_one(text, None if image is None else picture)
    if answer["prediction"] is None:
        raise InputError(f"There is nothing to explain: {answer['status']}.")

    network = model.network
    post = send_to_device(Batch(*(collate([side]) for side in sides)), model.device)
    has_text, has_image = post.present[0].tolist()
    groups = [*TEXT_GROUPS] * has_text + [*IMAGE_GROUPS] * has_image
    read = [group for group in groups if group in network.cue_groups]
    read += ["text"] * has_text + ["image"] * has_image

    baseline, parts = share_out(network, post, model.classes, read)

    trials = Trials(model, post, model.classes.index(answer["prediction"]), answer["confidence"])
    slopes = _slopes(network, post, trials.number)
    typed = _SURROGATE.sub(" ", text_of(text)[0]) if has_text else ""
    pixels = picture.pixels if has_image else None
    sources = model.config.sources
    faces = find_faces(picture, sources=sources) if "face" in read else []
    regions, regions_effect = [], None
    if pixels is not None:
        share = _share_of_faces(parts, answer["prediction"])
        regions = weigh_regions(model.featurizer.image, pixels, slopes.image.tokens, faces, share)
        if chosen := [region.box for region in regions if region.chosen]:
            regions_effect = trials.with_picture(blanked(pixels, chosen))
    fired = fired_words(typed[:MOST_CHARACTERS], sources=sources) if "lex" in read else []
    return Explanation(
        prediction=answer["prediction"],
        confidence=answer["confidence"],
        probabilities={name: answer[f"p_{name}"] for name in model.classes},
        status=answer["status"],
        text_sentiment=answer["text_sentiment"],
        image_sentiment=answer["image_sentiment"],
        conflict=answer["conflict"],
        baseline=baseline,
        stand_in=stand_in(network),
        parts=parts,
        text=typed,
        words=weigh_words(trials, typed, slopes.text) if has_text else [],
        regions=regions,
        regions_effect=regions_effect,
        faces=faces,
        cues=unusual_cues(network, post, read, fired) if network.head.standardised else [],
        fusion=_fusion(network, post) if has_text and has_image else None,
        picture=pixels,
    )


# cuDNN takes an LSTM's gradient only in training.
@torch.backends.cudnn.flags(enabled=False)
@torch.inference_mode(False)
@torch.enable_grad()
def _slopes(network: Network, post: Batch, number: int) -> Batch:
    """The gradient of a class's probability in each cue and token. Zero for what is not read."""
    inputs = [t.float().clone().requires_grad_() for side in post for t in (side.cues, side.tokens)]

    def as_batch(tensors: Any) -> Batch:
        pairs = zip(post, tensors[::2], tensors[1::2], strict=True)
        return Batch(*(Modality(cues, tokens, side.mask.clone()) for side, cues, tokens in pairs))

    probability = network(as_batch(inputs))[0, 0, number]
    if not probability.requires_grad:
        return as_batch([torch.zeros_like(tensor) for tensor in inputs])
    return as_batch(torch.autograd.grad(probability, inputs, materialize_grads=True))


def _share_of_faces(parts: list[Part], name: str) -> float:
    effects = {part.name: part.effects[name] for part in parts}
    face, image = effects.get("face", 0), effects.get("image", 0)
    return face and face / (abs(face) + abs(image))


@torch.no_grad()
def _fusion(network: Network, post: Batch) -> Fusion | None:
    states = network.head.trace(network.scale(post)).get("dc2f_states")
    if states is None:
        return None
    text, image, balanced = (int((states == state.value).sum()) for state in HeadState)
    if text == image:
        return Fusion(text, image, balanced, None)
    return Fusion(text, image, balanced, "text" if text > image else "image")
