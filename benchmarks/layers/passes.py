"""Time the forward and backward pass of DC²F and IGCR against torch's own Transformer layer."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

import torch
from cogsent_layers import DC2F, IGCR
from torch import Tensor, nn

from benchmarks.shared.record import write_result

HEADS, BATCHES = 8, (1, 64, 1024)
CUE_TOKENS, TOKENS = 3, 32
SEQUENCES = [(1, (32, 50, 50)), (16, (32, 50, 50)), (8, (32, 197)), (4, (50, 375, 500))]
SECONDS, LEAST_ROUNDS = 0.5, 5


def step(layer: nn.Module, *inputs: Tensor | list[Tensor], **options: object) -> Callable[[], None]:
    tensors = inputs[0] if isinstance(inputs[0], list) else inputs
    leaves = [*layer.parameters(), *(x for x in tensors if x.requires_grad)]

    def run() -> None:
        output = layer(*inputs, **options)
        output = output[0] if isinstance(output, tuple) else output
        torch.autograd.grad(output, leaves, torch.ones_like(output))

    return run


def milliseconds(*steps: Callable[[], None]) -> list[float]:
    """Median times. The steps take turns, so that a slow spell falls on all of them."""
    rounds, deadline = [], perf_counter() + SECONDS
    while len(rounds) <= LEAST_ROUNDS or perf_counter() < deadline:
        rounds.append([])
        for run in steps:
            start = perf_counter()
            run()
            rounds[-1].append(1000 * (perf_counter() - start))
    return [median(times) for times in zip(*rounds[1:], strict=True)]  # round 0 warms up


def leaf(*shape: int) -> Tensor:
    return torch.randn(shape, requires_grad=True)


def transformer(dim: int, dropout: float) -> nn.Module:
    return nn.TransformerEncoderLayer(dim, HEADS, 4 * dim, dropout, batch_first=True)


def dc2f_row(dim: int, dropout: float, batch: int) -> str:
    ours, theirs = milliseconds(
        step(DC2F(dim, HEADS, dropout=dropout), leaf(batch, dim), leaf(batch, dim)),
        step(transformer(dim, dropout), leaf(batch, 2, dim)),
    )
    return f"| {dim} | {dropout} | {batch} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |"


def sequences_row(dim: int, dropout: float, batch: int, lengths: tuple[int, ...]) -> str:
    masks = [torch.arange(own) < torch.randint(own // 2, own + 1, (batch, 1)) for own in lengths]
    layer = DC2F(dim, HEADS, modalities=len(lengths), dropout=dropout)
    padding = ~torch.cat(masks, 1)
    ours, theirs = milliseconds(
        step(layer, [leaf(batch, own, dim) for own in lengths], masks=masks),
        step(transformer(dim, dropout), leaf(*padding.shape, dim), src_key_padding_mask=padding),
    )
    cells = dim, dropout, batch, " + ".join(map(str, lengths)), f"{ours:.1f}", f"{theirs:.1f}"
    return f"| {' | '.join(map(str, cells))} | {ours / theirs:.2f} |"


def igcr_row(dim: int, batch: int) -> str:
    layer, rational = IGCR(dim, HEADS), leaf(batch, TOKENS, dim)
    mask = torch.arange(TOKENS) < torch.randint(1, TOKENS + 1, (batch, 1))
    inputs = leaf(batch, CUE_TOKENS, dim), rational, mask
    fused, detailed = milliseconds(step(layer, *inputs), step(layer, *inputs, return_details=True))
    return f"| {dim} | {batch} | {fused:.2f} | {detailed:.2f} |"


def main() -> None:
    torch.manual_seed(0)
    lines = [
        "Milliseconds for a forward and a backward pass, as medians, in training mode, eager, in "
        f"float32, with {HEADS} heads and {torch.get_num_threads()} threads.",
        "\n## DC²F\n",
        "The adaptive mode against `nn.TransformerEncoderLayer` on two tokens, at the same width, "
        "feed-forward width and dropout.\n",
        "| width | dropout | batch | DC²F | Transformer layer | ratio |",
        "| --- | --- | --- | --- | --- | --- |",
        *(
            dc2f_row(dim, dropout, batch)
            for dim in (32, 64, 128, 256, 768)
            for dropout in (0.1, 0.0)
            for batch in BATCHES
        ),
        "\n## DC²F on sequences\n",
        "The same comparison on padded sequences. Torch's layer gets them joined into one.\n",
        "| width | dropout | batch | tokens | DC²F | Transformer layer | ratio |",
        "| --- | --- | --- | --- | --- | --- | --- |",
        *(
            sequences_row(dim, dropout, batch, lengths)
            for dim in (64, 256, 768)
            for dropout in (0.1, 0.0)
            for batch, lengths in SEQUENCES
        ),
        "\n## IGCR\n",
        f"{CUE_TOKENS} intuitive tokens and {TOKENS} padded rational ones, dropout 0.1.\n",
        "| width | batch | fused | with `return_details` |",
        "| --- | --- | --- | --- |",
        *(igcr_row(dim, batch) for dim in (128, 256) for batch in BATCHES),
    ]
    write_result(
        "layers",
        "Speed of the layers",
        "python -m benchmarks.layers.passes",
        "\n".join(lines),
        ["torch"],
    )


if __name__ == "__main__":
    main()
