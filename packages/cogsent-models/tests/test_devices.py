"""Mistakes that only a GPU, a container or a shared process would show, found without one."""

import pytest
import torch
from accelerate import Accelerator
from affect_cues import InputError
from click.testing import CliRunner
from cogsent_models import hardware, load, model_names, model_settings, train
from cogsent_models.app.cli import main
from cogsent_models.layout import NetworkConfig, Shape
from cogsent_models.networks.batches import Batch, Modality
from cogsent_models.networks.network import Network
from cogsent_models.training.accelerator import own_state
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

META = torch.device("meta")


class OneDevice(TorchDispatchMode):
    """Fails as a GPU does where tensors of two devices meet. Meta tensors let some of that pass."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        tensors = [own for own in tree_leaves((args, kwargs)) if torch.is_tensor(own) and own.ndim]
        may_mix = function.__name__.startswith(("copy_", "index."))
        assert may_mix or len({own.device for own in tensors}) < 2, function
        return function(*args, **(kwargs or {}))


def on_meta(name):
    """Meta tensors have no values, which cignn, a solver and the training of s-ma look at."""
    settings = {"solver": False} if name == "cerebral" else {}
    shapes = {"text": Shape(None, 12), "image": Shape(5, 10)}
    network = Network(
        NetworkConfig(name, model_settings(name, "default", settings), shapes, 4),
        ("negative", "neutral", "positive"),
    )
    sides = {
        side: Modality(torch.zeros(3, cues), torch.zeros(3, 5, own.width), torch.ones(3, 5).bool())
        for (side, own), cues in zip(shapes.items(), (32, 33), strict=True)
    }
    return network.to(META), Batch(sides).to(META)


@pytest.mark.parametrize("name", sorted({*model_names()} - {"cignn"}))
def test_every_model_answers_on_its_own_device(name):
    network, batch = on_meta(name)
    with OneDevice():
        assert network.eval()(batch)["post"].is_meta


@pytest.mark.parametrize("name", sorted({*model_names()} - {"cignn", "s-ma"}))
def test_every_loss_stays_on_its_own_device(name):
    network, batch = on_meta(name)
    targets = dict.fromkeys(("post", "text", "image"), torch.zeros(3, 3, device=META))
    with OneDevice():
        assert network.train().head.loss(network.scale(batch), targets).is_meta


def test_training_neither_follows_nor_changes_an_earlier_accelerator(posts, quick, encoders):
    with own_state():
        theirs = Accelerator(cpu=True, mixed_precision="bf16")
        before = torch.get_rng_state()
        train(posts, recipe=quick, epochs=1, progress=False, **encoders)
        assert Accelerator(cpu=True).mixed_precision == theirs.mixed_precision == "bf16"
    assert torch.equal(torch.get_rng_state(), before)


def test_a_stray_rank_variable_does_not_lose_the_model(model, tmp_path, monkeypatch):
    monkeypatch.setenv("RANK", "8")
    model.save(tmp_path / "saved")
    (tmp_path / "a.csv").write_text(
        "text,label\n" + "".join(f"day {n},{n % 2}\n" for n in range(20))
    )
    arguments = [tmp_path / "a.csv", "-o", tmp_path / "trained", "--model", "majority"]
    assert CliRunner().invoke(main, ["train", *map(str, arguments)]).exit_code == 0
    assert len(list(tmp_path.glob("*/model.safetensors"))) == 2


def test_the_cpu_can_be_chosen(saved, monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    monkeypatch.setenv("COGSENT_DEVICE", "")
    arguments = ["predict", "--text", "sad", "--model", str(saved), "--device"]
    assert CliRunner().invoke(main, [*arguments, "cpu"]).exit_code == 0
    monkeypatch.setenv("COGSENT_DEVICE", "cuda")
    with pytest.raises(InputError, match="no device 'cuda'. Choose cpu or mps"):  # noqa: RUF043
        load(saved)


def test_the_encoders_keep_to_a_containers_cores(saved, monkeypatch):
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    monkeypatch.setattr(hardware, "thread_count", lambda: 1)
    load(saved)
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert after == 1
