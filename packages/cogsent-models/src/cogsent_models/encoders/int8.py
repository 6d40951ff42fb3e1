"""Turn a float32 transformers model into one that exports to ONNX Runtime's 8-bit operators."""

import json
from typing import Any

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from cogsent_models.encoders.checkpoint import Checkpoint

FAMILIES = {"roberta", "siglip", "siglip_vision_model", "vit"}
"""The model types whose features rounding moves by about a tenth of their deviation. BERT's move
by twice that, so it stays in floating point, as do the types that were not measured."""
CHECKPOINTS = {"24a5c215c05396326d9d94811bc22ef6"}
"""The shipped multilingual encoder's digest. It moves by 0.05, and its family's base by 0.25."""
NARROWEST = 256
"""A smaller model gains too little to be worth converting."""
INT8_LINEAR = """
<domain: "cogsent", opset_import: ["" : 21, "com.microsoft" : 1]>
Int8Linear (x, evening, weight_levels, weight_steps, offsets) => (y) {
    nought = Constant <value_float = 0.0> ()
    tiny = Constant <value_float = 1e-12> ()
    one = Constant <value_float = 1.0> ()
    top = Constant <value_float = 255.0> ()
    last = Constant <value_ints = [-1]> ()

    flat = Flatten <axis = -1> (x)
    rows = Mul(flat, evening)
    least = ReduceMin <keepdims = 0> (rows, last)
    most = ReduceMax <keepdims = 0> (rows, last)
    low = Min(least, nought)
    high = Max(most, tiny)
    range = Sub(high, low)
    step = Div(range, top)
    below = Div(low, step)
    above = Neg(below)
    rounded = Round(above)
    zero = Cast <to = 2> (rounded)
    levels = QuantizeLinear <axis = 0> (rows, step, zero)
    sums = com.microsoft.MatMulIntegerToFloat(levels, weight_levels, one, weight_steps)

    shifts = Mul(rounded, step)
    shift = Unsqueeze(shifts, last)
    ones = Pow(shift, nought)
    factors = Concat <axis = 1> (shift, ones)
    column = Unsqueeze(step, last)
    scaled = Mul(sums, column)
    result = Gemm(factors, offsets, scaled)
    leading = Shape <end = -1> (x)
    shape = Concat <axis = 0> (leading, last)
    y = Reshape(result, shape)
}
"""
"""In ONNX's own text format. Tracing these steps in every layer takes several times as long."""


def suits(checkpoint: Checkpoint, noun: str) -> bool:
    config = checkpoint.open(noun, lambda own: json.loads((own / "config.json").read_bytes()))
    is_measured = config.get("model_type") in FAMILIES or checkpoint.digest in CHECKPOINTS
    return is_measured and config.get("hidden_size", NARROWEST) >= NARROWEST


def to_integers(model: Any) -> None:
    """In place. The model can then only be exported, for inputs that have no padding."""
    from transformers import AttentionInterface
    from transformers.activations import GELUTanh

    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear) and not name.startswith(("head", "pooler", "bridge")):
            model.set_submodule(name, Int8Linear(module.weight, module.bias))
        elif isinstance(module, GELUTanh):  # approximates this, and costs twice as much
            model.set_submodule(name, nn.GELU())
    if isinstance(words := model.get_input_embeddings(), nn.Embedding):
        words.half()
    AttentionInterface.register("onnx_runtime", _attend)
    model.set_attn_implementation("onnx_runtime")


class Int8Linear(nn.Module):
    """A frozen linear layer. Each token is rounded on its own scale, so no batch changes it.

    ONNX Runtime's own quantiser gives all tokens one scale, which doubles the error.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        # Inputs that run large have small weights. Evening the weights out shrinks those inputs,
        # which would otherwise take up a token's whole range.
        columns = torch.linalg.vector_norm(weight, dim=0)
        self.evening = nn.Buffer((columns / columns.median().clamp(min=1e-12)).clamp(min=0.05))
        weight = weight / self.evening
        # A CPU without VNNI adds the products of two neighbours in 16 bits, where they must fit.
        reach = torch.cat([weight, weight[:, :-1:2] + weight[:, 1::2]], 1).abs().amax(1)
        self.steps = nn.Buffer(reach.clamp(min=1e-10) / 127)
        self.levels = nn.Buffer((weight.T / self.steps).round().to(torch.int8).contiguous())
        sums = self.levels.sum(0) * self.steps
        self.offsets = nn.Buffer(torch.stack([-sums, 0 * sums if bias is None else bias]))

    def forward(self, x: Tensor) -> Tensor:
        inputs = [x, self.evening, self.levels, self.steps, self.offsets]
        shape = (*x.shape[:-1], len(self.steps))
        return symbolic("cogsent::Int8Linear", inputs, dtype=x.dtype, shape=shape, version=1)


def _attend(
    _: nn.Module, q: Tensor, k: Tensor, v: Tensor, mask: None, scaling: float, **__: Any
) -> tuple[Tensor, None]:
    inputs = [part.transpose(1, 2).flatten(2) for part in (q, k, v)]
    settings: Any = {"num_heads": q.shape[1], "scale": scaling}
    name, shape = "com.microsoft::MultiHeadAttention", inputs[0].shape
    return symbolic(name, inputs, settings, dtype=q.dtype, shape=shape, version=1), None
