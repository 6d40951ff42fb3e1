"""A folder stands in for the hub, and another for its cache on this machine."""

import hashlib
import json
import os
import shutil
from fnmatch import fnmatch
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
from affect_cues import InputError
from cogsent_models import load
from cogsent_models.encoders import hub
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.model.places import SHIPPED

COMMIT = "a" * 40


@pytest.fixture
def remote(monkeypatch, tmp_path, encoders):
    """It serves `remote.folder` under any name, or raises `remote.fault`."""
    remote = SimpleNamespace(folder=shutil.copytree(encoders["text_encoder"], tmp_path / "hub"))
    remote.fault, remote.asked, cache = None, [], tmp_path / "cache"

    def snapshot_download(name, *, revision, allow_patterns, local_files_only=False):
        if local_files_only:
            options = {"revision": revision, "cache_dir": cache, "local_files_only": True}
            return huggingface_hub.snapshot_download(name, **options)
        remote.asked.append(revision)
        if remote.fault:
            raise remote.fault
        copy = cache / f"models--{name.replace('/', '--')}" / "snapshots" / (revision or COMMIT)
        for file in remote.folder.rglob("*.*"):
            inside = file.relative_to(remote.folder)
            if any(fnmatch(str(inside), pattern) for pattern in allow_patterns):
                (copy / inside).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy / inside)
        return copy

    monkeypatch.setattr(hub, "snapshot_download", snapshot_download)
    monkeypatch.setattr(hub, "scan_cache_dir", lambda: huggingface_hub.scan_cache_dir(cache))
    return remote


def test_the_shipped_encoders_are_fetched_at_their_commits(remote):
    streams = json.loads((SHIPPED["shipped"] / "config.json").read_text())["streams"]
    shipped = [own for stream in streams.values() for own in stream["encoders"].values()]
    assert [Checkpoint(own["name"]).pinned().revision for own in shipped] == remote.asked
    assert remote.asked == [own["revision"] for own in shipped]


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "some/encoder"])
def test_what_prediction_fetched_serves_training_offline(remote, name):
    fetched = Checkpoint(name, hub.COMMITS.get(name, COMMIT)).folder()
    remote.fault = ConnectionError()
    assert Checkpoint(name).folder() == fetched


def test_a_copy_without_its_tokenizer_is_completed(remote):
    checkpoint = Checkpoint("some/encoder").pinned()
    for path in checkpoint.folder().glob("token*"):
        path.unlink()
    (encoder := TextEncoder(checkpoint, 128, False)).freeze({}, torch.device("cpu"))
    assert len(encoder.tokenize(["sad bus"])[0][0]) == 4


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (RuntimeError("407 Proxy Authentication Required"), "--text-encoder.*407 Proxy"),
        (PermissionError(13, "Permission denied", "/hub"), "Permission denied.*HF_HOME"),
    ],
)
def test_a_failed_download_names_its_cause(remote, fault, message):
    remote.fault = fault
    with pytest.raises(InputError, match=message):
        Checkpoint("some/encoder").folder()


def test_a_model_from_the_hub_uses_the_encoders_inside_it(remote, model, tmp_path):
    remote.folder = tmp_path / "whole"
    model.save(remote.folder, encoders=True)
    assert load("some/model").config.encoders["text"].name.endswith(f"{COMMIT}/text-encoder")
    load("some/model@" + "b" * 40)
    assert remote.asked == [None, "b" * 40]


@pytest.mark.parametrize("kept_by", ["the hub", "us"])
def test_damage_between_the_sampled_blocks_of_an_encoder_is_found(tmp_path, kept_by):
    content = bytes(2**20)
    (blob := tmp_path / hashlib.sha256(content).hexdigest()).write_bytes(content)
    (folder := tmp_path / "snapshot").mkdir()
    (folder / "model.safetensors").symlink_to(blob)
    if kept_by == "us":
        Checkpoint(str(folder)).copy_to(folder := tmp_path / "copy")
    checkpoint = Checkpoint(str(folder)).pinned()
    (folder / "model.safetensors").write_bytes(content[:-1] + b"x")
    os.utime(folder / "model.safetensors", (1, 1))  # some disks count only whole seconds
    with pytest.raises(InputError, match="damaged"):
        checkpoint.folder()
