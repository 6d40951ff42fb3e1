import numpy as np
import pandas as pd
import pytest
from affect_cues import (
    IMAGE_GROUPS,
    TEXT_GROUPS,
    CueTransformer,
    InputError,
    Sources,
    image_cues,
    post_cues,
    text_cues,
)
from PIL import Image
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.fixture
def posts():
    images = [Image.new("RGB", (32, 32), colour) for colour in ["red", "blue"] * 2]
    texts = ["I love it!", "I hate it", "So good!", "So bad"]
    return pd.DataFrame({"text": texts, "image": images}, index=[7, 7, 3, 1])


def test_it_gives_the_functions_values_under_their_names(posts):
    cues = CueTransformer().set_output(transform="pandas").fit_transform(posts)
    texts = text_cues(posts["text"]).drop(columns=["n_words", "known_share", "status"])
    images = image_cues(posts["image"]).drop(columns=["n_faces", "status"])
    pd.testing.assert_frame_equal(cues, pd.concat([texts, images], axis="columns").fillna(0))


def test_it_is_cloned_and_scored_in_a_pipeline(posts):
    cues = CueTransformer(["chr", "sty"])
    assert clone(cues).get_params() == cues.get_params()
    model = make_pipeline(cues, StandardScaler(), LogisticRegression())
    assert cross_val_score(model, posts, [1, 0, 1, 0], cv=2).tolist() == [1, 1]
    names = model.fit(posts, [1, 0, 1, 0])[:-1].get_feature_names_out()
    assert tuple(names) == TEXT_GROUPS["sty"] + IMAGE_GROUPS["chr"]


def test_one_column_at_a_time(posts):
    columns = make_column_transformer((CueTransformer(), "text"), (CueTransformer(), "image"))
    np.testing.assert_array_equal(
        columns.fit_transform(posts), CueTransformer().fit_transform(posts)
    )
    assert len(columns.get_feature_names_out()) == 65
    assert CueTransformer().fit_transform(["a text"]).shape == (1, 32)
    assert CueTransformer(["chr"]).fit_transform(list(posts["image"])).shape == (4, 16)


def test_unreadable_pictures_are_not_silent():
    with pytest.warns(UserWarning, match="'picture not found': 1"):
        CueTransformer(["chr"]).fit_transform(["gone.png", None])


def test_refusals(posts):
    with pytest.raises(NotFittedError):
        CueTransformer().transform(posts)
    with pytest.raises(InputError, match=r"no column 'body'.*\['text', 'image'\]"):
        CueTransformer(text_column="body").fit(posts)
    with pytest.raises(InputError, match="texts in 'caption'"):
        CueTransformer().fit(posts.rename(columns={"text": "caption"}))
    with pytest.raises(InputError, match="needs pictures"):
        CueTransformer().fit(posts).transform(posts[["text"]])
    with pytest.raises(InputError, match="must be a DataFrame"):
        CueTransformer().fit(posts.to_numpy())
    with pytest.raises(InputError, match="2 texts and 1 pictures"):
        post_cues(["a", "b"], [None], groups=["sty", "chr"])


def test_it_refuses_cues_other_than_those_it_was_fitted_on(tmp_path):
    lexicon = tmp_path / "mine.txt"
    lexicon.write_text("table\tjoy\t1\n")
    cues = CueTransformer(["lex"], sources=Sources(emolex=str(lexicon))).fit(["a table"])
    lexicon.write_text("table\tfear\t1\n")
    with pytest.raises(InputError, match="Fit it again"):
        cues.transform(["a table"])
