import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from affect_cues import InputError
from click.testing import CliRunner
from cogsent_layers import Hourglass
from cogsent_models import LabelledPosts, load, train, write_report
from cogsent_models.app.cli import main
from cogsent_models.app.server.access import Access
from cogsent_models.app.server.app import create_app
from cogsent_models.app.server.limits import Limits
from cogsent_models.networks.cerebral.losses import Constraints
from cogsent_models.reasoning.places import Places
from cogsent_models.results.feelings import DIMENSIONS
from fastapi.testclient import TestClient
from PIL import Image

WORDS = {"angry": ["hate", "awful"], "happy": ["happy", "lovely"], "neutral": ["table", "street"]}
WORDS |= {"surprised": ["tuesday", "report"]}
FILLERS = ["the", "bus", "day", "we", "saw", "this", "one", "here", "and", "town"]


def texts_of(count, seed):
    random, labels = np.random.default_rng(seed), [[*WORDS][n % 4] for n in range(count)]
    words = [random.choice(WORDS[own]) for own in labels]
    return [f"{own} {random.choice(FILLERS)} {own} {own}" for own in words], labels


def talks(count, seed):
    """In each, "we" has the label of the turn before it. Conversations are interleaved."""
    texts, labels = texts_of(count, seed)
    names = [f"{seed}-{n}" for n in range(count)]
    return pd.DataFrame(
        {"text": texts + ["we"] * count, "label": labels * 2, "conversation": names * 2}
    )


def labelled(table):
    return LabelledPosts(table["text"], labels=table["label"], conversations=table["conversation"])


@pytest.fixture(scope="module")
def fit(quick, encoders):
    recipe = replace(quick, schedule=replace(quick.schedule, epochs=12, learning_rate=1e-2))
    return lambda *posts, **options: train(
        *posts, **{"model": "cerebral", "recipe": recipe, "progress": False, **encoders, **options}
    )


@pytest.fixture(scope="module")
def folder(fit, tmp_path_factory):
    fit(labelled(talks(200, 0)), settings={"dropout": 0.1}).save(
        path := tmp_path_factory.mktemp("own") / "m"
    )
    return path


@pytest.fixture(scope="module")
def cerebral(folder):
    return load(folder)


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result.output


def test_it_places_posts_where_their_classes_lie(cerebral):
    texts, labels = texts_of(4, 1)
    results = cerebral.predict([*texts, None])
    assert results["prediction"][:4].tolist() == labels
    assert results["emotion"][:4].tolist() == ["anger", "joy", "neutral", "surprised"]
    expected = [[0, -2, 0, 0, -2], [2, 0, 0, 0, 2], [0] * 5]
    np.testing.assert_allclose(results[[*DIMENSIONS, "polarity"]][:3], expected, atol=0.5)
    assert results["proof"][0].endswith("Anger counts as angry. So the answer is angry.")
    assert "training posts" in results["proof"][3]
    assert results.loc[4, ["emotion", "temper", "proof"]].isna().all()


def test_learned_rules_are_saved_as_text(folder):
    assert "suggests(posts, surprised, " in (folder / "learned.lp").read_text("utf-8")


def test_a_proof_that_does_not_support_the_answer_is_not_given_as_its_reason(folder):
    model = load(folder)
    model.network.head.heads[0].bias.data[1] += 50
    [row] = model.predict(["hate the hate hate"]).to_dict("records")
    assert (row["prediction"], row["proof"]) == ("happy", None)
    assert row["emotion"] in model.network.head.vocabulary.places.family("posts", "happy")
    why = model.explain("hate the hate hate")
    assert (why.proof.conclusion, why.proof.supports, why.proof.sentences) == ("angry", False, [])
    for shown in (" ".join(str(why).split()), why.to_html()):
        assert "no proof of happy: the rules give angry" in shown
        assert "Temper" not in shown


