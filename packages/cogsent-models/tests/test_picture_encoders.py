"""Each kind of picture encoder that training takes gives what transformers and timm give."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from affect_cues import InputError, Sources
from cogsent_models import RECIPES
from cogsent_models.encoders.image import in_cells
from cogsent_models.encoders.preprocessing import FAMILIES
from cogsent_models.streams.image import ImageStream
from PIL import Image
from torch.nn import functional as F

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 56, 3), np.uint8)
SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
VIT = SMALL | {"num_hidden_layers": 1, "image_size": 32, "patch_size": 8}
STAGES = {"hidden_sizes": [8, 16], "depths": [1, 1]}
SETTINGS = {
    **dict.fromkeys(("clip", "siglip"), {"text_config": SMALL, "vision_config": VIT}),  # noqa: RUF024
    **dict.fromkeys(("convnext", "convnextv2"), STAGES | {"num_stages": 2}),
    "resnet": STAGES | {"embedding_size": 8},
    "regnet": STAGES | {"embedding_size": 8, "groups_width": 8},
    "swin": {
        "image_size": 32,
        "embed_dim": 6,
        "depths": [1, 1],
        "num_heads": [1, 2],
        "window_size": 2,
    },
}
USUAL = {"size": {"height": 32, "width": 32}, "image_mean": [0.4] * 3, "image_std": [0.3] * 3}


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setenv("COGSENT_PRECISION", "float32")


def save(folder, family, **preprocessing):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **SETTINGS.get(family, VIT))
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    processor = transformers.ViTImageProcessor(**USUAL | preprocessing)
    (folder / "preprocessor_config.json").write_text(processor.to_json_string())
    return getattr(model, "vision_model", model) if family in (
        "clip",
        "siglip",
    ) else model, processor


def summary_of(folder):
    """By the encoder's own pass, and checked against the way that explanations take."""
    config = ImageStream.configure(str(folder), replace(RECIPES["default"]), published=True)
    stream = ImageStream(config, Sources())
    (encoder := stream.encoders["image"]).freeze({}, torch.device("cpu"))
    pixels = torch.from_numpy(stream.resize(PIXELS))
    tokens = encoder(pixels[None], None)
    torch.testing.assert_close(encoder.pool(encoder.patches(pixels)), tokens)
    return tokens[:, 0]


def assert_as_in_transformers(folder, model, processor):
    expected = model(**processor(PIXELS, return_tensors="pt")).pooler_output.flatten(1)
    torch.testing.assert_close(summary_of(folder), expected, atol=0.02, rtol=0.01)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family(tmp_path, family):
    assert_as_in_transformers(tmp_path, *save(tmp_path, family))


@pytest.mark.parametrize(
    "preprocessing",
    [
        {"do_normalize": False},
        {"do_center_crop": False, "crop_size": {"height": 16, "width": 16}},
        {"rescale_factor": 1 / 127.5},
        {"resample": 3},
    ],
    ids=json.dumps,
)
def test_the_checkpoints_own_preprocessing(tmp_path, preprocessing):
    assert_as_in_transformers(tmp_path, *save(tmp_path, "vit", **preprocessing))


@pytest.mark.parametrize("name", ["test_resnet", "test_vit", "test_vit3", "test_convnext"])
def test_timm(tmp_path, name):
    timm = pytest.importorskip("timm")
    model = timm.create_model(name).eval()
    timm.models._hub.save_for_hf(model, tmp_path, safe_serialization=True)
    about = model.pretrained_cfg
    resample = Image.Resampling[about["interpolation"].upper()]
    resized = np.array(Image.fromarray(PIXELS).resize(about["input_size"][1:], resample))
    pixels = torch.tensor((resized / 255 - about["mean"]) / about["std"]).float().permute(2, 0, 1)
    expected = model.forward_head(model.forward_features(pixels[None]), pre_logits=True)
    torch.testing.assert_close(summary_of(tmp_path), expected, atol=1e-4, rtol=0)


def test_a_family_that_is_not_checked_is_refused(tmp_path):
    save(tmp_path, "vit_mae")
    with pytest.raises(InputError, match="its type is vit_mae"):
        summary_of(tmp_path)


@pytest.mark.parametrize(("side", "grid"), [(7, 2), (16, 7), (1, 2)])
def test_cells_are_those_of_adaptive_pooling(side, grid):
    patches = torch.randn(2, 3, side, side + 1)
    torch.testing.assert_close(in_cells(patches, grid), F.adaptive_avg_pool2d(patches, grid))
