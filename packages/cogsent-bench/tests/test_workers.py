import importlib

import torch
from cogsent_bench.workers import Workers

STAND_IN = """
import os
from dataclasses import dataclass
from pathlib import Path

@dataclass
class Run:
    file: Path

    def execute(self, progress):
        if self.file.name == "dies":
            os._exit(1)
        self.file.write_text(f"{os.getpid()} {os.environ['CUDA_VISIBLE_DEVICES']}")

    def fail(self, reason):
        self.file.write_text(reason)
"""


def test_each_gpu_has_a_lasting_process_and_a_death_fails_one_run(install, tmp_path, monkeypatch):
    install("stand_in", STAND_IN, "")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    runs = [importlib.import_module("stand_in").Run(tmp_path / n) for n in ["dies", *"abcdef"]]
    with Workers(None) as workers:
        assert str(workers) == "2 at a time on GPU 3, 5"
        assert len([*workers.run(runs[:1]), *workers.run(runs[1:])]) == 7
    assert "Its process died" in runs[0].file.read_text()
    places = {run.file.read_text() for run in runs[1:]}
    assert sorted(place.split()[1] for place in places) == ["3", "5"]
