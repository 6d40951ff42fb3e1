"""The manual's examples run, with tiny encoders in place of the real ones."""

import json
import re
import shlex
import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from affect_cues.cli import main as affect_cues
from click.testing import CliRunner
from cogsent_bench.cli import main as bench
from cogsent_models import RECIPES, LabelledPosts, train
from cogsent_models.app.cli import main as cogsent
from cogsent_models.model import places
from cogsent_models.networks import registry
from cogsent_models.streams.stream import STREAMS
from PIL import Image

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("packages/*/README.md"), *ROOT.glob("docs/*.md")]
COMMANDS = {"cogsent": cogsent, "affect-cues": affect_cues, "cogsent-bench": bench}
OUTSIDE = re.compile(
    r"MVSA|HFM|runs/|monologg|deepface|--ray|cogsent (serve|export)|--model exported|bench table"
    r"|ds-tafnet"
)
"""Examples that need a data set, a download, a server or an export, which other tests cover."""


def examples(page):
    """The page's Python blocks, and its commands as lists of words."""
    for kind, block in re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for example in [block] if kind == "python" else block.replace("\\\n", "").splitlines():
            if OUTSIDE.search(example):
                continue
            if kind == "python":
                yield example
            elif example.partition(" ")[0] in COMMANDS:
                yield shlex.split(re.sub(r" \[-[^]]*]", "", example), comments=True)


def write_exports(place):
    """One post in each platform's layout. Its picture is a path, so that nothing is fetched."""
    text, image = "a lovely day", str(place / "a.jpg")
    tweet = {"full_text": text, "extended_entities": {"media": [{"media_url_https": image}]}}
    post = {"record": {"text": text}, "embed": {"images": [{"fullsize": image}]}}
    link = {"title": text, "selftext": "", "url": image}
    note = {"content": f"<p>{text}</p>", "attachment": [{"url": "/a.jpg"}]}
    album = {"title": text, "media": [{"uri": "a.jpg", "title": ""}]}
    exports = {
        "data/tweets.js": f"window.YTD.tweets.part0 = {json.dumps([{'tweet': tweet}])}",
        "feed.json": json.dumps({"feed": [{"post": post}]}),
        "listing.json": json.dumps({"data": {"children": [{"data": link}]}}),
        "reddit/posts.csv": f"id,title,url,body\n1,{text},,\n",
        "outbox.json": json.dumps({"orderedItems": [{"object": note}]}),
        "result.json": json.dumps({"messages": [{"text": text, "photo": "a.jpg"}]}),
        "your_instagram_activity/media/posts_1.json": json.dumps([album]),
    }
    for name, content in exports.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_text(content)


@pytest.fixture(scope="module")
def files(make_posts, encoders, write_clip, head, tmp_path_factory):
    """A folder with all that the examples name."""
    place, table = tmp_path_factory.mktemp("manual"), pd.DataFrame(make_posts(24))
    for name in ("posts", "labelled", "other"):
        table.assign(date="2024-03-15", brand="a").to_csv(place / f"{name}.csv", index=False)
    tags = table["label"].map({"negative": "billing;delivery", "neutral": "none"}).fillna("praise")
    table.assign(label=tags).to_csv(place / "topics.csv", index=False)
    table.assign(label=table["label"].str.len() / 2).to_csv(place / "ratings.csv", index=False)
    table.drop(columns="label").to_csv(place / "new.csv", index=False)
    for name in ("photos", "docs/images"):
        (place / name).mkdir(parents=True)
    for name in ("a.jpg", "cake.jpg", "photos/a.jpg"):
        Image.open(table["image"][0]).save(place / name)
    write_exports(place)
    [rules] = re.findall(
        r"```prolog\n(.*?)```", (ROOT / "docs/emotions.md").read_text("utf-8"), re.S
    )
    (place / "own.lp").write_text(rules)
    write_clip(place / "review.mp4", [head] * 10)
    write_clip(place / "message.m4a", sound=np.zeros(8000))
    table.assign(video="review.mp4").drop(columns="image").to_csv(place / "clips.csv", index=False)
    usual = RECIPES["default"]
    tiny = replace(usual, schedule=replace(usual.schedule, epochs=1, min_steps=0), **encoders)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(RECIPES, "default", tiny)
        for name in places.SHIPPED:
            patch.setitem(places.SHIPPED, name, place / "shipped")
        patch.setitem(places.SHIPPED, "emotions", place / "shipped-emotions")
        posts = LabelledPosts.read(place / "posts.csv")
        train(posts, model="cogsent", progress=False).save(place / "shipped")
        posts.labels = [["anger", "fear", "joy"][n % 3] for n in range(len(posts))]
        train(posts, model="cerebral", progress=False).save(place / "shipped-emotions")
        yield place


@pytest.mark.parametrize(
    "page",
    sorted(page for page in PAGES if any(examples(page))),
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_the_examples_of(page, files, tmp_path, monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path / "cache"))
    for own in (registry.MODELS, STREAMS):  # examples add to them
        monkeypatch.setattr(own, "classes", dict(own.classes))
    names = {"__name__": "example"}
    for kind in (list, str):
        monkeypatch.chdir(shutil.copytree(files, tmp_path / kind.__name__))
        for example in (example for example in examples(page) if isinstance(example, kind)):
            if kind is str:
                exec(example, names)
            else:
                result = CliRunner().invoke(COMMANDS[example[0]], example[1:])
                assert result.exit_code == 0, (example, result.output)


@pytest.mark.parametrize("package", sorted(path.name for path in ROOT.glob("packages/*/src/*_*")))
def test_the_reference_has_every_public_name(package):
    listed = re.findall(rf"^::: {package}\S*\.(\w+)$", (ROOT / "docs/api.md").read_text(), re.M)
    assert set(listed) == set(import_module(package).__all__)
