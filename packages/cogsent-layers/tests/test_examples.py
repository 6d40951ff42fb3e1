import doctest
import re
import runpy
from pathlib import Path

import pytest
import torch
from cogsent_layers import cue_tokens, dc2f, emotion_lstm, igcr, purification, rotary, wavelets

PACKAGE = Path(__file__).parents[1]


def test_plain_pytorch():
    assert runpy.run_path(str(PACKAGE / "examples/plain_pytorch.py"))["accuracy"] > 0.9


def test_transformers_trainer():
    result = runpy.run_path(str(PACKAGE / "examples/transformers_trainer.py"))
    assert result["accuracy"] > 0.85  # either modality alone gives less than 0.8
    assert result["reloaded"].fuse.temperature.item() == pytest.approx(0.8**2)


def test_mosi_on_made_up_features_of_which_only_the_text_shows_the_label(tmp_path):
    labels = torch.arange(300) % 2
    for name in ("text", "audio", "video"):
        (tmp_path / name).mkdir()
        for part in ("train", "test"):
            features = torch.randn(300, 4) + 3 * labels[:, None] * (name == "text")
            rows = (
                ",".join(map(str, own)) for own in torch.column_stack([features, labels]).tolist()
            )
            (tmp_path / name / f"{name}_{part}0.csv").write_text("\n".join(rows))
    compare = runpy.run_path(str(PACKAGE / "examples/mosi.py"))["compare"]
    clean, text, audio, _ = dict(compare(tmp_path, seeds=1))["DC²F"][0]
    assert min(clean, audio) > 0.9 > text


def test_readme():
    code = re.findall(r"```python\n(.*?)```", (PACKAGE / "README.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(code), names)
    assert names["fused"].shape == (4, 256)


@pytest.mark.parametrize(
    "module", [cue_tokens, dc2f, emotion_lstm, igcr, purification, rotary, wavelets]
)
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed
