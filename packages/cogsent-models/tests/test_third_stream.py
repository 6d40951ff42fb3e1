"""A made-up stream and a model that reads it work everywhere, with no other file changed."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner
from cogsent_models import (
    Head,
    LabelledPosts,
    Reading,
    Stream,
    load,
    register_model,
    register_stream,
    train,
    write_report,
)
from cogsent_models.app.cli import main
from cogsent_models.networks.registry import MODELS
from cogsent_models.streams.stream import STREAMS

DEGREES = {"negative": -5, "neutral": 10, "positive": 25}


class Weather(Stream):
    column, groups = "temperature", {"warmth": ["degrees", "frost"]}

    def read(self, cells):
        return [self.measure(float(cell)) if cell else self.missing() for cell in cells]

    def measure(self, degrees):
        tokens = np.sin(np.arange(8, dtype=np.float32) * degrees / 50).reshape(2, 4)
        return Reading(np.array([degrees, degrees < 0], np.float32), tokens)


class Forecaster(Head):
    streams = ("weather",)

    def __init__(self, settings, shapes):
        super().__init__(settings, shapes)
        self.linear = torch.nn.Linear(2 + shapes.weather_width, len(shapes.classes))

    def forward(self, batch):
        return self.linear(torch.cat([batch.weather.cues, batch.weather.tokens[:, 1]], dim=1))

    def extras(self, batch, probabilities):
        return {"reason": ["frost" if cues[1] > 0 else "no frost" for cues in batch.weather.cues]}


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for registry in (STREAMS, MODELS):
        monkeypatch.setattr(registry, "classes", dict(registry.classes))
    register_stream("weather")(Weather)
    register_model("forecaster")(Forecaster)


def test_cogsent_reads_it_beside_the_text_and_the_picture(posts, quick, encoders, tmp_path):
    labels = np.random.default_rng(0).permutation(posts.labels)  # only the weather tells them
    own = LabelledPosts(
        posts.texts, posts.images, labels=labels, temperatures=map(DEGREES.get, labels)
    )
    groups = ["aff", "lex", "sty", "face", "chr", "str", "warmth"]
    settings = {"cue_groups": groups, "encoded": ["text", "image", "weather"]}
    train(own, recipe=quick, settings=settings, progress=False, **encoders).save(tmp_path / "model")

    model = load(tmp_path / "model")
    results = model.predict(["the bus"] * 4, temperatures=[-5, 10, 25, None])
    assert (
        results["prediction"][:3].tolist()
        == results["weather_sentiment"][:3].tolist()
        == [*DEGREES]
    )
    assert results["status"].tolist() == ["ok"] * 3 + ["no temperature"]
    why = model.explain("the bus", posts.images[0], temperature=25)
    effects = {part.name: part.effects["positive"] for part in why.parts}
    assert max(effects, key=effects.get) in ("weather", "warmth")
    assert why.baseline["positive"] + sum(effects.values()) == pytest.approx(
        why.confidence, abs=1e-4
    )
    assert "Warmth" in str(why)


def test_a_model_of_it_alone_goes_through_the_commands_and_gives_its_reason(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = [*DEGREES] * 20
    pd.DataFrame({"temperature": map(DEGREES.get, labels), "label": labels}).to_csv("posts.csv")
    for command in (
        "train posts.csv -o m --model forecaster",
        "predict posts.csv -o r.csv --model m",
    ):
        assert CliRunner().invoke(main, command).exit_code == 0
    results = pd.read_csv("r.csv")
    assert results["prediction"].tolist() == labels
    assert results["reason"][:2].tolist() == ["frost", "no frost"]
    write_report("r.csv", "report.html", model=load("m"), examples=1)
    assert "Reason: frost" in (tmp_path / "report.html").read_text("utf-8")


def test_reading_the_cache_and_the_results_table_import_no_torch():
    program = """
import sys, numpy as np, cogsent_models.posts
from affect_cues import Sources
from cogsent_models.results.table import results_table
from cogsent_models.results.tasks import Classes
from cogsent_models.streams.featurizer import Featurizer
from cogsent_models.streams.stream import StreamConfig
featurizer = Featurizer({"text": StreamConfig(), "image": StreamConfig()}, Sources())
[text], [image] = featurizer.read("text", ["hi"]), featurizer.read("image", [np.zeros((9, 9, 3))])
table = results_table(Classes(), {"post": np.array([[0.2, 0.8]])}, ["a", "b"], ["ok"])
print(len(text.cues), len(image.cues), table["prediction"][0], "torch" in sys.modules)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program]).split() == b"32 33 b False".split()
    )
