"""DC²F on three modalities: two sequences and a vector."""

import math
from typing import get_args

import onnxruntime
import pytest
import torch
from cogsent_layers import DC2F, DC2FMode
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.export import Dim
from torch.testing import assert_close

quick = settings(max_examples=15, deadline=None, derandomize=True, database=None)
modes = get_args(DC2FMode)


def fusion(**options):
    return DC2F(8, 4, modalities=[5, 6, 7], dropout=0, **options)


def inputs(batch=6, first=4, second=3, scale=1):
    """Row 0 is whole, row 1 has nothing, and row 2 lacks the first modality."""
    streams = [scale * torch.randn(batch, *shape) for shape in ((first, 5), (second, 6), (7,))]
    masks = [torch.rand(batch, first) < 0.7, torch.rand(batch, second) < 0.7, None]
    present = torch.rand(batch, 3) < 0.8
    masks[0][:1] = masks[1][:1] = present[:1] = True
    present[1:2] = masks[0][2:3] = False
    return streams, {"masks": masks, "present": present}


def transformer_like(layer):
    twin = nn.TransformerEncoderLayer(8, 4, 32, 0, batch_first=True)
    parts = layer.query, layer.key, layer.value
    twin.self_attn.in_proj_weight.data = torch.cat([own.weight for own in parts])
    twin.self_attn.in_proj_bias.data = torch.cat([parts[0].bias, torch.zeros(8), parts[2].bias])
    twin.self_attn.out_proj, twin.norm1 = layer.output, layer.attention_norm
    twin.linear1, twin.linear2 = layer.feedforward[0], layer.feedforward[3]
    twin.norm2 = layer.feedforward_norm
    return twin


@pytest.mark.parametrize("mode", modes)
def test_it_is_torchs_transformer_layer_under_the_masks_of_its_states(mode):
    layer, (streams, options) = fusion(mode=mode, threshold=0.55).eval(), inputs(12, scale=3)
    fused, details = layer(streams, **options, return_details=True)
    twin = transformer_like(layer)
    projections = layer.text_projection, layer.image_projection, *layer.more_projections
    for row in (0, *range(2, 12)):
        real = [streams[n][row][options["masks"][n][row]] for n in (0, 1)] + [streams[2][row, None]]
        real = [projections[n](own) for n, own in enumerate(real)]
        real = [own if options["present"][row, n] else own[:0] for n, own in enumerate(real)]
        owner = torch.cat([torch.full((len(own),), n) for n, own in enumerate(real)])
        barred = [(owner == state)[:, None] & (owner != state) for state in details.states[row]]
        tokens = twin(torch.cat(real), torch.stack(barred))
        means = [tokens[owner == n].mean(0) for n in owner.unique()]
        assert_close(fused[row], torch.stack(means).mean(0))
    assert not fused[1].any()
    assert mode in ("unmasked", "text_dominant") or len(details.states.unique()) >= 3


def test_the_modality_that_the_others_read_most_dominates():
    layer = DC2F(1, 1, modalities=3, mode="fixed", threshold=0.7).eval()
    layer.query.weight.data.zero_(), layer.query.bias.data.fill_(1), layer.key.weight.data.fill_(1)
    # Every query is 1, so a score is the key. Beside 0, ln 3 weighs 3/4 and ln 2 weighs 2/3.
    keys = torch.tensor([[1, 1, 3], [1, 3, 1], [1, 1, 2], [1, 9, 3]]).log()[..., None]
    present = torch.tensor([[1, 1, 1]] * 3 + [[1, 0, 1]])
    details = layer(keys.unbind(1), present=present, return_details=True)[1]
    assert details.states[:, 0].tolist() == [2, 1, 3, 2]
    assert_close(details.attention[0, 0], torch.tensor([[0.2, 0.2, 0.6]] * 2 + [[0, 0, 1]]))


@quick
@given(seed=st.integers(0, 999), mode=st.sampled_from(modes), training=st.booleans())
def test_a_vector_equals_a_sequence_of_one(seed, mode, training):
    torch.manual_seed(seed)
    layer, (streams, options) = fusion(mode=mode).train(training), inputs(6, 1, 1)
    vectors = [own.flatten(1) for own in streams]
    present = options["present"]
    assert_close(layer(streams, present=present), layer(vectors, present=present))


@quick
@given(seed=st.integers(0, 999), junk=st.sampled_from([math.nan, 1e30]), training=st.booleans())
def test_padding_and_other_samples_change_nothing(seed, junk, training):
    torch.manual_seed(seed)
    layer, (streams, options) = fusion().train(training), inputs()
    masks, present = options["masks"], options["present"]
    spoiled = [streams[n].where(masks[n][..., None], junk) for n in (0, 1)]
    fused = layer([*spoiled, streams[2].where(present[:, 2:], junk)], **options)
    assert_close(fused, layer(streams, **options))
    fused[:, 0].sum().backward()
    assert not training or all(0 < own.grad.norm() < math.inf for own in layer.parameters())
    for row in (n for n in range(6) if masks[0][n].any() and masks[1][n].any()):
        alone = [streams[n][row][masks[n][row]][None] for n in (0, 1)]
        alone = layer([*alone, streams[2][row, None]], present=present[row, None])
        assert_close(alone[0], fused[row])


def test_a_missing_modality_is_as_if_the_layer_had_none():
    three, two = (DC2F(8, 4, modalities=n, mode="fixed").eval() for n in (3, 2))
    two.load_state_dict(three.state_dict())
    streams = torch.randn(3, 5, 4, 8)
    present = torch.tensor([[1, 0, 1]] * 5)
    assert_close(three([*streams], present=present), two(streams[0], streams[2]))


def test_it_compiles_to_one_graph_and_takes_half_precision():
    layer, (streams, options) = fusion(center_gradient=True), inputs()
    expected = layer(streams, **options)
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    assert_close(compiled(streams, **options), expected)
    with torch.autocast("cpu", torch.bfloat16):
        assert_close(layer(streams, **options).float(), expected, rtol=0, atol=0.06)


def test_it_exports_to_onnx_with_dynamic_batch_and_lengths():
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.fuse = fusion()

        def forward(self, first, second, third, first_mask, second_mask, present):
            masks = [first_mask, second_mask, None]
            return self.fuse([first, second, third], present=present, masks=masks)

    def flat(*sizes):
        streams, options = inputs(*sizes)
        return *streams, *options["masks"][:2], options["present"]

    model, batch = Model().eval(), {0: Dim("batch")}
    sequences = [batch | {1: Dim(name)} for name in ("words", "frames")]
    program = torch.onnx.export(
        model, flat(), dynamic_shapes=[*sequences, batch] * 2, verbose=False
    )
    proto = program.model_proto.SerializeToString()
    session = onnxruntime.InferenceSession(proto, providers=["CPUExecutionProvider"])
    for tensors in (flat(1, 1, 1), flat(9, 7, 11)):
        feed = {node.name: x.numpy() for node, x in zip(session.get_inputs(), tensors, strict=True)}
        assert_close(torch.from_numpy(session.run(None, feed)[0]), model(*tensors))