def test_the_explanation_draws_the_hourglass_and_gives_the_proof(cerebral, tmp_path):
    why = cerebral.explain("hate the hate hate")
    assert "[anger]" in str(why)
    assert 'font-weight:700">anger<' in why.to_html()
    described = json.loads(json.dumps(why.to_dict()))
    assert described["feeling"]["name"] == "anger"
    assert "strongest(anger)" in [own["atom"] for own in described["proof"]["facts"]]
    assert described["proof"]["steps"][-1]["conclusion"] == "answer(posts,angry)"
    assert described["extras"].keys() == {"language"}
    why.save(tmp_path / "why.png")
    pixels = np.array(Image.open(tmp_path / "why.png"))
    assert (pixels == (0xD5, 0x5E, 0)).all(2).sum() > 1000  # the cell of anger


def test_a_users_rule_changes_the_answer_and_stays_with_a_saved_model(folder, saved, tmp_path):
    (rules := tmp_path / "own.lp").write_text(
        "decided(neutral) :- feels(anger).  % We ignore anger.\r\n", "utf-8-sig"
    )
    load(folder, rules=rules).save(tmp_path / "model")
    results = load(tmp_path / "model").predict(["hate the hate hate", "happy we happy happy"])
    assert results["prediction"].tolist() == ["neutral", "happy"]
    assert "Your rule applies: We ignore anger." in results["proof"][0]
    assert "neutral" in run(
        "predict", "--text", "hate the hate hate", "--model", folder, "--rules", rules
    )
    rules.write_text("excluded(angry).")
    why = load(folder, rules=rules).explain("hate the hate hate")
    assert why.prediction != "angry"
    assert "Your rules leave no chance to angry." in why.to_html()
    with pytest.raises(InputError, match="takes no rules"):
        load(saved, rules=rules)


def test_a_post_reads_only_the_earlier_turns_of_its_own_conversation(cerebral):
    table = talks(20, 1)
    results = cerebral.predict(table["text"], conversations=table["conversation"])
    assert results["prediction"].tolist() == table["label"].tolist()
    assert {*results["status"]} == {"ok"}
    alone = cerebral.predict(table["text"])
    pd.testing.assert_frame_equal(results[:20], alone[:20], atol=1e-5)
    assert alone["prediction"][20:].nunique() == 1
    assert pd.isna(cerebral.predict(["hate", None], conversations=[1, 1])["prediction"][1])
    why = cerebral.explain("we", earlier=["hate the hate hate"])
    assert max(why.parts, key=lambda own: own.effects["angry"]).label == "The earlier turns"


def test_the_commands_follow_a_conversation_across_their_chunks(folder, saved, tmp_path):
    table = talks(140, 2).rename(columns={"conversation": "thread"})
    table.to_csv(posts := tmp_path / "posts.csv", index=False)
    options = "--model", folder, "--conversation-column", "thread", "-q"
    run("predict", posts, "-o", results := tmp_path / "results.csv", *options)
    assert (pd.read_csv(results)["prediction"] == table["label"]).mean() > 0.95
    assert json.loads(run("evaluate", posts, "--json", *options))["accuracy"] > 0.95
    run("report", results, "-o", tmp_path / "report.html", "--examples", 1, *options)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(own in page for own in ("The emotions of", '"values":["anger"', "The Hourglass"))
    talks(4, 2).to_csv(posts, index=False)
    run("predict", posts, "-o", tmp_path / "other.csv", "--model", saved)
    assert {*pd.read_csv(tmp_path / "other.csv")["status"]} == {"ok"}


def test_the_server_reads_earlier_turns_but_never_their_paths(fit, make_posts):
    columns = make_posts(90)
    posts = LabelledPosts(
        ["we"] * 180,
        columns["image"] + [None] * 90,
        labels=columns["label"] * 2,
        conversations=[*range(90)] * 2,
    )
    app = create_app(fit(posts), Access("127.0.0.1", None), Limits())
    client = TestClient(app, base_url="http://127.0.0.1")
    sad, _, glad = columns["image"][:3]
    table = f"text,image,conversation\nwe,{sad},a\nwe,{glad},b\nwe,,a\nwe,,b\nwe,,\n"
    files = [("table", ("t.csv", table)), ("images", (Path(glad).name, Path(glad).read_bytes()))]
    answers = client.post("/api/table", files=files, data={"format": "json"}).json()
    assert answers[3]["prediction"] == "positive"
    assert answers[2]["p_negative"] < 0.8
    named = [{"image": Path(glad).name, "conversation": 0}, {"text": "we", "conversation": 0}]
    answers = client.post("/api/batch", files=files[1:], data={"posts": json.dumps(named)}).json()
    assert answers[1]["prediction"] == "positive"


