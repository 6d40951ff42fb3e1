import json
import shutil

import pandas as pd
import pytest
from affect_cues import InputError
from cogsent_models import load
from cogsent_models.model import folder


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "copy")


def edit(copy, **changes):
    path = copy / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_loaded_model_gives_the_same_results(model, saved, unseen, tmp_path, monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path))
    loaded = load(saved)
    assert loaded.config == model.config
    pd.testing.assert_frame_equal(
        loaded.predict(unseen.texts, unseen.images),
        model.predict(unseen.texts, unseen.images),
        atol=1e-5,
    )


def test_the_split_and_the_settings_are_saved(saved):
    assert pd.read_csv(saved / "split.csv")["split"].value_counts().to_dict() == {
        "train": 78,
        "valid": 12,
    }
    assert json.loads((saved / "config.json").read_text())["training"]["seed"] == 42


def test_an_existing_folder_is_left_alone(model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        model.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_failed_save_leaves_nothing(model, tmp_path, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(folder, "save_file", full)
    with pytest.raises(OSError, match="No space"):
        model.save(tmp_path / "model")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 99}, "format 99.*Upgrade"),
        ({"classes": None}, "damaged.*classes"),
        ({"classes": ["a", "b"]}, "do not fit"),
        ({"cue_set": "older"}, "trained on the cues older"),
    ],
)
def test_a_config_that_does_not_fit_is_refused(copy, changes, message):
    edit(copy, **changes)
    with pytest.raises(InputError, match=message):
        load(copy)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_cut_file_is_refused(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        load(copy)


@pytest.mark.parametrize("byte", [b"\0", b"\xff"])
def test_overwritten_weights_are_refused(copy, byte):
    weights = copy / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4096] + byte * 4096)
    with pytest.raises(InputError, match="checksum"):
        load(copy)


def test_a_blank_answer_is_never_ok(saved):
    model = load(saved)
    model.network.blend.mixes["text"].bias.fill_(float("nan"))
    assert model.predict(["sad"])["status"][0].startswith("no answer")


def test_the_split_is_not_needed_to_load(copy, model):
    (copy / "split.csv").write_text("")
    assert load(copy).config == model.config


def test_what_is_no_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no config\.json"):
        load(tmp_path)
    with pytest.raises(InputError, match="neither a folder"):
        load(tmp_path / "gone")


def test_encoders_may_move_but_not_change(model, saved, encoders, tmp_path):
    moved = shutil.copytree(encoders["text_encoder"], tmp_path / "moved")
    assert load(saved, text_encoder=moved).predict(["sad"]).equals(model.predict(["sad"]))
    (moved / "model.safetensors").write_bytes(bytes(100))
    with pytest.raises(InputError, match="damaged, or are not the ones"):
        load(saved, text_encoder=moved)
