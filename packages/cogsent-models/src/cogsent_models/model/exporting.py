"""Write a model as ONNX graphs, in a folder that describes itself."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from affect_cues import InputError, open_onnx
from jinja2 import Template
from torch import Tensor, nn

from cogsent_models.arrays import chunks, digest
from cogsent_models.encoders.checksums import record_checksum
from cogsent_models.encoders.converted import GRAPH
from cogsent_models.graphs import write_graph
from cogsent_models.hardware import precisions
from cogsent_models.model import places
from cogsent_models.model.exported import NETWORK, NETWORK_FILES, ExportRecord, network_inputs
from cogsent_models.model.in_torch import TorchPredictor
from cogsent_models.networks.batches import Batch, Modality
from cogsent_models.networks.head import Head
from cogsent_models.networks.network import Network
from cogsent_models.streams.featurizer import Post
from cogsent_models.streams.picture_words import GATE
from cogsent_models.streams.stream import STREAMS, Reading

CPU = torch.device("cpu")
README = Path(__file__).with_name("exported_readme.md.jinja")


def export(model: TorchPredictor, folder: str | PathLike[str]) -> None:
    config, weights = model.config, model.saved.weights
    if lacks := [*_lacks(model)]:
        raise InputError(
            f"This model cannot be exported, as an export has no {' or '.join(lacks)}."
        )
    with places.new_folder(folder) as draft:
        _write_network(model, draft)
        for name in config.encoders:
            encoder, place = model.featurizer.encoders[name], draft / places.ENCODER.format(name)
            if encoder.converted:
                shutil.copytree(encoder.converted.folder, place)
            else:
                with _or_refusing(f"its encoder {encoder.checkpoint.name}"):
                    encoder.write(place)
                    open_onnx(place / GRAPH)
        gate: Any = {n: own.squeeze().tolist() for n, own in weights.get(GATE, {}).items()} or None
        key = digest(model.weights_digest, config.encoders, "int8" in precisions(CPU))
        record = ExportRecord(1, key, model.unknown, gate)
        places.describe(config, draft, **{places.EXPORT: asdict(record)})
        cues = {name: STREAMS[name].cue_names() for name in config.network.shapes}
        page = Template(README.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True)
        (draft / "README.md").write_text(page.render(model=model, cues=cues, gate=gate), "utf-8")


def _lacks(model: TorchPredictor) -> Iterator[str]:
    config = model.config
    if type(model.network.head).extras is not Head.extras:
        yield f"way to work out the further columns of {config.network.model}, such as a proof"
    if others := [name for name in config.network.shapes if name not in ("text", "image")]:
        yield f"reader of {' and '.join(others)}"
    if any(stream.settings.get("prompts") for stream in config.streams.values()):
        yield "prompts after its texts"
    if config.sources.aff != "builtin":
        yield f"transformers to run {config.sources.aff} for its aff cues"


def _write_network(model: TorchPredictor, folder: Path) -> None:
    """A graph keeps only the branches that its example took, so other posts check it."""
    shapes = model.config.network.shapes
    network = Network(model.config.network, model.config.classes)
    network.load_state_dict(model.network.state_dict())
    inputs = {}
    for name, own in network_inputs(_made_up(model, 5), shapes).items():
        stream, _, part = name.partition("_")
        varies = part != "cues" and not shapes[stream].length
        inputs[name] = torch.from_numpy(own), ["posts", *[f"{stream}_length"] * varies]
    with _or_refusing(f"its network, {model.config.network.model}"):
        write_graph(_Flat(network), folder / NETWORK, inputs, model.judged)
        session = open_onnx(folder / NETWORK)
        for posts in (_made_up(model, 9), _made_up(model, 1)):
            outputs = session.run(None, network_inputs(posts, shapes))
            for ours, theirs in zip(outputs, model.run(posts)[0].values(), strict=True):
                np.testing.assert_allclose(ours, theirs, 0.01, 0.01)
    for name in NETWORK_FILES:
        record_checksum(folder / name)


@contextmanager
def _or_refusing(part: str) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError):
        raise
    except Exception as error:  # the exporter's and the runtime's errors share no class
        raise InputError(
            f"This model cannot be exported, as ONNX cannot express a step of {part}. A model "
            "with the default network and encoders can be."
        ) from error


def _made_up(model: TorchPredictor, count: int) -> list[Post]:
    """Posts of several lengths, of which some lack a stream."""
    random, posts = np.random.default_rng(count), [dict[str, Reading]() for _ in range(count)]
    for place, (name, shape) in enumerate(model.config.network.shapes.items()):
        for number, post in enumerate(posts):
            cues = random.random(len(STREAMS[name].cue_names()), np.float32)
            tokens = random.normal(0, 0.3, (shape.length or number + 3, shape.width))
            whole = Reading(cues, tokens.astype(np.float16))
            post[name] = STREAMS[name].missing() if number == place + 1 else whole
    return [*posts]


class _Flat(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        streams = zip(self.network.scalers, chunks(inputs, 3), strict=True)
        return [*self.network(Batch({name: Modality(*own) for name, own in streams})).values()]
