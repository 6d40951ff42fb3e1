"""Two processes that share each batch train the model that one process does."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import torch
from cogsent_models import RECIPES, LabelledPosts, hardware, train
from safetensors.torch import load_file


def train_paper_recipe(folder, name):
    torch.cpu._is_avx512_bf16_supported = lambda: False  # compare without bfloat16's rounding
    assert hardware.encoder_dtype(torch.device("cpu")) == torch.float32
    paper = RECIPES["paper"]
    recipe = replace(
        paper,
        settings={"dim": 16, "dropout": 0.0},  # each process draws its own masks
        schedule=replace(
            paper.schedule, epochs=1, batch_size=13, micro_batch=4, learning_rate=1e-3
        ),
    )
    columns, encoders = json.loads((folder / "job.json").read_text())
    posts = LabelledPosts(columns["text"], columns["image"], labels=columns["label"])
    train(posts, recipe=recipe, progress=False, **encoders).save(folder / name)


def test_two_processes_give_what_one_gives(make_posts, encoders, tmp_path):
    (tmp_path / "job.json").write_text(json.dumps([make_posts(60), encoders]))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    alone = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    shared = alone | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": "2"}
    shared["GLOO_SOCKET_IFNAME"] = socket.if_nameindex()[0][1]  # the loopback interface
    command = [sys.executable, __file__, tmp_path]
    subprocess.run([*command, "one"], env=alone, check=True, timeout=300)
    ranks = [shared | {"RANK": rank, "LOCAL_RANK": rank} for rank in "01"]
    processes = [subprocess.Popen([*command, "two"], env=rank) for rank in ranks]
    try:
        assert [process.wait(300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()

    one, two = (load_file(tmp_path / name / "model.safetensors") for name in ("one", "two"))
    start = load_file(Path(encoders["text_encoder"]) / "model.safetensors")
    name = "embeddings.word_embeddings.weight"
    assert (one[f"text/{name}"] - start[name]).abs().max() > 1e-3
    torch.testing.assert_close(two, one, atol=1e-4, rtol=0)


if __name__ == "__main__":
    train_paper_recipe(Path(sys.argv[1]), sys.argv[2])
