"""Time the picture encoder on one core in each library that can run it in 8 bits.

python -m benchmarks.speed.runtimes MVSA_Single

It needs `pip install openvino nncf torchao`.
"""

import copy
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from affect_cues import open_onnx
from cogsent_models import load
from cogsent_models.encoders.converted import GRAPH
from tabulate import tabulate

from benchmarks.shared import made_up
from benchmarks.shared.record import write_result

ROUNDS = 4  # torchao is very slow without AVX-512


def in_torch(encoder):
    return torch.inference_mode()(lambda pixels: encoder(torch.tensor(pixels), None).numpy())


def in_onnx(path):
    session = open_onnx(path)
    return lambda pixels: session.run(None, {"inputs": pixels})[0]


def contenders(folder):
    import nncf
    import openvino
    from onnxruntime.quantization import quantize_dynamic
    from torchao.quantization import Int8DynamicActivationInt8WeightConfig, quantize_

    ours = load().featurizer.encoders["image"].converted.folder / GRAPH
    os.environ["COGSENT_PRECISION"] = "float32"
    exact = load().featurizer.encoders["image"]
    exact.write(folder / "exact")
    quantize_(
        (rounded := copy.deepcopy(exact)).model.encoder, Int8DynamicActivationInt8WeightConfig()
    )
    del (graph := onnx.load(folder / "exact" / GRAPH)).graph.value_info[:]
    quantize_dynamic(graph, folder / GRAPH, ["MatMul"], per_channel=True, reduce_range=True)
    core, settings = openvino.Core(), {"INFERENCE_NUM_THREADS": 1}
    (fixed := core.read_model(folder / "exact" / GRAPH)).reshape([1, 1, exact.size, exact.size, 3])
    compressed = nncf.compress_weights(fixed)
    compiled = core.compile_model(compressed, "CPU", settings)
    return {
        "torch, float32": in_torch(exact),
        "torchao": in_torch(rounded),
        "OpenVINO, weights in 8 bits": lambda pixels: compiled(pixels)[0],
        "ONNX Runtime's own quantiser": in_onnx(folder / GRAPH),
        "Ours: ONNX Runtime, a scale for each token": in_onnx(ours),
    }


def main(data):
    stream = load().featurizer.streams["image"]
    pictures = stream.prepare(made_up.posts(ROUNDS, None, data)["image"].tolist())
    with TemporaryDirectory() as folder:
        runners = contenders(Path(folder))
        seconds, summaries = np.zeros((len(runners), ROUNDS)), np.zeros((len(runners), ROUNDS, 768))
        for n, picture in enumerate(pictures):
            for row, runner in enumerate(runners.values()):
                began = time.perf_counter()
                summaries[row, n] = runner(picture.tokens[None])[0, 0]
                seconds[row, n] = time.perf_counter() - began
    errors = (summaries - summaries[0]).std((1, 2)) / summaries[0].std(0).mean()
    rows = zip(runners, 1000 * np.median(seconds, 1), errors, strict=True)
    body = f"""\
The times are medians over {ROUNDS} pictures, on which the libraries take turns. The error is that
of the picture's summary against float32, as a share of how much it differs between pictures. The
processor's widest instruction set is {torch.backends.cpu.get_cpu_capability()}.

{tabulate(rows, ["", "ms a picture", "error"], "github", floatfmt=("", ".0f", ".2f"))}"""
    command, used = (
        "python -m benchmarks.speed.runtimes MVSA_Single",
        ["onnxruntime", "openvino", "torchao"],
    )
    write_result("runtimes", "The picture encoder in other libraries", command, body, used)


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "CI": "true"}  # the last turns OpenVINO's telemetry off
    torch.set_num_threads(1)
    main(sys.argv[1])
