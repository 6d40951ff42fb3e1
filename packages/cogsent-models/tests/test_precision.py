import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from affect_cues import InputError
from cogsent_models.encoders.attention import use_plain_attention
from cogsent_models.encoders.int8 import Int8Linear
from cogsent_models.hardware import on_all_cores, precisions
from hypothesis import given, settings
from hypothesis import strategies as st

CPU = torch.device("cpu")
needs_int8 = pytest.mark.skipif("int8" not in precisions(CPU), reason="needs an x86 CPU")
WITH_AVX2 = """
import torch
from cogsent_models.encoders.int8 import Int8Linear, largest_pair
torch.manual_seed(0)
weight = torch.randn(768, 768)
for tokens in (1, 20, 196):
    x = torch.ones(tokens, 768).index_fill(1, torch.tensor(0), -100)  # all but one at the top
    layer = Int8Linear(weight, None)
    error = (layer(x) - x @ weight.T).abs().max() / (x @ weight.T).std()
    print(largest_pair(), bool(error < 0.1))
"""


@needs_int8
@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 9), st.integers(16, 80), st.floats(-4, 4), st.booleans())
def test_integers_come_near_floats_whatever_the_batch(tokens, width, power, bias):
    torch.manual_seed(0)
    linear, x = torch.nn.Linear(width, 24, bias), torch.randn(3, tokens, width) * 10**power
    rounded = Int8Linear(linear.weight.data, linear.bias.data if bias else None)
    assert (rounded(x) - linear(x)).norm() < 0.03 * linear(x).norm()
    assert torch.equal(rounded(x)[:1], rounded(x[:1]))


@needs_int8
def test_a_constant_token_gives_the_sum_of_the_weights():
    layer = Int8Linear(torch.full((1, 4), 0.5), torch.ones(1))
    outputs = layer(torch.tensor([[0.0] * 4, [3.0] * 4]))
    assert outputs.flatten().tolist() == pytest.approx([1, 7], rel=0.01)


@needs_int8
def test_sums_do_not_overflow_without_vnni():
    capped = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    printed = subprocess.check_output([sys.executable, "-c", WITH_AVX2], env=capped, text=True)
    assert printed.split() == ["127", "True"] * 3


def test_plain_attention_is_that_of_transformers():
    config = transformers.RobertaConfig(
        vocab_size=9,
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=1.0,
    )
    model = transformers.RobertaModel(config).eval()
    ids = torch.tensor([[4, 5, 6, 7], [8, 3, 1, 1]])
    expected = model(ids, ids != 1).last_hidden_state
    use_plain_attention(model, torch.float32)
    np.testing.assert_allclose(model(ids, ids != 1)[0].detach(), expected.detach(), atol=1e-4)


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
