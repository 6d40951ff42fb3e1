"""The layers against a literal transcription of the paper: one sample, head and token at a time."""

import math
from typing import get_args

import pytest
import torch
from cogsent_layers import DC2F, IGCR, CueTokens, DC2FMode, EmotionLSTM, IGCRMode, anneal
from torch.testing import assert_close

DOUBLE = torch.float64


def linear(layer, x):
    if isinstance(layer, torch.nn.Identity):
        return x
    return layer.weight @ x + (0 if layer.bias is None else layer.bias)


def layer_norm(layer, x):
    centred = x - x.mean()
    return centred / ((centred**2).mean() + 1e-5).sqrt() * layer.weight + layer.bias


def softmax(values):
    exponentials = torch.stack(list(values)).exp()
    return exponentials / exponentials.sum()


def mean(values):
    return sum(values) / len(values)


def heads_of(layer, tokens, heads):
    """Indexed by head, then by token."""
    return list(zip(*(linear(layer, token).chunk(heads) for token in tokens), strict=True))


def scores(layer, queries, keys, heads):
    """Indexed by head, query and key."""
    q, k = heads_of(layer.query, queries, heads), heads_of(layer.key, keys, heads)
    return [
        [torch.stack([query @ key / math.sqrt(len(key)) for key in k[h]]) for query in q[h]]
        for h in range(heads)
    ]


def read(layer, weights, tokens):
    v = heads_of(layer.value, tokens, len(weights))
    outputs = []
    for row in range(len(weights[0])):
        per_head = [
            sum(weights[h][row][column] * v[h][column] for column in range(len(tokens)))
            for h in range(len(weights))
        ]
        outputs.append(linear(layer.output, torch.cat(per_head)))
    return outputs


def attention(layer, queries, tokens):
    s = scores(layer, queries, tokens, layer.heads)
    weights = torch.stack([torch.stack([softmax(row) for row in head]) for head in s])
    return read(layer, weights, tokens), weights


def refine(path, guide, target):
    a1, weights = attention(path.cross_attention, guide, target)  # eq. 10
    c1 = [token + mean(a1) for token in target]
    a2, _ = attention(path.self_attention, c1, c1)  # eq. 11
    c2 = [layer_norm(path.norm, c + a) for c, a in zip(c1, a2, strict=True)]
    gate = torch.sigmoid(linear(path.gate, torch.cat([mean(c2), mean(guide)])))  # eq. 12
    return gate * mean(c2) + (1 - gate) * mean(guide), weights, gate


def literal_igcr(layer, intuitive, rational):
    intuitive = [linear(layer.intuitive_projection, token) for token in intuitive]
    rational = [linear(layer.rational_projection, token) for token in rational]
    if layer.mode == "concat":
        fused = linear(layer.concat, torch.cat([mean(intuitive), mean(rational)]))
        return layer_norm(layer.norm, fused), {}
    outputs, details = [], {}
    if layer.mode != "reverse":
        output, details["attention"], details["gate"] = refine(layer.guided, intuitive, rational)
        outputs.append(output)
    if layer.mode != "intuition_guided":
        output, *decided = refine(layer.reverse, rational, intuitive)
        details["reverse_attention"], details["reverse_gate"] = decided
        outputs.append(output)
    return layer_norm(layer.norm, mean(outputs)), details


def literal_thresholds(layer, t, i, unmasked):
    """Eq. 14."""
    a_ti, a_it = [head[0][1] for head in unmasked], [head[1][0] for head in unmasked]
    r = [
        mean(a_ti),
        mean(a_it),
        mean([(a - mean(a_ti)) ** 2 for a in a_ti]).sqrt(),
        mean([(a - mean(a_it)) ** 2 for a in a_it]).sqrt(),
        mean([a - b for a, b in zip(a_ti, a_it, strict=True)]),
        mean([-(row * row.log()).sum() for head in unmasked for row in head]),
    ]
    z = layer_norm(layer.norm, torch.cat([t, i, (t - i).abs(), t * i, torch.stack(r)]))
    logits = [linear(mlp[2], linear(mlp[0], z).relu()) for mlp in layer.predictors]
    return 0.01 + (1 - 2 * 0.01) * torch.sigmoid(torch.cat(logits))


