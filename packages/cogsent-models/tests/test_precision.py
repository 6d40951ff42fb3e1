import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from affect_cues import InputError, open_onnx
from cogsent_models.encoders import conversions, int8
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.checksums import record_checksum
from cogsent_models.encoders.converted import FILES
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.graphs import write_graph
from cogsent_models.hardware import on_all_cores, precisions
from cogsent_models.streams.cache import empty
from hypothesis import given, settings
from hypothesis import strategies as st

CPU = torch.device("cpu")


class Rounded(int8.Int8Linear):
    def forward(self, *inputs):
        return super().forward(*inputs)


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    """A linear layer, the same in integers, and that one's weights."""
    torch.manual_seed(0)
    linear, path = (
        torch.nn.Linear(768, 48).requires_grad_(False),
        tmp_path_factory.mktemp("a") / "b",
    )
    rounded, inputs = Rounded(linear.weight, linear.bias), torch.ones(2, 3, 768)
    write_graph(rounded, path, {"x": (inputs, ["posts", "tokens"])}, ["y"], [int8.INT8_LINEAR])
    session = open_onnx(path)
    return linear, lambda x: torch.tensor(session.run(None, {"x": x.numpy()})[0]), rounded.levels


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 9), st.floats(-4, 4), st.sampled_from([-4, 0, 4]))
def test_integers_come_near_floats_whatever_the_batch(layers, tokens, power, shift):
    linear, rounded, _ = layers
    torch.manual_seed(0)
    x = (torch.randn(3, tokens, 768) + shift) * 10**power
    assert (rounded(x) - linear(x)).norm() < 0.03 * linear(x).norm()
    assert torch.equal(rounded(x)[:1], rounded(x[:1]))


def test_a_token_of_zeros_gives_the_bias(layers):
    linear, rounded, _ = layers
    torch.testing.assert_close(rounded(torch.zeros(1, 1, 768))[0, 0], linear.bias)


def test_sums_do_not_overflow_without_vnni(layers):
    linear, rounded, levels = layers
    assert 255 * (levels[::2].int() + levels[1::2]).abs().max() < 2**15
    x = torch.ones(1, 20, 768)  # every level is near the top
    assert (rounded(x) - linear(x)).norm() < 0.03 * linear(x).norm()


def test_a_converted_encoder_gives_the_tokens_of_transformers(encoders, tmp_path, monkeypatch):
    folder = shutil.copytree(encoders["text_encoder"], tmp_path / "roberta")
    words = json.loads((folder / "config.json").read_text())["vocab_size"]
    size = {"hidden_size": 256, "intermediate_size": 64, "num_attention_heads": 4}
    config = transformers.RobertaConfig(vocab_size=words, num_hidden_layers=1, **size)
    config.initializer_range, config.pad_token_id = 0.08, 0
    (reference := transformers.RobertaModel(config).eval()).save_pretrained(folder)

    def encoded(texts):
        encoder = TextEncoder(Checkpoint(str(folder)).pinned(), 128, mix_layers=False)
        encoder.freeze({}, CPU)
        assert encoder.converted
        ids, _ = encoder.tokenize(texts)
        return ids, encoder.encode(ids)

    ids, tokens = encoded(["sad bus", "we saw this happy town", "happy day"])
    for own, ours in zip(ids, tokens, strict=True):
        theirs = reference(torch.tensor(own)[None])[0][0].detach().numpy()
        assert 0 < np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(theirs)
    monkeypatch.setattr(TextEncoder, "write", None)  # it is converted only once
    np.testing.assert_array_equal(encoded(["happy day"])[1][0], tokens[2])


def write_files(folder):
    folder.mkdir()
    for name in FILES:
        (folder / name).write_text(name)
        record_checksum(folder / name)


def test_a_damaged_conversion_is_made_again_and_old_ones_go(tmp_path, monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path))
    monkeypatch.setattr(conversions, "KEPT", 2)
    folders = [conversions.converted(key * 32, "x", write_files).folder for key in "abc"]
    assert sum(own.exists() for own in folders) == 2
    (folders[2] / FILES[1]).write_text("cut")
    assert conversions.converted("c" * 32, "x", write_files).is_whole()


def test_a_conversion_outlives_an_emptied_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path))
    found = conversions.converted("a" * 32, "x", write_files)
    empty()
    assert not found.folder.exists()
    assert found._checked(FILES[0]).read_text() == FILES[0]


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path / "file"))
    assert conversions.converted("a" * 32, "x", write_files).is_whole()
    assert "COGSENT_CACHE" in caplog.text


def test_the_user_can_ask_for_more_precision(monkeypatch):
    monkeypatch.setenv("COGSENT_PRECISION", "float32")
    assert precisions(CPU) == ["float32"]
    monkeypatch.setenv("COGSENT_PRECISION", "fp32")
    with pytest.raises(InputError, match="Choose int8, bfloat16, float32"):
        precisions(CPU)


def test_each_item_has_one_core_and_the_setting_comes_back():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        found = on_all_cores(lambda item: (item, torch.get_num_threads()), range(6))
        assert found == [(item, 1) for item in range(6)]
        with ThreadPoolExecutor() as pool:
            assert pool.submit(torch.get_num_threads).result() == 3
    finally:
        torch.set_num_threads(before)
