import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from affect_cues import InputError
from click.testing import CliRunner
from cogsent_models import ExportedModel, LabelledPosts, load, train, write_report
from cogsent_models.app.cli import main
from cogsent_models.model import exporting
from cogsent_models.model.exported import network_inputs
from cogsent_models.streams.picture_words import GATE

LEFT_OUT = Path(__file__).parents[1] / "without-torch.txt"
WITHOUT_TORCH = """
import sys
from importlib.machinery import PathFinder
hidden = open(sys.argv[3]).read().replace("scikit-learn", "sklearn").replace("-", "_").split("\\n")
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)

from cogsent_models import load
from cogsent_models.app.cli import main
from cogsent_models.app.server.access import Access
from cogsent_models.app.server.app import create_app
from cogsent_models.app.server.limits import Limits
from fastapi.testclient import TestClient

app = create_app(load(sys.argv[1]), Access("127.0.0.1", None), Limits())
client = TestClient(app, "http://127.0.0.1")
for path in ("predict", "explain"):
    print(client.post(f"/api/{path}", data={"text": "awful day"}).text)
print("answers" if 'data-explains="false"' in client.get("/").text else "explains")
print(client.post("/api/report", files={"table": ("a.csv", "text\\nsad")}).text)
for command in ("predict", "evaluate"):
    main([command, sys.argv[2], "--model", sys.argv[1]], standalone_mode=False)
main(["predict", "--text", "hello"])
"""


@pytest.fixture(scope="module", autouse=True)
def in_float32():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COGSENT_PRECISION", "float32")
        yield


@pytest.fixture(scope="module")
def source(model, in_float32):
    """It reads the words of every picture."""
    import torch

    gate = {"weight": torch.zeros(32), "bias": torch.ones(())}
    return type(model)(replace(model.saved, weights=model.saved.weights | {GATE: gate}))


@pytest.fixture(scope="module")
def folder(source, tmp_path_factory):
    source.save((place := tmp_path_factory.mktemp("export")) / "source")
    arguments = ["export", "--model", str(place / "source"), "-o", str(place / "first")]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    return (place / "first").rename(place / "moved")


def test_it_gives_the_table_of_its_source(folder, source, unseen):
    texts = [*unseen.texts[:8], None, None, "love " * 300 + "hate", "hate", "love"]
    images = [*unseen.images[:9], None, None, b"no picture", unseen.images[:3]]
    exported = load(folder)
    assert isinstance(exported, ExportedModel)
    for given in ({"texts": texts, "images": images}, {"texts": texts[:1]}, {"images": images}):
        ours, theirs = exported.predict(**given), source.predict(**given)
        assert "image_text" in ours
        pd.testing.assert_frame_equal(ours, theirs, atol=5e-3)


def test_it_predicts_evaluates_and_serves_with_no_torch(folder, tmp_path):
    (table := tmp_path / "a.csv").write_text("text,label\nthe bus awful,negative\n")
    command = [sys.executable, "-c", WITHOUT_TORCH, folder, table, LEFT_OUT]
    done = subprocess.run(command, capture_output=True, text=True)
    answer, refusal, page, report, *rows = done.stdout.splitlines()
    assert json.loads(answer)["prediction"] in load(folder).classes
    assert "gives no explanations" in refusal
    assert page == "answers"
    assert "pip install plotly" in report
    assert pd.read_csv(io.StringIO("\n".join(rows[:2])))["status"].tolist() == ["ok"]
    assert "accuracy" in done.stdout.lower()
    assert done.stderr.splitlines()[-1].startswith("Error: This install has no torch")


def test_a_clip_gets_a_note_and_the_rest_of_its_post_an_answer(folder):
    results = load(folder).predict(["awful", "awful", None], videos=["a.mp4", None, "a.mp4"])
    assert results["status"].str.contains("reads no videos").tolist() == [True, False, True]
    assert results["prediction"].notna().tolist() == [True, True, False]
    several = load(folder).predict(["awful"], videos=[("a.mp4", "b.mp4")])
    assert "reads no videos" in several["status"][0]


def test_its_report_says_why_nothing_is_explained(folder, unseen, tmp_path):
    pd.DataFrame({"text": unseen.texts}).to_csv(tmp_path / "a.csv")
    write_report(tmp_path / "a.csv", tmp_path / "a.html", model=load(folder))
    assert "gives no explanations" in (tmp_path / "a.html").read_text("utf-8")


def test_the_folder_describes_its_graph_and_holds_no_traceback(folder):
    page, session = (folder / "README.md").read_text("utf-8"), load(folder).session
    assert all(f"`{own.name}`" in page for own in session.get_inputs())
    assert not any(b"site-packages" in own.read_bytes() for own in folder.rglob("*.onnx"))


@pytest.mark.parametrize(
    "name", ["network.onnx", "text-encoder/tokenizer.json", "text-encoder/encoder.onnx.data"]
)
@pytest.mark.parametrize("harm", [lambda path: path.write_text("cut"), lambda path: path.unlink()])
def test_damage_is_named(folder, tmp_path, name, harm):
    harm(shutil.copytree(folder, tmp_path / "copy") / name)
    with pytest.raises(InputError, match="is damaged"):
        load(tmp_path / "copy").predict(["a text that no cache has seen"])


def test_what_needs_the_source_says_so(folder, posts, tmp_path):
    for work in (lambda: load(folder).save(tmp_path / "a"), lambda: train(posts, start=folder)):
        with pytest.raises(InputError, match="the model that it was made from"):
            work()


def test_a_model_that_reasons_is_refused_and_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="such as a proof"):
        load("emotions").export(tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_score_keeps_its_scale(posts, quick, encoders, tmp_path):
    ratings = LabelledPosts(posts.texts, labels=[100 * (n % 3) + 0.5 for n in range(len(posts))])
    model = train(ratings, task="score", recipe=quick, epochs=1, progress=False, **encoders)
    exporting._write_network(model, tmp_path)
    read = list(model.read({"text": posts.texts[:4]}))
    inputs = network_inputs(read, model.config.network.shapes)
    [scores] = exporting.open_onnx(tmp_path / "network.onnx").run(["post"], inputs)
    np.testing.assert_allclose(scores[:, 0], model.predict(posts.texts[:4])["prediction"], atol=0.1)
