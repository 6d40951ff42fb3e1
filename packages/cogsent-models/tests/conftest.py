from dataclasses import replace

import pytest
from cogsent_models import RECIPES, LabelledPosts, train


@pytest.fixture(scope="session")
def quick():
    """The default recipe, with fewer steps."""
    recipe = RECIPES["default"]
    schedule = replace(recipe.schedule, epochs=6, min_steps=0, learning_rate=3e-3)
    return replace(recipe, schedule=schedule, settings=recipe.settings | {"dim": 16})


@pytest.fixture(scope="session")
def posts(make_posts):
    columns = make_posts(90)
    return LabelledPosts(columns["text"], columns["image"], labels=columns["label"])


@pytest.fixture(scope="session")
def unseen(make_posts):
    columns = make_posts(30, seed=1)
    return LabelledPosts(columns["text"], columns["image"], labels=columns["label"])


@pytest.fixture(scope="session")
def model(posts, quick, encoders):
    return train(posts, recipe=quick, progress=False, **encoders)


@pytest.fixture(scope="session")
def saved(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    model.save(folder)
    return folder
