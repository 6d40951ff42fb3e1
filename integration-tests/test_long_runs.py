"""Both commands, stopped part of the way and run again."""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from affect_cues.cli import main as affect_cues
from click.testing import CliRunner
from cogsent_models import Model, load
from cogsent_models.app.cli import main as cogsent


def run(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_extract_goes_on_after_a_kill():
    texts = [f"post {number} is so good" + "!" * (number % 5) for number in range(4000)]
    pd.DataFrame({"text": texts}).to_csv("posts.csv", index=False)
    arguments = ["extract", "posts.csv", "--groups", "lex,sty", "-o"]
    Path("out.csv").write_text("older")
    code = "from affect_cues.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", code, *arguments, "out.csv"]) as process:
        while process.poll() is None and len(list(Path().glob("*.unfinished/*.chunk"))) < 2:
            time.sleep(0.005)
        process.kill()
    assert Path("out.csv").read_text() == "older"
    assert list(Path().glob("*.unfinished/*.chunk"))

    assert run(affect_cues, *arguments, "out.csv").exit_code == 0
    assert run(affect_cues, *arguments, "whole.csv").exit_code == 0
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["out.csv", "posts.csv", "whole.csv"]


def test_predict_goes_on_after_ctrl_c_unless_the_model_changed(make_posts, encoders, monkeypatch):
    posts = pd.DataFrame(make_posts(30))
    posts.to_csv("train.csv", index=False)
    options = [f"--{name.replace('_', '-')}={path}" for name, path in encoders.items()]
    assert run(cogsent, "train", "train.csv", "-o", "model", "--epochs", 1, *options).exit_code == 0
    posts.sample(200, replace=True, random_state=0).to_csv("posts.csv", index=False)
    real = Model.score

    def predict(out, stop_after=None):
        """The number of posts that the command scores."""
        done = []

        def counted(model, cells, bar):
            if len(done) == stop_after:
                raise KeyboardInterrupt
            done.extend(cells["text"])
            return real(model, cells, bar)

        monkeypatch.setattr(Model, "score", counted)
        result = run(cogsent, "predict", "posts.csv", "--model", "model", "-o", out)
        assert result.exit_code == (0 if stop_after is None else 1)
        return len(done)

    assert [predict("whole.csv"), predict("out.csv", 128), predict("out.csv")] == [200, 128, 72]
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()

    predict("out.csv", 128)
    monkeypatch.setenv("COGSENT_PRECISION", "float32")
    assert predict("out.csv") == 200

    predict("out.csv", 128)
    changed = load(Path("model").rename("before"))
    changed.saved.weights["network"]["blend.mixes.post.bias"] += 1
    changed.save("model")
    assert predict("out.csv") == 200
