from typing import get_args

import numpy as np
import pytest
import pywt
import torch
from cogsent_layers import FrequencyDecoupling, RotaryCrossAttention, TextPurification, Wavelet
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

quick = settings(derandomize=True, deadline=None, max_examples=20)


@pytest.mark.parametrize("wavelet", get_args(Wavelet))
@pytest.mark.parametrize("length", [1, 2, 5, 10, 17, 197])
def test_the_transform_is_that_of_pywavelets(wavelet, length):
    layer = FrequencyDecoupling(4, 2, wavelet=wavelet)
    tokens = torch.randn(2, length, 4, dtype=torch.float64)
    bands = layer.split(tokens)
    expected = pywt.dwt(tokens.numpy(), wavelet, "periodization", axis=1)
    np.testing.assert_allclose(torch.stack(bands), expected, atol=1e-9)
    assert_close(layer.join(*bands)[:, :length], tokens)


def test_a_shut_gate_leaves_the_low_band():
    layer = FrequencyDecoupling(4, 2, wavelet="db1").eval()
    torch.nn.init.constant_(layer.gate.bias, -100)
    output = layer(torch.randn(2, 6, 4))
    assert_close(output[:, ::2], output[:, 1::2])  # Haar's low band is flat over each pair


def test_under_an_even_gate_no_token_reads_a_later_one():
    layer = TextPurification(4, 2)
    torch.nn.init.zeros_(layer.norm.weight)
    tokens = torch.randn(1, 6, 4)
    assert_close(layer(tokens)[:, :3], layer(tokens[:, :3]))
    assert_close(
        layer(tokens)[:, 0], (tokens[:, 0] @ layer.causal.weight[..., -1].T + layer.causal.bias) / 2
    )


def test_rotary_attention_against_complex_numbers():
    layer = RotaryCrossAttention(4, 1, dtype=torch.float64)
    text, image = torch.randn(3, 4, dtype=torch.float64), torch.randn(5, 4, dtype=torch.float64)

    def turned(vectors):
        angles = torch.arange(len(vectors))[:, None] * torch.tensor([1, 0.01], dtype=torch.float64)
        return torch.complex(vectors[:, :2], vectors[:, 2:]) * (1j * angles).exp()

    own = layer.text_reads
    scores = (turned(own.query(text)) @ turned(own.key(image)).conj().T).real / 2
    expected = own.output(scores.softmax(1) @ own.value(image))
    assert_close(layer(text[None], image[None])[0][0], expected)


@quick
@given(st.integers(1, 6), st.integers(0, 3), st.integers(0, 3))
def test_padding_at_either_end_has_no_effect(length, before, after):
    text, image = torch.randn(2, length, 8), torch.randn(2, 3, 8)
    padded = torch.nn.functional.pad(text, (0, 0, before, after), value=torch.nan)
    mask, real = ~padded[..., 0].isnan(), slice(before, before + length)
    purify, cross = TextPurification(8, 2), RotaryCrossAttention(8, 2)
    assert_close(purify(padded, mask)[:, real], purify(text))
    assert not purify(padded, mask)[~mask].any()
    of_text, of_image = cross(padded, image, mask)
    assert_close((of_text[:, real], of_image), cross(text, image))


def test_a_missing_side_gives_the_other_nothing():
    none = torch.zeros(2, 3, dtype=torch.bool)
    found = RotaryCrossAttention(8, 2)(torch.randn(2, 4, 8), torch.randn(2, 3, 8), None, none)
    assert not torch.cat(found, dim=1).any()


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="wavelet must be one of"):
        FrequencyDecoupling(8, 2, wavelet="db6")
    with pytest.raises(ValueError, match="even multiple"):
        RotaryCrossAttention(6, 2)
