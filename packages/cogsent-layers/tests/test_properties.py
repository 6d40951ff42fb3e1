import math

import pytest
import torch
from cogsent_layers import DC2F, IGCR, EmotionLSTM, HeadState
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

quick = settings(max_examples=15, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**16)
junk = st.sampled_from([math.nan, math.inf, -1e30, 7.0])
masks = st.lists(st.booleans(), min_size=1, max_size=7).map(lambda row: torch.tensor([row]))
igcr_modes = st.sampled_from(["intuition_guided", "reverse", "bidirectional", "concat"])


def gradients(layer, output):
    loss = (output * torch.arange(output.shape[-1])).sum()
    return torch.autograd.grad(loss, list(layer.parameters()), materialize_grads=True)


@quick
@given(seed=seeds, batch=st.integers(1, 6), length=st.integers(1, 6), training=st.booleans())
def test_a_sample_does_not_depend_on_its_batch(build, inputs_for, seed, batch, length, training):
    torch.manual_seed(seed)
    layer = build(dtype=torch.float64).train(training)
    inputs = inputs_for(layer, batch, length)
    alone = [layer(*(tensor[b, None] for tensor in inputs)) for b in range(batch)]
    assert_close(layer(*inputs), torch.cat(alone))


@quick
@given(seed=seeds, junk=junk, training=st.booleans(), detailed=st.booleans())
def test_what_is_masked_changes_no_result_or_gradient(
    build, inputs_for, seed, junk, training, detailed
):
    torch.manual_seed(seed)
    layer = build().train(training)
    first, second, mask = clean = inputs_for(layer)
    if isinstance(layer, IGCR):
        spoiled = first, second.where(mask[..., None], junk), mask
    else:
        spoiled = first.where(mask[:, :1], junk), second.where(mask[:, 1:], junk), mask

    def run(inputs):
        result = layer(*inputs, return_details=detailed)
        return result, gradients(layer, result[0] if detailed else result)

    # This fails on any NaN too, and row 1 is wholly masked.
    assert_close(run(spoiled), run(clean), rtol=0, atol=0)


@quick
@given(seed=seeds, mask=masks.filter(torch.any), mode=igcr_modes)
def test_igcr_with_padding_equals_igcr_without(seed, mask, mode):
    torch.manual_seed(seed)
    layer = IGCR(8, 2, mode=mode).eval()
    intuitive, rational = torch.randn(1, 3, 8), torch.randn(*mask.shape, 8)
    assert_close(layer(intuitive, rational, mask), layer(intuitive, rational[mask][None]))


@quick
@given(seed=seeds, length=st.integers(2, 9), mode=igcr_modes)
def test_a_wholly_padded_row_does_not_depend_on_length_or_kernel(seed, length, mode):
    torch.manual_seed(seed)
    layer, intuitive = IGCR(8, 2, rational_dim=4, mode=mode).eval(), torch.randn(1, 3, 8)
    rational, mask = torch.randn(1, length, 4), torch.zeros(1, length, dtype=torch.bool)
    unfused, _ = layer(intuitive, rational[:, :1], mask[:, :1], return_details=True)
    assert_close(layer(intuitive, rational, mask), unfused)


@quick
@given(seed=seeds, mask=masks.filter(torch.any), junk=junk)
def test_the_lstm_sees_neither_padding_nor_other_rows(seed, mask, junk):
    torch.manual_seed(seed)
    layer = EmotionLSTM(5, 3, 4)
    mask = torch.cat([mask, torch.ones_like(mask), torch.zeros_like(mask)])
    tokens = torch.randn(*mask.shape, 5).where(mask[..., None], junk)
    sequence, summary = layer(tokens, mask)
    assert_close((sequence[:1, mask[0]], summary[:1]), layer(tokens[:1, mask[0]]))
    assert not sequence[2].any()
    assert not summary[2].any()
    assert all(gradient.isfinite().all() for gradient in gradients(layer, sequence))


@quick
@given(
    seed=seeds,
    scale=st.sampled_from([1.0, 100.0]),  # at 100, scores dwarf the log of any floor on the mask
    mode=st.sampled_from(["adaptive", "fixed", "text_dominant"]),
)
def test_a_suppressed_link_carries_nothing(seed, scale, mode):
    torch.manual_seed(seed)
    layer, seen = DC2F(8, 4, mode=mode).eval(), {}
    layer.value.register_forward_hook(lambda _, inputs, output: seen.update(value=output))
    layer.output.register_forward_pre_hook(lambda _, inputs: seen.update(read=inputs[0]))
    _, details = layer(*(scale * torch.randn(2, 32, 8)), return_details=True)
    value, read = (seen[name].unflatten(-1, (4, 2)) for name in ("value", "read"))

    assert (details.states != HeadState.BALANCED).any()
    for token, state in enumerate([HeadState.TEXT_DOMINANT, HeadState.IMAGE_DOMINANT]):
        closed = details.states == state
        assert not details.attention[:, :, token, 1 - token][closed].any()
        assert torch.equal(read[:, token][closed], value[:, token][closed])


def test_a_lone_modality_is_a_transformer_layer_on_one_token():
    layer, (text, image) = DC2F(8, 2).eval(), torch.randn(2, 3, 8)
    present = torch.tensor([[True, False], [False, True], [False, False]])
    fused, details = layer(text, image, present, return_details=True)

    token = torch.stack([text[0], image[1]])
    token = layer.attention_norm(token + layer.output(layer.value(token)))
    assert_close(fused[:2], layer.feedforward_norm(token + layer.feedforward(token)))
    assert not fused[2].any()
    assert details.states.tolist() == [[state] * 2 for state in HeadState]
    assert_close(details.attention, torch.eye(2).expand(3, 2, 2, 2))


@pytest.mark.parametrize("scale", [0.0, 1e4])
@pytest.mark.parametrize(("dim", "heads"), [(1, 1), (8, 1), (8, 4)])
def test_equal_or_saturated_heads_give_finite_gradients(dim, heads, scale):
    layer = DC2F(dim, heads)
    output = layer(*(scale * torch.randn(2, 4, dim)))
    assert all(gradient.isfinite().all() for gradient in gradients(layer, output))


def test_an_empty_batch_gives_an_empty_result(build, inputs_for):
    layer = build().eval()
    assert layer(*inputs_for(layer, batch=0)).shape == (0, 8)


def test_a_call_leaves_no_state(build, inputs_for):
    layer = build()

    def snapshot():
        attributes = [{k: id(v) for k, v in vars(module).items()} for module in layer.modules()]
        return attributes, [tensor.tolist() for tensor in layer.state_dict().values()]

    before = snapshot()
    layer(*inputs_for(layer), return_details=True)
    assert snapshot() == before


@pytest.mark.parametrize(("detailed", "fused"), [(False, 2), (True, 1)])
def test_igcr_uses_the_fused_kernel_unless_weights_are_asked_for(inputs_for, detailed, fused):
    layer = IGCR(8, 2, intuitive_dim=5, rational_dim=6)  # in training, with dropout
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        layer(*inputs_for(layer), return_details=detailed)
    names = [event.name for event in profile.events()]
    assert names.count("aten::_scaled_dot_product_flash_attention_for_cpu") == fused
