import math

import pytest
import torch
from cogsent_layers import EpisodicMemory, Hourglass, Predicates, SymbolicBridge, TemporalGraph
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close


def test_the_hourglass_worked_out_on_paper():
    values = torch.tensor([[-3.0, 0, 0, 0], [2, -1.5, 0.2, 1], [0.1, 0.4, 0, -0.3]])
    sentics = Hourglass(8).describe(values)
    assert_close(sentics.polarity, torch.tensor([-3, 0.5, 0]))
    assert Hourglass.LEVELS["introspection"][sentics.levels[0, 0].argmax()] == "grief"
    between = dict(zip(Hourglass.LEVELS["temper"], sentics.levels[1, 1].tolist(), strict=True))
    assert (between["annoyance"], between["anger"]) == pytest.approx([math.exp(-0.5)] * 2)
    assert Hourglass(8)(1e4 * torch.randn(9, 8)).values.abs().max() == 3


def test_only_sure_predicates_hold():
    layer = Predicates(1, 3)
    bias = torch.tensor([0.69, 0.71, 0.2]).logit()
    layer.linear.load_state_dict({"weight": torch.zeros(3, 1), "bias": bias})
    assert layer(torch.randn(1, 1)).holds.tolist() == [[False, True, False]]


def test_the_bridge_reads_the_answer_set_and_passes_it_no_gradient():
    predicates, bridge, features = (
        Predicates(8, 5, threshold=0.4),
        SymbolicBridge(8, 5),
        torch.randn(4, 8),
    )
    holds = predicates(features).holds
    assert not bridge(features, holds).allclose(bridge(features, ~holds))
    bridge(features, holds).sum().backward()
    assert predicates.linear.weight.grad is None
    assert bridge.embedding.weight.grad.any()


def test_the_graph_worked_out_on_paper():
    layer = TemporalGraph(1, sigma=1)
    layer.message.weight.data.fill_(1)
    layer.gate.load_state_dict({"weight": torch.zeros(1, 2), "bias": torch.zeros(1)})
    values = torch.zeros(1, 3, 4)
    values[0, 1, 0] = 1  # one unit of feeling costs as much as one step of time
    output = layer(torch.tensor([[[2.0], [4], [10]]]), values)
    assert_close(output.flatten(), torch.tensor([2, 4 + 2 / 2, 10 + 3 / 2]))


def test_the_memory_worked_out_on_paper():
    layer = EpisodicMemory(1, slots=1)
    weight = torch.tensor([[0.0], [0], [0], [1]])
    layer.controller.load_state_dict({"weight": weight, "bias": torch.zeros(4)})  # erases half
    layer.output.weight.data.fill_(1)
    output = layer(torch.tensor([[[1.0], [2], [0]]]))
    expected = [1, 2 + math.tanh(1), math.tanh(1) / 2 + math.tanh(2)]
    assert output.flatten().tolist() == pytest.approx(expected)


def over_turns(kind, **options):
    layer = kind(6, **options)

    def run(turns, mask=None):
        return layer(turns, turns[..., :4], mask) if kind is TemporalGraph else layer(turns, mask)

    return layer, run


@pytest.mark.parametrize("kind", [TemporalGraph, EpisodicMemory])
@settings(max_examples=15, deadline=None, derandomize=True)
@given(kept=st.lists(st.booleans(), min_size=1, max_size=6))
def test_a_turn_depends_only_on_the_real_turns_before_it(kind, kept):
    torch.manual_seed(0)
    (layer, run), turns = over_turns(kind), torch.randn(2, len(kept), 6)
    mask = torch.tensor([kept, [True] * len(kept)])
    output = run(turns.masked_fill(~mask[..., None], math.nan), mask)
    assert not output[~mask].any()
    for count in range(1, sum(kept) + 1):
        assert_close(output[0, mask[0]][:count], run(turns[:1, mask[0]][:, :count])[0])
    assert_close(output[1, 0], turns[1, 0])
    output.sum().backward()
    assert all(own.grad.isfinite().all() for own in layer.parameters() if own.grad is not None)


@pytest.mark.parametrize("kind", [TemporalGraph, EpisodicMemory])
def test_another_device_and_precision(kind):
    assert over_turns(kind, device="meta")[1](torch.empty(2, 3, 6, device="meta")).is_meta
    with torch.autocast("cpu", torch.bfloat16):
        assert over_turns(kind)[1](torch.randn(2, 3, 6)).isfinite().all()