def test_several_tables_get_a_head_each(encoders, tmp_path):
    texts, labels = texts_of(160, 3)
    signs = {"angry": "negative", "happy": "positive"}
    pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / "feelings.csv")
    pd.DataFrame({"text": texts, "label": map(signs.get, labels)}).to_csv(tmp_path / "signs.csv")
    tables, folder = [tmp_path / f"{own}.csv" for own in ("feelings", "signs")], tmp_path / "m"
    options = "-o", folder, "--text-encoder", encoders["text_encoder"], "-q"
    refused = CliRunner().invoke(main, list(map(str, ("train", *tables, *options))))
    assert "use the model cerebral" in refused.output
    assert "Validation of signs" in run("train", *tables, "--model", "cerebral", *options)
    assert load(folder).predict(texts[:4])["prediction"].tolist() == labels[:4]
    results = load(folder, head="signs").predict(texts[:2])
    assert results.filter(regex="^p_").columns.tolist() == ["p_negative", "p_positive"]
    assert results["prediction"].tolist() == ["negative", "positive"]
    assert "which is negative" in results["proof"][0]
    with pytest.raises(InputError, match="It has feelings, signs"):
        load(folder, head="stars")


def test_classes_that_are_no_emotions_get_no_hourglass(fit):
    texts, labels = texts_of(120, 4)
    results = fit(LabelledPosts(texts, labels=[f"topic {own[0]}" for own in labels])).predict(
        texts[:1]
    )
    assert "emotion" not in results
    assert results["proof"][0].startswith("The text alone shows topic a.")


@pytest.mark.parametrize(
    ("setting", "lacking"), [("hourglass", "emotion"), ("solver", "proof"), ("memory", None)]
)
def test_each_part_can_be_left_out(fit, setting, lacking):
    model = fit(labelled(talks(40, 0)), settings={setting: False}, epochs=1)
    assert {"emotion", "proof"} - {*model.predict(["hate"])} == {lacking} - {None}
    assert ("turns" in model.config.streams) == (setting != "memory")
    assert "What moved the answer" in str(model.explain("hate"))


def test_the_loss_worked_out_on_paper():
    classes = [("posts", own) for own in ("anger", "neutral", "surprise")]
    constraints = Constraints(Places({"posts": [own for _, own in classes]}), classes)
    sentics = Hourglass(1).describe(torch.tensor([[0.0, -2, 0, 0]] * 4))
    previous = torch.tensor([[math.nan] * 4] * 3 + [[2, 0, 0, 0]])
    losses = constraints(sentics, torch.zeros(4, 27), previous, torch.eye(3)[[0, 2, 1, 0]])
    ties = (0.1 * 24 + 0.05 * 3) * math.log(2)  # every inner class stands at a half
    away, change = 0.1 * 2 * 0.4 * (2 - 0.25), 0.05 * (2 + 2) / 4
    assert (losses - ties).tolist() == pytest.approx([0, 0, away, change], abs=1e-5)


def test_the_report_scores_emotions_itself(cerebral, tmp_path):
    talks(8, 5).to_csv(tmp_path / "posts.csv")
    write_report(tmp_path / "posts.csv", tmp_path / "report.html", model=cerebral, examples=0)
    assert "How strong" in (tmp_path / "report.html").read_text("utf-8")


def test_a_start_without_conversations_learns_to_read_them(fit, tmp_path):
    texts, labels = texts_of(80, 6)
    fit(LabelledPosts(texts, labels=labels)).save(tmp_path / "start")
    model = train(labelled(talks(200, 0)), start=tmp_path / "start", progress=False)
    assert model.evaluate(labelled(talks(20, 1))).accuracy > 0.9
