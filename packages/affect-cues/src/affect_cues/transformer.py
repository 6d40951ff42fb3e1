"""The cues as a scikit-learn transformer."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .errors import InputError
from .image.cues import IMAGE_GROUPS
from .posts import choose_groups, post_cues
from .sources import Sources
from .tables.cells import label_key
from .tables.suggestions import SAMPLE, Suggestions
from .text.cues import TEXT_GROUPS
from .versioning import cue_set

GROUPS = TEXT_GROUPS | IMAGE_GROUPS


class CueTransformer(TransformerMixin, BaseEstimator):
    """Turns posts into a matrix of cues. Nothing is learned from the data. Missing cues are 0.

    `X` is a DataFrame with a text column, an image column or both. It may also be one list or
    Series: of pictures if it is named like `image_column` or only picture groups are asked for,
    and of texts otherwise.

    Picture paths start at the working directory. A matrix has no `status`, so a warning counts the
    posts that had a problem. `set_output` is supported. For a grid search, compute the cues once
    beforehand.

    Args:
        groups: The groups to compute. The default is all that `X` has the inputs for.
        text_column: The column of texts.
        image_column: The column of pictures: paths, bytes, Pillow images or RGB arrays.
        sources: The models and lexicons to use.

    Attributes:
        groups_: The groups that `fit` settled on.
        cue_set_: The cue set at `fit`. `transform` refuses to give another.
    """

    def __init__(
        self,
        groups: Sequence[str] | None = None,
        *,
        text_column: str = "text",
        image_column: str = "image",
        sources: Sources = Sources(),
    ) -> None:
        self.groups = groups
        self.text_column = text_column
        self.image_column = image_column
        self.sources = sources

    def fit(self, X: Any, y: Any = None) -> Self:
        texts, images = self._inputs(X, self.groups)
        if texts is None and self.groups is None and isinstance(X, pd.DataFrame):
            _check_for_other_texts(X)
        kinds = ["texts"] * (texts is not None) + ["pictures"] * (images is not None)
        self.groups_ = choose_groups(self.groups, kinds)
        self.cue_set_ = cue_set(self.sources)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if (current := cue_set(self.sources)) != self.cue_set_:
            raise InputError(f"Fitted on the cues {self.cue_set_}, not {current}. Fit it again.")
        cues = post_cues(*self._inputs(X, self.groups_), groups=self.groups_, sources=self.sources)
        # A matrix has no room for the status, so what went wrong is said here.
        problems = cues["status"].str.split("; ").explode().value_counts()
        if counts := problems.drop(["ok", "no text", "no picture"], errors="ignore").to_dict():
            warnings.warn(
                f"Of {len(cues)} posts, some have a problem: {counts}. post_cues tells which.",
                stacklevel=2,
            )
        return cues[self.get_feature_names_out()].fillna(0).to_numpy(dtype=float)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([name for group in self.groups_ for name in GROUPS[group]], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags

    def _inputs(self, X: Any, groups: Sequence[str] | None) -> tuple[Any, Any]:
        """The texts and the pictures, with None for those that `X` does not have."""
        if hasattr(X, "columns"):
            names = self.text_column, self.image_column
            found = {label_key(name): name for name in X.columns}
            found |= {name: name for name in X.columns}
            absent = [name for name in names if name not in found]
            if len(absent) == 2 or set(absent) - {"text", "image"}:
                raise InputError(
                    f"X has no column {' or '.join(map(repr, absent))}. Its columns are "
                    f"{list(X.columns)}. Set text_column or image_column."
                )
            texts, images = (None if name in absent else X[found[name]] for name in names)
            return texts, images
        if isinstance(X, str | dict) or getattr(X, "ndim", 1) == 2:
            raise InputError("X must be a DataFrame, or one list of texts or of pictures.")
        only_pictures = groups is not None and all(g in IMAGE_GROUPS for g in np.ravel(groups))
        is_named_so = isinstance(X, pd.Series) and X.name == self.image_column
        return (None, X) if only_pictures or is_named_so else (X, None)


def _check_for_other_texts(table: pd.DataFrame) -> None:
    if (found := Suggestions(table[:SAMPLE])).has_texts:
        raise InputError(
            f"X seems to have texts in {found.text!r}. Set text_column to read them, or groups to "
            f"{list(IMAGE_GROUPS)} for the pictures alone."
        )
