import os
from pathlib import Path

import pandas as pd
import pytest
from cogsent_models import cores


@pytest.mark.parametrize("size", [0, 1, 33, 130])
def test_results_keep_their_order(size):
    found = cores.spread(lambda part: [-own for own in part], range(size), light=False)
    assert list(found) == [-own for own in range(size)]


def test_a_fault_in_a_part_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(cores.spread(lambda part: [1 / (own - 50) for own in part], range(99), light=False))


def test_workers_give_the_same_results_and_follow_the_current_folder(
    model, unseen, monkeypatch, tmp_path
):
    monkeypatch.setattr(model, "featurizer", model.featurizer.without_cache())
    texts = [*unseen.texts, None, "tuesday"]
    images = [*(Path(own).name for own in unseen.images), "gone.png", None]
    monkeypatch.chdir(Path(unseen.images[0]).parent)
    expected = model.predict(texts, images)

    monkeypatch.setattr(cores, "thread_count", lambda: 4)
    monkeypatch.setattr(cores, "FEWEST_CORES", 4)
    monkeypatch.setattr(cores, "FEWEST_ITEMS", 2)
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(tmp_path)
        processes = cores.spread(lambda part: [os.getpid() for _ in part], range(9), light=True)
        assert os.getpid() not in {*processes}
    pd.testing.assert_frame_equal(model.predict(texts, images), expected)
