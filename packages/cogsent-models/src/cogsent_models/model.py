"""A trained model: load it, predict, evaluate, save."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
import torch
from accelerate.utils import send_to_device
from affect_cues import FEW_KNOWN_WORDS, InputError
from tqdm import tqdm

from cogsent_models import folder
from cogsent_models.batches import Batch, Side, collate
from cogsent_models.conflict import conflicts
from cogsent_models.encoders.image import ImageEncoder
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.features import Featurizer, chunks
from cogsent_models.hardware import best_device, is_main_process
from cogsent_models.metrics import Metrics, measure
from cogsent_models.networks.network import Network
from cogsent_models.posts import LabelledPosts, aligned, check_posts

if TYPE_CHECKING:
    from cogsent_models.explanation.explanation import Explanation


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
        self.network = Network(self.config.network, self.config.classes).to(self.device).eval()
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
        encoders = (getattr(self.config, side).checkpoint.name for side in self.config.reads)
        name = self.config.network.model
        return f"<{name} model of {', '.join(self.classes)}, on {' and '.join(encoders)}>"

    @property
    def parameter_count(self) -> int:
        """How many parameters training set, with those of any encoder that it tuned."""
        weights = list[torch.Tensor](self.network.parameters())
        if self.config.training.recipe.tune_encoders:
            weights += [*self.saved.weights["text"].values(), *self.saved.weights["image"].values()]
        return sum(weight.numel() for weight in weights)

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
            readable picture has no prediction. The last three are blank if the model has no
            classifier for each side.
        """
        size, posts = self._posts(texts, images)
        asked = [texts is not None, images is not None]
        parts, statuses = [np.zeros((0, 3, len(self.classes)))], []
        with tqdm(desc="Predicting", total=size, unit="post", disable=progress is not True) as bar:
            for chunk in chunks(posts, 32):
                parts.append(self._probabilities(chunk))
                statuses += [self._status(post, asked) for post in chunk]
                (progress if isinstance(progress, tqdm) else bar).update(len(chunk))
        index = next((c.index for c in (texts, images) if isinstance(c, pd.Series)), None)
        return self._table(np.concatenate(parts), statuses, index)

    def score_one(self, text: Any, image: Any) -> tuple[tuple[Side, Side], dict[str, Any]]:
        """One post's features, and its row of `predict` with None for what is blank."""
        asked = [text is not None or image is None, image is not None or text is None]
        [sides] = self._posts([text], [image])[1]
        table = self._table(self._probabilities([sides]), [self._status(sides, asked)], None)
        [row] = table.to_dict("records")
        return sides, {name: None if pd.isna(value) else value for name, value in row.items()}

    def explain(self, text: str | None = None, image: Any = None) -> "Explanation":
        """Why one post gets its answer. `image` is a path, bytes, a Pillow image or an array."""
        from cogsent_models.explanation.explain import explain

        return explain(self, text, image)

    def trace(
        self, texts: Iterable[Any] | None = None, images: Iterable[Any] | None = None
    ) -> Iterator[dict[str, np.ndarray]]:
        """For each post, its `text_cues` and `image_cues` and the inner values of the network.

        Those of "cogsent", less any of a part that its settings leave out, are:
            text_attention, image_attention: (heads, cue groups, tokens), of IGCR.
            text_gate, image_gate, text_vector, image_vector: (dim,), IGCR's gate and output.
            dc2f_attention: (heads, 2, 2). Rows are queries, and text comes first.
            dc2f_states: (heads,), each a `cogsent_layers.HeadState`.
            dc2f_thresholds: (2,), for text and for picture.
            fused: The fused vector.
        """
        for text, image in self._posts(texts, images)[1]:
            batch = send_to_device(Batch(collate([text]), collate([image])), self.device)
            with torch.inference_mode():
                inner = self.network.head.trace(self.network.scale(batch))
            values = {name: value[0].cpu().numpy() for name, value in inner.items()}
            yield {"text_cues": text.cues, "image_cues": image.cues, **values}

    def evaluate(self, posts: LabelledPosts, *, progress: bool = False) -> Metrics:
        """Score the model. Posts with no label, or nothing to read, are left out with a warning."""
        check_posts(posts=posts)
        truth = posts.class_numbers(self.classes)[:, 0]
        results = self.predict(posts.texts, posts.images, progress=progress)
        posts.warn_of(results["status"].tolist())
        scored = (truth >= 0) & results["prediction"].notna().to_numpy()
        if not scored.any():
            raise InputError("No post has both a label and a side that the model reads.")
        posts.warn_left_out(scored)
        probabilities = results[[f"p_{name}" for name in self.classes]].to_numpy()
        return measure(truth[scored], probabilities[scored], self.classes)

    def part(self, name: Literal["network", "probes"]) -> "Model":
        """This model with one part of its blend alone: the paper's network, or the probes.

        For a post with both sides, the probes are one logistic regression on the pooled features.
        """
        if self.network.probes is None:
            raise InputError("This model has no probes, and so no parts: it answers alone.")
        weights = dict(self.saved.weights["network"])
        weights["blend.weight"] = torch.eye(3)[["network", "probes"].index(name)].repeat(3, 1)
        weights["blend.bias"] = torch.zeros_like(weights["blend.bias"])
        saved = replace(self.saved, weights=self.saved.weights | {"network": weights})
        return Model(saved, self.featurizer)

    def save(self, path: str | PathLike[str], *, encoders: bool = False) -> None:
        """Write the model to a new folder. An existing one is never replaced.

        With `encoders`, the pretrained encoders are copied into it, so that it needs no network.
        """
        if is_main_process():
            folder.write(self.saved, path, encoders=encoders)

    def _posts(
        self, texts: Iterable[Any] | None, images: Iterable[Any] | None
    ) -> tuple[int, Iterator[tuple[Side, Side]]]:
        """How many posts there are, and each one's sides. One that is not read is missing."""
        own_texts, own_images = aligned(texts=texts, images=images)
        size, reads = len(own_texts), self.config.reads
        return size, zip(
            self.featurizer.texts(own_texts if "text" in reads else [None] * size),
            self.featurizer.pictures(own_images if "image" in reads else [None] * size),
            strict=True,
        )

    @torch.inference_mode()
    def _probabilities(self, posts: list[tuple[Side, Side]]) -> np.ndarray:
        """(posts, 3, classes) for the post, its text and its picture. NaN for what is missing."""
        batch = Batch(*(collate(sides) for sides in zip(*posts, strict=True)))
        probabilities = self.network(send_to_device(batch, self.device)).cpu().double()
        probabilities[~batch.judged] = torch.nan
        return probabilities.numpy()

    def _status(self, post: tuple[Side, Side], asked: list[bool]) -> str:
        notes = []
        for name, side, is_asked in zip(("text", "image"), post, asked, strict=True):
            if is_asked:
                read = name in self.config.reads
                notes += side.status.split("; ") if read else [f"this model reads no {name}s"]
        quiet = {"ok"} if self.config.english else {"ok", FEW_KNOWN_WORDS}
        return "; ".join(note for note in notes if note not in quiet) or "ok"

    def _table(
        self, probabilities: np.ndarray, statuses: list[str], index: pd.Index | None
    ) -> pd.DataFrame:
        numbers = np.where(np.isnan(probabilities[..., 0]), -1, probabilities.argmax(2)).T
        names = np.array([*self.classes, None], dtype=object)[numbers]
        post, text, image = (pd.array(column, dtype="string") for column in names)
        shares = probabilities[:, 0].round(6)
        conflict = conflicts(numbers[1], numbers[2], self.classes)
        if not self.network.head.judges_sides:
            conflict[:] = pd.NA
        columns = {
            "prediction": post,
            "confidence": shares.max(1),
            **{f"p_{name}": shares[:, n] for n, name in enumerate(self.classes)},
            "status": pd.array(statuses, dtype="string"),
            "text_sentiment": text,
            "image_sentiment": image,
            "conflict": conflict,
        }
        return pd.DataFrame(columns, index)
