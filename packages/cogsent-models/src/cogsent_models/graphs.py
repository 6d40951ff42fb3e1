"""Write a torch module as an ONNX graph."""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

OPSET = 21


def write_graph(
    module: nn.Module,
    path: Path,
    inputs: Mapping[str, tuple[Tensor, Sequence[str]]],
    outputs: Sequence[str],
    functions: Sequence[str] = (),
) -> None:
    """The weights go beside it, with `.data` after its name. `forward` takes `*inputs`.

    Each input has an example, and the names of its first axes, whose sizes may vary. `functions`
    define the operators of our own that it uses, as ONNX text.
    """
    from onnx.parser import parse_function
    from onnxscript import ir

    examples, axes = zip(*inputs.values(), strict=True)
    with _quietly():
        program = torch.onnx.export(
            module.eval(),
            examples,
            input_names=[*inputs],
            output_names=outputs,
            dynamic_shapes=(tuple(dict(enumerate(own)) for own in axes),),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # tracebacks, with the paths of this machine
    for text in functions:
        function = ir.serde.deserialize_function(parse_function(text))
        program.model.functions[function.identifier()] = function
    program.save(path, external_data=True)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter remarks on its own workings, in warnings and in logs."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), torch.inference_mode(False), torch.no_grad():
            yield
    finally:
        logging.disable(before)
