"""What Python programs call: `load` and `train`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from affect_cues import InputError, Sources

from cogsent_models.app.installed import check_torch
from cogsent_models.model import places
from cogsent_models.model.exported import ExportedModel
from cogsent_models.model.places import Place
from cogsent_models.posts import LabelledPosts
from cogsent_models.recipes import Recipe

if TYPE_CHECKING:
    from cogsent_models.app.model import Model

# All that needs torch is imported late, as an exported model runs without it.

AnyModel: TypeAlias = "Model | ExportedModel"


def load(
    source: Place = None,
    *,
    text_encoder: Place = None,
    image_encoder: Place = None,
    head: str | None = None,
    rules: Place = None,
) -> AnyModel:
    """Load the shipped sentiment model, "emotions", or one in a folder or on the Hugging Face hub.

    A folder that `export` wrote gives an `ExportedModel`, and anything else a `Model`.

    Args:
        text_encoder: A folder that holds the model's text encoder, in place of the hub's copy.
        image_encoder: The same for pictures.
        head: Of a model that was trained on several tables, the one whose classes to give.
        rules: A file with rules of your own, for a model that reasons.
    """
    if places.EXPORT in (described := places.description(place := places.locate(source), source)):
        if text_encoder or image_encoder or head or rules:
            raise InputError("An exported model takes no other encoder, head or rules.")
        return ExportedModel(place, described)
    check_torch()
    from cogsent_models.app.model import Model
    from cogsent_models.model import folder
    from cogsent_models.model.choices import with_head, with_rules

    saved = folder.read(place, {"text": text_encoder, "image": image_encoder})
    config = with_head(saved.config, head) if head else saved.config
    return Model(replace(saved, config=with_rules(config, rules) if rules else config))


def train(
    posts: LabelledPosts | Mapping[str, LabelledPosts],
    valid: LabelledPosts | Mapping[str, LabelledPosts] | None = None,
    *,
    task: str | None = None,
    model: str | None = None,
    settings: Mapping[str, Any] | None = None,
    recipe: str | Recipe | None = None,
    seed: int = 42,
    epochs: int | None = None,
    start: Place = None,
    text_encoder: Place = None,
    image_encoder: Place = None,
    face_encoder: Place = None,
    sources: Sources | None = None,
    progress: bool = True,
) -> "Model":
    """Train a model. After an interruption, the same call goes on from a recent epoch.

    Args:
        posts: For "cerebral" also several tables by name, each of which gets a head.
        valid: The posts that pick the epoch and calibrate. The default is a part of `posts`.
        task: "classes", "tags" for several labels a post, or "score" for numbers. The default is
            classes, and refuses labels that look like one of the others.
        model: One of `model_names()`. The default is "cogsent", or with `start` that model.
        settings: That model's own settings, in place of the recipe's and its defaults.
        recipe: "default", "paper" or a `Recipe`. With `start`, the default is that model's.
        epochs: The most epochs, in place of the recipe's number.
        start: A saved model to start from, or "shipped". Its classes may be other ones. The
            default is "shipped" if the classes are sentiments and you choose no model, settings,
            recipe, encoder or sources.
        text_encoder: The hub id or folder of a transformers model, in place of the recipe's.
        image_encoder: The same for pictures, where timm models work too.
        face_encoder: A picture encoder for the frames of a speaker's face.
        sources: Where the cues come from. The choice is saved with the model.
    """
    check_torch()
    import torch

    from cogsent_models.app.model import Model
    from cogsent_models.training.start import fresh_start, saved_start
    from cogsent_models.training.tables import Tables
    from cogsent_models.training.train import train_from

    tables = Tables(posts, valid, task)
    encoders = {"text": text_encoder, "image": image_encoder, "face": face_encoder}
    settings = settings or {}
    if not any([start, model, settings, recipe, sources, *encoders.values()]):
        start = "shipped" if tables.are_sentiments() else None
    if start is None:
        begin = fresh_start(model or "cogsent", settings, recipe or "default", sources or Sources())
    else:
        begin = saved_start(start, encoders, model, settings, recipe, sources)
    if epochs is not None:
        if epochs < 1:
            raise InputError(f"epochs must be 1 or more, not {epochs}.")
        schedule = replace(begin.recipe.schedule, epochs=epochs, min_steps=0)
        begin = replace(begin, recipe=replace(begin.recipe, schedule=schedule))
    with torch.random.fork_rng(devices=[]):  # the caller's random numbers go on as they would
        return Model(*train_from(begin, encoders, tables, seed, progress))
