"""Every variant under torch's compiler, exporters, low precision and data parallelism."""

import copy
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import onnxruntime
import pytest
import torch
from cogsent_layers import IGCR, EmotionLSTM, anneal
from torch.export import Dim
from torch.testing import assert_close

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
half_precisions = pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def with_gradients(layer, output):
    return output, torch.autograd.grad(output[:, 0].sum(), list(layer.parameters()))


def dynamic_shapes(layer):
    batch = {0: Dim("batch")}
    rest = batch | {1: Dim("length")} if isinstance(layer, IGCR) else batch
    return batch, rest, rest


def test_compiles_to_one_graph(build, inputs_for):
    layer = build()
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    inputs = inputs_for(layer)
    assert_close(with_gradients(layer, compiled(*inputs)), with_gradients(layer, layer(*inputs)))

    compiled = torch.compile(layer.eval(), fullgraph=True, backend="eager")
    assert_close(compiled(*inputs, return_details=True), layer(*inputs, return_details=True))


@devices
@pytest.mark.parametrize("name", ["igcr-intuition_guided", "dc2f-adaptive"])
def test_inductor_agrees_and_annealing_does_not_recompile(variants, inputs_for, name, device):
    layer = variants[name](device=device)
    compiled, inputs = torch.compile(layer, fullgraph=True), inputs_for(layer)
    compiled(*inputs)
    anneal(compiled, 4)
    with torch.compiler.set_stance("fail_on_recompile"):
        actual = with_gradients(layer, compiled(*inputs))
    assert_close(actual, with_gradients(layer, layer(*inputs)), rtol=1e-4, atol=1e-4)


def test_exports_to_torch_and_onnx_with_dynamic_batch_and_length(build, inputs_for):
    layer = build().eval()
    program = torch.export.export(layer, inputs_for(layer), dynamic_shapes=dynamic_shapes(layer))
    model = torch.onnx.export(program, verbose=False).model_proto.SerializeToString()
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    exported = program.module()

    for batch, length in [(1, 1), (9, 7)]:
        inputs = inputs_for(layer, batch, length)
        feed = {node.name: x.numpy() for node, x in zip(session.get_inputs(), inputs, strict=True)}
        assert_close(exported(*inputs), layer(*inputs))
        assert_close(torch.from_numpy(session.run(None, feed)[0]), layer(*inputs))


@devices
@half_precisions
@pytest.mark.parametrize("autocast", [True, False], ids=["autocast", "cast"])
def test_half_precision_stays_close(build, inputs_for, device, dtype, autocast):
    layer = build(device=device)
    first, second, mask = inputs = inputs_for(layer)
    expected = layer(*inputs)
    if not autocast:
        layer, inputs = layer.to(dtype), (first.to(dtype), second.to(dtype), mask)
    with torch.autocast(device, dtype, enabled=autocast):
        outputs = layer(*inputs), layer(*inputs, return_details=True)[0]
    for output in outputs:
        assert_close(output.float(), expected, rtol=0, atol=8 * torch.finfo(dtype).eps)
    assert all(gradient.isfinite().all() for gradient in with_gradients(layer, sum(outputs))[1])


def test_large_activations_do_not_overflow_under_float16_autocast(build, inputs_for):
    layer = build()
    first, second, mask = inputs_for(layer)
    with torch.autocast("cpu", torch.float16):
        output = layer((500 * first).half(), (500 * second).half(), mask)
    assert output.isfinite().all()


@needs_gpu
def test_a_gpu_agrees_with_the_cpu(build, inputs_for):
    layer = build()
    inputs, moved = inputs_for(layer), copy.deepcopy(layer).cuda()
    actual = with_gradients(moved, moved(*(tensor.cuda() for tensor in inputs)))
    expected = with_gradients(layer, layer(*inputs))
    assert_close(actual, expected, check_device=False, rtol=1e-4, atol=1e-4)


@needs_gpu
def test_the_lstm_on_a_gpu_agrees_with_the_cpu():
    layer, tokens, mask = EmotionLSTM(5, 3, 4), torch.randn(4, 6, 5), torch.rand(4, 6) < 0.6
    expected = layer(tokens, mask)
    actual = layer.cuda()(tokens.cuda(), mask.cuda())
    assert_close(actual, expected, check_device=False, rtol=1e-3, atol=1e-3)


def test_two_ddp_processes_train_every_variant(variants, tmp_path):
    loopback = socket.if_nameindex()[0][1]
    command = [sys.executable, Path(__file__).with_name("ddp_rank.py"), tmp_path / "store"]
    launch = partial(
        subprocess.check_output,
        env=os.environ | {"GLOO_SOCKET_IFNAME": loopback},
        text=True,
        timeout=600,
    )
    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(launch, [[*command, rank] for rank in "01"])
    assert [report.split()[-len(variants) :] for report in reports] == [list(variants)] * 2
