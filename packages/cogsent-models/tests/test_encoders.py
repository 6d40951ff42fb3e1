import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from affect_cues import InputError, Sources
from cogsent_models import RECIPES
from cogsent_models.arrays import pad
from cogsent_models.encoders import base
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.streams.image import ImageStream

CPU = torch.device("cpu")
PIXELS = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setenv("COGSENT_PRECISION", "float32")


def image_stream(folder, grid):
    config = ImageStream.configure(
        str(folder), replace(RECIPES["default"], grid=grid), published=True
    )
    stream = ImageStream(config, Sources())
    stream.encoders["image"].freeze({}, CPU)
    return stream


def image_encoder(folder, grid):
    return image_stream(folder, grid).encoders["image"]


def text_encoder(folder, tuned=None, mix_layers=False):
    encoder = TextEncoder(Checkpoint(str(folder)).pinned(), 128, mix_layers)
    encoder.freeze(tuned or {}, CPU)
    return encoder


def test_a_low_rank_update_is_folded_into_its_layer(encoders):
    name = "encoder.layer.1.intermediate.dense"
    update = {f"{name}.down": torch.ones(2, 32), f"{name}.up": torch.full((64, 2), 3)}
    plain, folded = (text_encoder(encoders["text_encoder"], tuned) for tuned in ({}, update))
    before, after = (encoder.model.get_submodule(name).weight for encoder in (plain, folded))
    torch.testing.assert_close(after, before + 6)
    assert folded.version != plain.version


def test_padding_does_not_reach_a_text(encoders):
    encoder = text_encoder(encoders["text_encoder"])
    texts, _ = encoder.tokenize(["sad bus", "we saw this happy town"])
    np.testing.assert_allclose(
        encoder(*map(torch.tensor, pad(texts)))[0, :4], encoder.encode(texts)[0], atol=5e-3
    )


def test_picture_tokens_are_those_of_transformers(encoders):
    folder = encoders["image_encoder"]
    vit = transformers.ViTModel.from_pretrained(folder)
    expected = vit(torch.tensor(PIXELS / 127.5 - 1).float().permute(2, 0, 1)[None])[0][0].detach()
    every, quarters = (image_encoder(folder, grid).encode([PIXELS[None]])[0] for grid in (None, 2))
    np.testing.assert_allclose(every, expected, atol=5e-3)
    np.testing.assert_allclose(quarters[1], expected[[1, 2, 5, 6]].mean(0), atol=5e-3)


def test_a_picture_model_is_no_text_encoder(encoders):
    with pytest.raises(InputError, match=r"no text encoder.*ViTModel"):
        text_encoder(encoders["image_encoder"]).tokenize(["a"])


def test_a_folder_without_its_tokenizer_is_refused(encoders, tmp_path):
    skip = shutil.ignore_patterns("*token*", "*vocab*")
    folder = shutil.copytree(encoders["text_encoder"], tmp_path / "text", ignore=skip)
    with pytest.raises(InputError, match="tokenizer's files are missing"):
        text_encoder(folder).tokenize(["a"])


def test_a_text_model_is_no_picture_encoder(encoders):
    with pytest.raises(InputError, match="no picture encoder"):
        image_encoder(encoders["text_encoder"], 2)


def test_mixed_layers_are_the_mean_of_the_upper_ones(encoders):
    folder = encoders["text_encoder"]
    encoder = text_encoder(folder, mix_layers=True)
    texts, _ = encoder.tokenize(["we saw this"])
    bert = transformers.BertModel.from_pretrained(folder, output_hidden_states=True)
    _, first, second = bert(torch.tensor(texts[0])[None]).hidden_states
    expected = (first + second)[0].detach() / 2
    np.testing.assert_allclose(encoder.encode(texts)[0], expected, atol=5e-3)


def test_a_tokenizer_without_offsets_is_refused(encoders, tmp_path):
    folder = shutil.copytree(encoders["text_encoder"], tmp_path / "text")
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertweetTokenizer"}')
    with pytest.raises(InputError, match="no text encoder"):
        text_encoder(folder).tokenize(["a"])


def test_an_outer_mixed_precision_reaches_the_encoder(encoders):
    with torch.autocast("cpu", torch.float16), text_encoder(encoders["text_encoder"]).autocast():
        assert (torch.ones(2, 2) @ torch.ones(2, 2)).dtype == torch.float16


def test_the_cores_share_one_copy_of_the_model(encoders, monkeypatch):
    loaded, load = [], base.load_tower
    monkeypatch.setattr(base, "load_tower", lambda *own: loaded.append(own) or load(*own))
    text_encoder(encoders["text_encoder"]).encode([np.arange(5), np.arange(9), np.arange(13)])
    assert len(loaded) == 1