def literal_dc2f(layer, text, image, tau):
    x = [linear(layer.text_projection, text), linear(layer.image_projection, image)]
    s = scores(layer, x, x, layer.heads)  # eq. 13
    unmasked = [[softmax(row) for row in head] for head in s]
    delta = None
    if layer.mode == "adaptive":
        delta = literal_thresholds(layer.thresholds, *x, unmasked)
    elif layer.mode == "fixed":
        delta = torch.tensor([layer.threshold] * 2, dtype=DOUBLE)

    states, masked = [], []
    for h in range(layer.heads):
        if delta is None:
            state = 0 if layer.mode == "text_dominant" else 2
        else:
            g_t = (unmasked[h][1][0] - delta[0]) / tau  # eq. 15
            g_i = (unmasked[h][0][1] - delta[1]) / tau
            p = softmax([g_t, g_i, -max(g_t, g_i)])
            state = int(p.argmax())
        floor = 1e-6
        if delta is None or not layer.training:
            p, floor = torch.eye(3, dtype=DOUBLE)[state], 0
        m = torch.zeros(2, 2, dtype=DOUBLE)  # eq. 16
        m[0, 1], m[1, 0] = p[0], p[1]
        rows = [softmax(s[h][row] + (1 - m[row]).clamp(floor, 1).log()) for row in (0, 1)]
        masked.append(torch.stack(rows))
        states.append(state)

    outputs = []
    for token, context in zip(x, read(layer, masked, x), strict=True):
        token = layer_norm(layer.attention_norm, token + context)
        update = linear(layer.feedforward[3], linear(layer.feedforward[0], token).relu())
        outputs.append(layer_norm(layer.feedforward_norm, token + update))
    return mean(outputs), delta, torch.tensor(states), torch.stack(masked)


def literal_lstm(lstm, tokens):
    h = c = torch.zeros(lstm.hidden_size, dtype=DOUBLE)
    for x in tokens:
        gates = lstm.weight_ih_l0 @ x + lstm.bias_ih_l0 + lstm.weight_hh_l0 @ h + lstm.bias_hh_l0
        i, f, g, o = gates.chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        yield h


def shaken(layer):
    """Move every parameter off its initial value, so that ones and zeros hide nothing."""
    with torch.no_grad():
        for parameter in layer.parameters():
            parameter.add_(0.15 * torch.randn_like(parameter))
    return layer


def leaf(*shape):
    return torch.randn(shape, dtype=DOUBLE, requires_grad=True)


def assert_same_with_gradients(actual, expected, layer, *inputs):
    assert_close(actual, expected, rtol=1e-9, atol=1e-11)
    leaves, direction = [*inputs, *layer.parameters()], torch.randn_like(actual)
    gradients = [
        torch.autograd.grad(output, leaves, direction, retain_graph=True, materialize_grads=True)
        for output in (actual, expected)
    ]
    assert_close(*gradients, rtol=1e-8, atol=1e-10)


MASK = torch.tensor([[1, 1, 1, 1], [1, 1, 0, 0], [0, 1, 0, 1], [0, 0, 0, 1]]).bool()


@pytest.mark.parametrize("mask", [MASK, None], ids=["padded", "whole"])
@pytest.mark.parametrize("mode", get_args(IGCRMode))
def test_igcr(mode, mask):
    layer = shaken(IGCR(6, 2, rational_dim=5, dropout=0, mode=mode, dtype=DOUBLE))
    intuitive, rational = leaf(4, 3, 6), leaf(4, 4, 5)
    real = torch.ones_like(MASK) if mask is None else mask
    literal = [literal_igcr(layer, intuitive[b], rational[b][real[b]]) for b in range(4)]
    expected = torch.stack([output for output, _ in literal])

    detailed, details = layer(intuitive, rational, mask, return_details=True)
    for actual in (layer(intuitive, rational, mask), detailed):
        assert_same_with_gradients(actual, expected, layer, intuitive, rational)
    for b, (_, decided) in enumerate(literal):
        found = {name: value[b] for name, value in details._asdict().items() if value is not None}
        for name, axis in (("attention", 2), ("reverse_attention", 1)):
            if name in found:
                assert not found[name].movedim(axis, 0)[~real[b]].any()
                found[name] = found[name].index_select(axis, real[b].nonzero()[:, 0])
        assert_close(found, decided)


