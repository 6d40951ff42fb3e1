import doctest
import re
import runpy
from pathlib import Path

import pytest
from cogsent_layers import cue_tokens, dc2f, emotion_lstm, igcr, purification, rotary, wavelets

PACKAGE = Path(__file__).parents[1]


def test_plain_pytorch():
    assert runpy.run_path(str(PACKAGE / "examples/plain_pytorch.py"))["accuracy"] > 0.9


def test_transformers_trainer():
    result = runpy.run_path(str(PACKAGE / "examples/transformers_trainer.py"))
    assert result["accuracy"] > 0.85  # either modality alone gives less than 0.8
    assert result["reloaded"].fuse.temperature.item() == pytest.approx(0.8**2)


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
