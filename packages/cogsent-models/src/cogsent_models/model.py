"""A trained model: load it, predict, evaluate, save."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from os import PathLike
from typing import Any, Literal

import numpy as np
import pandas as pd
import torch
from accelerate.utils import send_to_device
from affect_cues import InputError
from tqdm import tqdm

from cogsent_models import folder
from cogsent_models.batches import Batch, Side, collate
from cogsent_models.encoders.image import ImageEncoder
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.features import FOREIGN, Featurizer, chunks
from cogsent_models.hardware import best_device, is_main_process
from cogsent_models.metrics import Metrics, measure
from cogsent_models.networks.network import Network
from cogsent_models.posts import LabelledPosts, aligned


def load(
    source: str | PathLike[str] | None = None,
    *,
    text_encoder: str | PathLike[str] | None = None,
    image_encoder: str | PathLike[str] | None = None,
) -> "Model":
    """Load the shipped model, or the one in a folder or on the Hugging Face hub.

    `text_encoder` and `image_encoder` name folders that hold the model's pretrained encoders,
    which otherwise come from the hub.
    """
    return Model(folder.read(source, text_encoder, image_encoder))


class Model:
    """What `load` and `train` give."""

    def __init__(self, saved: folder.SavedModel, featurizer: Featurizer | None = None) -> None:
        self.saved, self.config = saved, saved.config
        self.classes = list(self.config.classes)
        self.device = best_device()
        self.network = Network(self.config.network, len(self.classes)).to(self.device).eval()
        try:
            self.network.load_state_dict(saved.weights["network"])
        except RuntimeError as error:
            raise InputError(f"The model's weights do not fit its {folder.CONFIG}.") from error
        if featurizer is None:
            text, image = TextEncoder(self.config.text), ImageEncoder(self.config.image)
            text.freeze(saved.weights["text"], self.device)
            image.freeze(saved.weights["image"], self.device)
            featurizer = Featurizer(text, image, self.config.sources)
        self.featurizer = featurizer

    def __repr__(self) -> str:
        encoders = f"{self.config.text.checkpoint.name} and {self.config.image.checkpoint.name}"
        return f"<CogSent model of {', '.join(self.classes)}, on {encoders}>"

    def predict(
        self,
        texts: Iterable[Any] | None = None,
        images: Iterable[Any] | None = None,
        *,
        progress: "bool | tqdm[Any]" = False,
    ) -> pd.DataFrame:
        """A row per post, scored from what it has.

        Args:
            texts: The texts, with None or "" where there is none. A Series keeps its index.
            images: Paths, bytes, Pillow images or RGB arrays, with None where there is none.
            progress: Show a progress bar, or advance this one.

        Returns:
            `prediction`, `confidence`, `p_<class>`, `status` ("ok", or what was wrong),
            `text_sentiment`, `image_sentiment` and `conflict`. A post with neither a text nor a
            readable picture has no prediction.
        """
        own_texts, own_images = aligned(texts=texts, images=images)
        asked = [texts is not None, images is not None]
        if "text" not in self.config.reads:
            own_texts, asked = [None] * len(own_texts), [False, True]
        if "image" not in self.config.reads:
            own_images, asked = [None] * len(own_images), [True, False]
        posts = zip(
            self.featurizer.texts(own_texts), self.featurizer.pictures(own_images), strict=True
        )
        parts, statuses = [np.zeros((0, 3, len(self.classes)))], []
        with tqdm(
            desc="Predicting", total=len(own_texts), unit="post", disable=progress is not True
        ) as own_bar:
            for chunk in chunks(posts, 32):
                parts.append(self._probabilities(chunk))
                statuses += [self._status(compress(post, asked)) for post in chunk]
                (own_bar if isinstance(progress, bool) else progress).update(len(chunk))
        index = next((c.index for c in (texts, images) if isinstance(c, pd.Series)), None)
        return self._table(np.concatenate(parts), statuses, index)

    def evaluate(self, posts: LabelledPosts, *, progress: bool = False) -> Metrics:
        """Score the model. Posts with no label, or nothing to read, are left out with a warning."""
        truth = posts.class_numbers(self.classes)[:, 0]
        results = self.predict(posts.texts, posts.images, progress=progress)
        if progress:
            posts.warn_of(results["status"].tolist())
        scored = (truth >= 0) & results["prediction"].notna().to_numpy()
        if not scored.any():
            raise InputError("No post has both a label and a text or a picture.")
        posts.warn_left_out(scored)
        probabilities = results[[f"p_{name}" for name in self.classes]].to_numpy()
        return measure(truth[scored], probabilities[scored], self.classes)

    def part(self, name: Literal["network", "probes"]) -> "Model":
        """This model with one part of its blend alone: the paper's network, or the probes.

        For a post with both sides, the probes are one logistic regression on the pooled features.
        """
        weights = dict(self.saved.weights["network"])
        weights["blend.weight"] = torch.eye(3)[["network", "probes"].index(name)].repeat(3, 1)
        weights["blend.bias"] = torch.zeros_like(weights["blend.bias"])
        saved = replace(self.saved, weights=self.saved.weights | {"network": weights})
        return Model(saved, self.featurizer)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a new folder. An existing one is never replaced."""
        if is_main_process():
            folder.write(self.saved, path)

    @torch.inference_mode()
    def _probabilities(self, posts: list[tuple[Side, Side]]) -> np.ndarray:
        """(posts, 3, classes) for the post, its text and its picture. NaN for what is missing."""
        batch = Batch(*(collate(sides) for sides in zip(*posts, strict=True)))
        probabilities = self.network(send_to_device(batch, self.device)).cpu().double()
        probabilities[~batch.judged] = torch.nan
        return probabilities.numpy()

    def _status(self, sides: Iterable[Side]) -> str:
        quiet = {"ok"} if self.config.english else {"ok", FOREIGN}
        notes = [note for side in sides for note in side.status.split("; ") if note not in quiet]
        return "; ".join(notes) or "ok"

    def _table(
        self, probabilities: np.ndarray, statuses: list[str], index: pd.Index | None
    ) -> pd.DataFrame:
        names = np.array(self.classes, dtype=object)[probabilities.argmax(2)]
        names[np.isnan(probabilities[..., 0])] = None
        post, text, image = (pd.array(column, dtype="string") for column in names.T)
        conflict = (text != image) & (text != "neutral") & (image != "neutral")
        shares = probabilities[:, 0].round(6)
        columns = {
            "prediction": post,
            "confidence": shares.max(1),
            **{f"p_{name}": shares[:, n] for n, name in enumerate(self.classes)},
            "status": pd.array(statuses, dtype="string"),
            "text_sentiment": text,
            "image_sentiment": image,
            "conflict": conflict.to_numpy(bool, na_value=False),
        }
        return pd.DataFrame(columns, index)
