"""Models that users saved must keep their answers. Each folder in `stored` is one, never edited.

They have tiny random encoders inside, and were trained on the posts of `make_posts`. A new format
gets a new folder beside the old ones.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from cogsent_models import load
from cogsent_models.app.cli import main
from cogsent_models.model.config import FORMAT

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_model_gives_the_answers_that_it_gave(version, monkeypatch):
    monkeypatch.setenv("COGSENT_PRECISION", "float32")
    posts = json.loads((STORED / f"format-{version}.json").read_bytes())
    stripes = np.indices((24, 32, 3))[1] % 8 * 4
    images = [post["colour"] and (stripes + post["colour"]).astype(np.uint8) for post in posts]
    results = load(STORED / f"format-{version}").predict([post["text"] for post in posts], images)
    expected = [post["probabilities"] for post in posts]
    np.testing.assert_allclose(results.filter(like="p_"), expected, atol=2e-3)


def test_a_downloaded_model_needs_nothing_else(saved, encoders, unseen, tmp_path):
    copies = {side: shutil.copytree(path, tmp_path / side) for side, path in encoders.items()}
    options = [f"--{side.replace('_', '-')}={path}" for side, path in copies.items()]
    arguments = ["download", f"--model={saved}", f"--output={tmp_path / 'whole'}", *options]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    for path in copies.values():
        shutil.rmtree(path)
    moved = load((tmp_path / "whole").rename(tmp_path / "moved"))
    moved.featurizer = moved.featurizer.without_cache()
    posts = unseen.texts, unseen.images
    assert moved.predict(*posts).equals(load(saved).predict(*posts))
