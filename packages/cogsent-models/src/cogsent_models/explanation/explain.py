"""Put together the explanation of one post."""

import re
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import torch
from affect_cues import (
    InputError,
    find_faces,
    fired_words,
    label_key,
    picture_name,
    pictures_in,
    read_picture,
    text_of,
)
from cogsent_layers import HeadState

from cogsent_models.explanation.course import course_of, speaker_of
from cogsent_models.explanation.findings import Findings, Fusion, Part
from cogsent_models.explanation.parts import manner_parts, share_out, stand_in
from cogsent_models.explanation.regions import blanked, weigh_regions
from cogsent_models.explanation.trials import Trials
from cogsent_models.explanation.unusual import unusual_cues
from cogsent_models.explanation.words import weigh_words
from cogsent_models.model.in_torch import TorchPredictor
from cogsent_models.networks.batches import Batch, Modality
from cogsent_models.networks.network import Network
from cogsent_models.posts import cells_of
from cogsent_models.results.feelings import COLUMNS
from cogsent_models.results.table import row_of
from cogsent_models.results.tasks import Tags
from cogsent_models.streams.clip import VIDEO
from cogsent_models.streams.picture_words import IMAGE_TEXT, with_words
from cogsent_models.streams.several_pictures import COUNTED
from cogsent_models.streams.stream import POST, STREAMS
from cogsent_models.streams.text import both_ends
from cogsent_models.streams.transcript import TRANSCRIPT, frames_of

_SURROGATE = re.compile("[\ud800-\udfff]")
"""Half an emoji, which no file can hold. The model reads it as a space too."""
OF_CLASSES = ("confidence", "text_sentiment", "image_sentiment", "conflict")


def explain(model: TorchPredictor, given: dict[str, Any], tag: str | None) -> Findings:
    """For a post's cell in each column, or None."""
    if isinstance(given["text"], list | tuple | pd.Series) and not text_of(given["text"])[0]:
        raise InputError("explain takes one post, and so one text, not a list of them.")
    asked = [column for column, cell in given.items() if cell is not None] or given
    cells = cells_of({f"{name}s": [given[name]] for name in asked})
    [post] = model.read(cells)
    answer = row_of(model.results([post], cells))
    if answer["prediction"] is None:
        raise InputError(f"There is nothing to explain: {answer['status']}.")

    network, batch, sources = model.network, model.batch([post]), model.config.sources
    present = [name for name in batch if post[name].present]
    read = [g for name in present for g in STREAMS[name].groups if g in network.head.cue_groups]
    encoded = [name for name in present if name in network.head.encodes(network.head.settings)]
    baseline, parts = dict(zip(model.classes, model.unknown, strict=True)), list[Part]()
    if present:
        baseline, parts = share_out(network, batch, model.classes, read, encoded)
    parts += manner_parts(model, post)

    outputs = np.array([answer[name] for name in model.task.output_columns(model.classes)])
    about = _about(model, outputs, tag)
    trials = Trials(model, post, number := model.classes.index(about), outputs[number].item())
    slopes = _slopes(network, batch, trials.number)
    words = with_words(with_words(given["text"], answer.get(TRANSCRIPT)), answer.get(IMAGE_TEXT))
    typed = text_of(words)[0] if "text" in present else ""
    frames = frames_of(given.get(VIDEO)) if "image" in present else {}
    names = [*map(picture_name, own_pictures := pictures_in(given["image"])), *frames]
    pictures = [*own_pictures, *frames.values()] or [None]
    speaker, portrait = speaker_of(post, given.get(VIDEO))
    counted = int(post["image"].facts.get(COUNTED, 0)) if "image" in present else 0
    typed, picture = _SURROGATE.sub(" ", both_ends(typed)), read_picture(pictures[counted])
    several = len(pictures) > 1 and "image" in present
    pixels = picture.pixels if "image" in present else None
    faces = find_faces(picture, sources=sources) if "face" in read else []
    regions, regions_effect = [], None
    if pixels is not None:
        stream, share = (
            model.featurizer.streams["image"],
            _share_of_faces(parts, about),
        )
        regions = weigh_regions(stream, pixels, slopes.image.tokens, faces, share)
        if chosen := [region.box for region in regions if region.chosen]:
            [left] = trials.replaced("image", [blanked(pixels, chosen)]).tolist()
            regions_effect = round(trials.probability - left, 6)
    fired = fired_words(typed, sources=sources) if "lex" in read else []
    with torch.no_grad():
        [reasons] = network.head.reasons(network.scale(batch))
    answer = {name: cell for name, cell in answer.items() if not (reasons and name in COLUMNS)}
    answer = dict.fromkeys(OF_CLASSES) | answer
    return Findings(
        task=model.task,
        tag=about if isinstance(model.task, Tags) else None,
        **(reasons._asdict() if reasons else {}),
        probabilities={
            name: answer.pop(f"p_{name}") for name in model.classes if f"p_{name}" in answer
        },
        **{own.name: answer.pop(own.name) for own in fields(Findings) if own.name in answer},
        extras=answer,
        baseline=baseline,
        stand_in=stand_in(network),
        parts=parts,
        text=typed,
        words=weigh_words(trials, typed, slopes.text) if typed else [],
        regions=regions,
        regions_effect=regions_effect,
        faces=faces,
        cues=unusual_cues(network, batch, read, fired) if network.head.standardised else [],
        fusion=_fusion(network, batch) if [*batch] == present == ["text", "image"] else None,
        picture=pixels,
        pictures=names if several else [],
        counted=counted if several else None,
        course=course_of(model, post),
        speaker=speaker,
        portrait=portrait,
    )


def _about(model: TorchPredictor, outputs: np.ndarray, tag: str | None) -> str:
    """The tag that is asked for, or else the likeliest of the answer's."""
    if tag is None:
        return model.classes[np.argmax(outputs + model.task.answers(outputs[None])[0])]
    if not isinstance(model.task, Tags):
        raise InputError("Only a model of tags takes a tag to explain.")
    if label_key(tag) not in model.classes:
        raise InputError(f"The model has no tag {tag[:60]!r}. It has {', '.join(model.classes)}.")
    return label_key(tag)


# cuDNN takes an LSTM's gradient only in training.
@torch.backends.cudnn.flags(enabled=False)
@torch.inference_mode(False)
@torch.enable_grad()
def _slopes(network: Network, post: Batch, number: int) -> Batch:
    """The gradient of a class's probability in each cue and token. Zero for what is not read."""
    inputs = [t.float().clone().requires_grad_() for own in post.values() for t in own[:2]]

    def as_batch(tensors: Any) -> Batch:
        pairs = zip(post, tensors[::2], tensors[1::2], strict=True)
        return Batch({name: Modality(c, t, post[name].mask.clone()) for name, c, t in pairs})

    probability = network(as_batch(inputs))[POST][0, number]
    if not probability.requires_grad:
        return as_batch([torch.zeros_like(tensor) for tensor in inputs])
    return as_batch(torch.autograd.grad(probability, inputs, materialize_grads=True))


def _share_of_faces(parts: list[Part], name: str) -> float:
    effects = {part.name: part.effects[name] for part in parts if part.stream == "image"}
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
