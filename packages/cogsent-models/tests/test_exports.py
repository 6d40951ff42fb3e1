"""Several pictures, markup and labels in other spellings, through each way of calling a model."""

import json
from pathlib import Path

import pandas as pd
import pytest
from affect_cues import InputError
from click.testing import CliRunner
from cogsent_models import LabelledPosts, train
from cogsent_models.app.cli import main


def run(saved, *arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--model", str(saved)])
    assert result.exit_code == 0, result.output
    return result


def test_the_clearest_picture_counts_in_any_order(model, unseen):
    sad, plain, _ = unseen.images[:3]
    cells = [sad, [plain, sad], (sad, plain), f"{plain};{sad}", [plain, b"x", sad], [b"x", b"y"]]
    results = model.predict(images=cells)
    assert results["p_negative"][1:5].tolist() == pytest.approx([results["p_negative"][0]] * 4)
    fault = "picture format not recognised"
    assert results["status"].tolist() == ["ok"] * 4 + [f"{fault} (1 of 3)", fault]


def test_an_explanation_shows_which_picture_counted(model, unseen):
    sad, plain, _ = unseen.images[:3]
    why, alone = model.explain("the bus", [plain, sad]), model.explain("the bus", sad)
    assert (why.pictures, why.counted, alone.counted) == (["1.png", "0.png"], 1, None)
    assert (why.picture == alone.picture).all() and why.regions == alone.regions
    assert "Picture 2 of 2 (0.png) counted" in str(why)


def test_training_reads_several_pictures(posts, unseen, quick, encoders):
    pairs = zip(posts.images, posts.images[3:] + posts.images[:3], strict=True)
    several = LabelledPosts(images=map(list, pairs), labels=posts.labels)
    valid = LabelledPosts(images=unseen.images, labels=unseen.labels)
    trained = train(several, valid, recipe=quick, progress=False, **encoders)
    assert trained.config.training.validation.accuracy > 0.9


def test_an_explanation_shows_the_typed_words(model):
    assert model.explain("<p>we <b>hate</b> it</p>").text == "we hate it"
    assert model.explain(["we ", {"text": "hate"}]).text == "we hate"


def test_a_table_of_texts_alone_has_no_notes(saved, tmp_path, caplog):
    path = tmp_path / "a.csv"
    path.write_text("text,image,label\nwe hate this,,negative\nlovely day,,positive\n")
    assert "no picture" not in run(saved, "predict", path).output
    assert "no picture" not in run(saved, "evaluate", path).output + caplog.text
    run(saved, "report", path, "-o", tmp_path / "a.html")
    assert "no picture" not in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize(
    ("labels", "label_map"),
    [((-1, 0, 1), None), (("NEG", "neu", "Pos"), None), ((2, 1, 0), "0=positive,1=neutral,2=neg")],
)
def test_labels_in_other_spellings(model, unseen, tmp_path, labels, label_map):
    table = pd.DataFrame({"text": unseen.texts, "image": unseen.images, "label": labels * 10})
    table.to_csv(tmp_path / "a.csv")
    spelled = LabelledPosts.read(tmp_path / "a.csv", label_map=label_map)
    assert model.evaluate(spelled) == model.evaluate(unseen)


def test_numbers_that_could_count_either_way_need_the_map(model):
    with pytest.raises(InputError, match="--label-map 0=CLASS,1=CLASS"):
        model.evaluate(LabelledPosts(["a", "b"], labels=[0, 1]))


def test_a_map_to_no_class_is_named(saved, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nhi,1\n")
    arguments = [
        "evaluate",
        str(tmp_path / "a.csv"),
        "--model",
        str(saved),
        "--label-map",
        "1=happy",
    ]
    assert "--label-map names 'happy'" in CliRunner().invoke(main, arguments).output


def test_a_report_on_an_export_and_on_its_results(saved, unseen, tmp_path):
    posts = [
        {
            "post": {
                "words": f"<p>{text}</p>",
                "media": [{"uri": image}, {"uri": "gone.png"}],
                "y": y,
            }
        }
        for text, image, y in zip(unseen.texts, unseen.images, (0, 2, 4) * 10, strict=True)
    ]
    (export := tmp_path / "a.json").write_text(json.dumps({"feed": posts}))
    options = "--text-column", "post.words", "--image-column", "post.media.uri"
    labels = (
        "--label-column",
        "post.y",
        "--label-map",
        "0=negative,2=neutral",
        "--label-map",
        "4=pos",
    )
    run(saved, "predict", export, "-o", tmp_path / "out.csv", *options)
    assert (
        json.loads(run(saved, "evaluate", export, "--json", "-q", *options, *labels).stdout)[
            "posts"
        ]
        == 30
    )
    for table in (export, tmp_path / "out.csv"):
        run(saved, "report", table, "-o", tmp_path / "a.html", "--examples", 1, *options, *labels)
        page = Path(tmp_path / "a.html").read_text()
        assert "Picture 1 of 2" in page and "&lt;p&gt;" not in page