@pytest.mark.parametrize(
    ("training", "epoch", "tau"), [(True, 0, 1.0), (True, 2, 0.25), (False, 2, 0.25)]
)
@pytest.mark.parametrize("mode", get_args(DC2FMode))
def test_dc2f(mode, training, epoch, tau):
    schedule = {"min_temperature": 0.125, "temperature_decay": 0.5}
    layer = DC2F(6, 3, image_dim=5, dropout=0, mode=mode, threshold=0.55, dtype=DOUBLE, **schedule)
    anneal(shaken(layer).train(training), epoch)
    text, image = leaf(8, 6), leaf(8, 5)
    literal = [literal_dc2f(layer, text[b], image[b], tau) for b in range(8)]
    expected, *decided = (
        None if column[0] is None else torch.stack(column) for column in zip(*literal, strict=True)
    )

    actual, details = layer(text, image, return_details=True)
    assert_same_with_gradients(actual, expected, layer, text, image)
    assert_close(list(details), decided)
    if mode in ("adaptive", "fixed"):
        assert details.states.unique().tolist() == [0, 1, 2]


def test_unmasked_dc2f_is_a_transformer_layer_on_two_tokens():
    ours = shaken(DC2F(8, 2, dropout=0, mode="unmasked"))
    theirs = torch.nn.TransformerEncoderLayer(8, 2, 32, dropout=0, batch_first=True)
    attention = theirs.self_attn
    attention.in_proj_weight.data = torch.cat(
        [ours.query.weight, ours.key.weight, ours.value.weight]
    )
    attention.in_proj_bias.data = torch.cat([ours.query.bias, torch.randn(8), ours.value.bias])
    attention.out_proj = ours.output
    theirs.linear1, theirs.linear2 = ours.feedforward[0], ours.feedforward[3]
    theirs.norm1, theirs.norm2 = ours.attention_norm, ours.feedforward_norm
    tokens = torch.randn(5, 2, 8)
    assert_close(ours(tokens[:, 0], tokens[:, 1]), theirs(tokens).mean(1))


def test_cue_tokens():
    layer, cues = CueTokens([2, 3, 1], 4, dtype=DOUBLE), leaf(3, 6)
    groups = list(zip(layer.projections, [slice(0, 2), slice(2, 5), slice(5, 6)], strict=True))
    expected = torch.stack(
        [torch.stack([linear(w, row[columns]).relu() for w, columns in groups]) for row in cues]
    )
    assert_same_with_gradients(layer(cues), expected, layer, cues)


@pytest.mark.parametrize("mask", [MASK, None], ids=["padded", "whole"])
def test_emotion_lstm(mask):
    layer, tokens = shaken(EmotionLSTM(5, 3, 4, dtype=DOUBLE)), leaf(4, 4, 5)
    real = torch.ones_like(MASK) if mask is None else mask
    sequences, summaries = [], []
    for b in range(4):
        row = tokens[b][real[b]]
        ahead = literal_lstm(layer.forwards, row)
        back = list(literal_lstm(layer.backwards, row.flip(0)))[::-1]
        states = [torch.cat(pair) for pair in zip(ahead, back, strict=True)]  # eq. 9
        alpha = softmax(linear(layer.score[2], linear(layer.score[0], h).tanh())[0] for h in states)
        weighted = [a * h for a, h in zip(alpha, states, strict=True)]
        sequences += [linear(layer.projection, len(row) * state) for state in weighted]
        summaries.append(sum(weighted))

    sequence, summary = layer(tokens, mask)
    assert_same_with_gradients(sequence[real], torch.stack(sequences), layer, tokens)
    assert_same_with_gradients(summary, torch.stack(summaries), layer, tokens)
    assert not sequence[~real].any()
