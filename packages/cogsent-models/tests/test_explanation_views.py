import base64
import io
import json
import warnings
from dataclasses import replace
from functools import partial
from html.parser import HTMLParser

import numpy as np
import pytest
import typst
from affect_cues import Face, InputError
from click.testing import CliRunner
from cogsent_models import Explanation
from cogsent_models.app.cli import main
from cogsent_models.app.views.colours import class_colours
from cogsent_models.app.views.figure import drawable
from cogsent_models.app.views.wording import Wording
from cogsent_models.explanation.findings import Fusion, Part, Region, UnusualCue, Word
from PIL import Image, ImageColor

AWKWARD = '<script>"x"</script> $\\frac{a$ [/red] \x1b[2J 😡 今日は مرحبا'
POST = Explanation(
    prediction="positive",
    confidence=0.7,
    probabilities={"negative": 0.3, "positive": 0.7},
    status="ok",
    text_sentiment="negative",
    image_sentiment="positive",
    conflict=True,
    baseline={"negative": 0.5, "positive": 0.5},
    stand_in="its training average",
    parts=[
        Part("text", "What the text says", {"negative": 0.1, "positive": -0.1}, "text"),
        Part("face", "Facial expressions", {"negative": -0.3, "positive": 0.3}, "image"),
    ],
    text="sad but proud",
    words=[
        Word("sad", 0, 3, -0.1, 0, -0.9),
        Word("but", 4, 7, None),
        Word("proud", 8, 13, 0, 0, 4),
    ],
    regions=[
        Region((0, 0, 0.5, 0.5), "top left", 1, True),
        Region((0.5, 0, 1, 0.5), "top", 1, True),
    ],
    regions_effect=0.04,
    faces=[Face((0.1, 0.1, 0.3, 0.4), {"joy": 0.9, "fear": 0.1})],
    cues=[UnusualCue("lex_joy", "lex", "More words of joy", 3, 0.5, 2.5, ["proud"])],
    fusion=Fusion(0, 3, 1, "image"),
    picture=np.full((300, 400, 3), (0, 255, 0), np.uint8),
)
SAID = [
    "positive 70%",
    "The answer is positive because of the picture, although the words point the other way.",
    "The text and the picture say opposite things.",
    "What the text says −10.0",
    "Facial expressions +30.0",
    "its training average, positive gets 50%",
    "sad but proud",
    "proud strongly for sad slightly against",
    "2 of 3 words were tried",
    "4.0 points to positive",
    "1 face: joy 90%.",
    "Text: negative Picture: positive",
    "More words of joy: proud",
    "the picture lead, in 3 of its 4 heads. This is attention and gating, not the reason",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = {}, ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] = dict(attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def awkward():
    """With awkward strings wherever a user's can stand."""
    shares = {AWKWARD: 0.7, "$_$": 0.3}
    return replace(
        POST,
        prediction=AWKWARD,
        probabilities=shares,
        baseline=shares,
        text_sentiment=AWKWARD,
        image_sentiment="$_$",
        parts=[Part("text", "What the text says", shares)],
        text=f"{AWKWARD} {AWKWARD}",
        words=[Word(AWKWARD, 0, len(AWKWARD), 0.2)],
        cues=[replace(POST.cues[0], words=[AWKWARD])],
    )


@pytest.mark.parametrize("view", [str, lambda post: Page(post._repr_html_()).text])
def test_the_terminal_and_the_html_say_the_same(view):
    said = " ".join(word for word in view(POST).split() if word.strip("█│"))
    assert [phrase for phrase in SAID if phrase not in said] == []


@pytest.mark.parametrize(
    ("text", "picture", "sentence"),
    [
        (
            -0.42,
            0.4,
            "because of the picture, although the words point the other way about as much.",
        ),
        (0.3, 0.01, "because of the words, above all “proud”."),
        (0.3, 0.1, "mainly because of the words, above all “proud”."),
        (0.1, 0.15, "because of the picture and the words."),
        (0, -0.1, "as for an average post, although the picture points the other way."),
        (0.001, 0, "because nothing in the post moves it far from an average post's."),
    ],
)
def test_the_first_sentence_follows_the_effects(text, picture, sentence):
    parts = [Part(n, n, {"positive": own}, n) for n, own in (("text", text), ("image", picture))]
    assert (
        Wording(replace(POST, parts=parts, words=POST.words * (abs(text) > 0.01)))
        .verdict.removeprefix("The answer is positive")
        .strip(", ")
        == sentence
    )


def test_a_neutral_answer_credits_no_single_word():
    shares = {"negative": 0.3, "neutral": 0.7}
    parts = [Part("text", "text", {"neutral": 0.3}, "text")]
    post = replace(POST, prediction="neutral", probabilities=shares, baseline=shares, parts=parts)
    assert Wording(post).verdict.endswith("because the words as a whole lean neither way.")


@pytest.mark.parametrize("view", [str, lambda post: Page(post.to_html()).text])
def test_a_note_has_advice_and_jargon_comes_last(view):
    plain, _, rest = " ".join(view(replace(POST, status="picture not found")).split()).partition(
        "For experts"
    )
    assert "No file lies at that path, so only the rest of the post counts. Check" in plain
    assert all(word in rest and word not in plain for word in ("Shapley", "heads", "average 0.5"))


def test_users_text_stays_text_in_html(awkward, tmp_path):
    awkward.save(tmp_path / "a.html")
    page = Page((tmp_path / "a.html").read_text("utf-8"))
    assert '<script>"x"</script> $\\frac{a$' in page.text
    assert "script" not in page.tags
    assert page.tags.keys() >= Page(POST.to_html()).tags.keys()


def test_users_text_stays_text_in_the_terminal(awkward):
    assert "[/red]" in str(awkward)
    assert b"\x1b" not in str(awkward).encode()


def test_the_inline_picture_has_the_size_asked_for():
    address = Page(POST.to_html(picture_size=80)).tags["img"]["src"]
    data = base64.b64decode(address.removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(data)).size == (80, 60)


def test_the_outline_leaves_out_the_edge_between_two_regions():
    outline = Wording(POST).outline
    assert len(outline) == 6
    assert (0.5, 0, 0.5, 0.5) not in outline


def test_regions_are_not_highlighted_unless_blanking_them_confirms_it():
    shown = Wording(replace(POST, regions_effect=-0.04))
    assert (shown.outline, shown.places) == ([], "")


def test_the_png_has_the_picture_and_the_colours(tmp_path):
    POST.save(tmp_path / "a.PNG")
    picture = Image.open(tmp_path / "a.PNG").convert("RGB")
    counts = {colour: n for n, colour in picture.getcolors(2**20)}
    negative, positive = map(ImageColor.getrgb, class_colours(["negative", "positive"]).values())
    assert counts[positive] > counts[negative] > 1000
    assert counts[0, 255, 0] == pytest.approx(counts[89, 255, 89], rel=0.15)  # half is veiled


def test_awkward_text_is_drawn_without_complaint(awkward, tmp_path, caplog):
    with warnings.catch_warnings(action="error"):
        awkward.save(tmp_path / "a.png")
    assert not caplog.records
    assert Image.open(tmp_path / "a.png").width == 1380


def drawn(text, folder, effect=0, **changes):
    words = [Word(text, 0, len(text), effect, 0, 10 * effect)]
    replace(POST, text=text, words=words, **changes).save(folder / "a.png")
    return np.array(Image.open(folder / "a.png").convert("RGB"))


def test_emoji_are_drawn_as_names_and_control_characters_not_at_all():
    text = "né ❤️❤️ 👍🏽 🇫🇷\x00\ud83d"
    assert drawable(text) == "né [heavy black heart] [thumbs up sign] [flag FR]"


@pytest.mark.parametrize("text", ['#panic("x")', '"); panic("', "#box(fill: red)[red]", "]$*"])
def test_users_text_stays_text_in_the_png(text, tmp_path):
    pixels = drawn(text, tmp_path, 0.2, status=text)
    assert not (pixels == (255, 65, 54)).all(2).any()  # Typst's red


@pytest.mark.parametrize("unit", ["W", "a\n", "😡🚀", "今日", "مرحبا ", "\u0301", "\ud83d"])
def test_a_long_text_or_note_gives_a_bounded_picture(unit, tmp_path):
    text = (unit * 2000)[:2000]
    pixels = drawn(text, tmp_path, 0.2, status=text)
    assert pixels.shape[0] < 1700
    assert pixels.shape[1] == 1380
    assert (pixels[:, -10:] == 255).all()


def test_a_text_that_begins_in_arabic_runs_from_the_right(tmp_path):
    blank = drawn(".", tmp_path)
    columns = (drawn("1 جيد Essen", tmp_path) != blank).any((0, 2)).nonzero()[0]
    assert 500 < np.median(columns) < 690


@pytest.mark.parametrize("pair", [("ab", "cd"), ("אב", "גד"), ("جيد", "سلم"), ("αβ", "жд")])
def test_letters_are_drawn_on_a_machine_without_fonts(pair, tmp_path, monkeypatch):
    monkeypatch.setattr(typst, "compile", partial(typst.compile, ignore_system_fonts=True))
    assert not np.array_equal(*(drawn(text, tmp_path) for text in pair))  # as boxes would be


def test_a_post_with_little_to_show_is_drawn(tmp_path):
    empty = {"words": [], "parts": [], "regions": [], "faces": [], "cues": [], "fusion": None}
    post = replace(POST, text="", probabilities={"negative": 0.0, "positive": 1.0}, **empty)
    for picture in (None, POST.picture[:1]):
        replace(post, picture=picture).save(tmp_path / "a.png")
        assert Image.open(tmp_path / "a.png").height < 600


def test_json_holds_all_but_the_picture(awkward, tmp_path):
    awkward.save(tmp_path / "a.json")
    saved = json.loads((tmp_path / "a.json").read_bytes())
    assert saved == awkward.to_dict()
    assert saved.keys() == vars(POST).keys() - {"picture", "portrait"}
    [word] = saved["words"]
    assert word == {
        "text": AWKWARD,
        "start": 0,
        "end": len(AWKWARD),
        "effect": 0.2,
        "alone": None,
        "weight": 0,
    }


def test_other_formats_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.json, \.html"):
        POST.save(tmp_path / "a.pdf")


def test_the_command_prints_and_writes_what_python_gives(model, saved, posts, tmp_path):
    text, image = posts.texts[0], posts.images[0]
    command = ["explain", "--model", str(saved), "--text", text, "--image", image]
    expected = model.explain(text, image)
    assert json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout) == expected.to_dict()
    files = ["-o", str(tmp_path / "a.html"), "-o", str(tmp_path / "a.png")]
    assert CliRunner().invoke(main, command + files).stdout.split() == str(expected).split()
    assert expected.to_html() in (tmp_path / "a.html").read_text("utf-8")
    assert Image.open(tmp_path / "a.png").format == "PNG"


def test_the_command_refuses_before_it_loads_a_model(posts, tmp_path):
    image = posts.images[0]
    for arguments, message in (
        ([], "--text, --image or --video"),
        (["--text", "a", "-o", "a.gif"], "End its name in"),
        (["--text", "a", "-o", str(tmp_path / "gone" / "a.png")], "gone"),
        (["--image", image, "-o", image], "input"),
    ):
        result = CliRunner().invoke(main, ["explain", "--model", "./nowhere", *arguments])
        assert result.exit_code and message in result.stderr
