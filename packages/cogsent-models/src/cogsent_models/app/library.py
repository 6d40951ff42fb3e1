"""What Python programs call: `load`, `train`, and the model that both give."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import torch
from affect_cues import InputError, Sources

from cogsent_models.model import folder
from cogsent_models.model.folder import Place
from cogsent_models.model.predictor import Predictor
from cogsent_models.posts import LabelledPosts, check_posts
from cogsent_models.recipes import Recipe

if TYPE_CHECKING:
    from cogsent_models.app.views.explanation import Explanation

# Explaining and training are imported late, so that a first prediction does not wait for them.


class Model(Predictor):
    """What `load` and `train` give."""

    def explain(
        self, text: str | None = None, image: Any = None, video: Any = None, **others: Any
    ) -> "Explanation":
        """Why one post gets its answer.

        `image` is a path, bytes, a Pillow image or an array, or a list of the post's pictures.
        `video` is the path or the bytes of a video or a sound file.
        """
        from cogsent_models.app.views.explanation import Explanation
        from cogsent_models.explanation.explain import explain

        clip = {} if video is None else {"video": video}
        return Explanation(**vars(explain(self, {"text": text, "image": image, **clip, **others})))


def load(source: Place = None, *, text_encoder: Place = None, image_encoder: Place = None) -> Model:
    """Load the shipped model, or the one in a folder or on the Hugging Face hub.

    `text_encoder` and `image_encoder` name folders that hold the model's pretrained encoders,
    which otherwise come from the hub.
    """
    return Model(folder.read(source, {"text": text_encoder, "image": image_encoder}))


def train(
    posts: LabelledPosts,
    valid: LabelledPosts | None = None,
    *,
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
) -> Model:
    """Train a model. After an interruption, the same call goes on from its last epoch.

    Args:
        valid: The posts that pick the epoch and calibrate. The default is a part of `posts`.
        model: One of `model_names()`. The default is "cogsent", or with `start` that model.
        settings: That model's own settings, in place of the recipe's and its defaults.
        recipe: "default", "paper" or a `Recipe`. With `start`, the default is that model's.
        epochs: The most epochs, in place of the recipe's number.
        start: A saved model to start from, or "shipped". Its classes may be other ones.
        text_encoder: The hub id or folder of a transformers model, in place of the recipe's.
        image_encoder: The same for pictures, where timm models work too.
        face_encoder: A picture encoder for the frames of a speaker's face.
        sources: Where the cues come from. The choice is saved with the model.
    """
    from cogsent_models.training.start import fresh_start, saved_start
    from cogsent_models.training.train import train_from

    valid = LabelledPosts(labels=[]) if valid is None else valid
    check_posts(posts=posts, valid=valid)
    encoders = {"text": text_encoder, "image": image_encoder, "face": face_encoder}
    settings = settings or {}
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
        return Model(*train_from(begin, encoders, posts, valid, seed, progress))
