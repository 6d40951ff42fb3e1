import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from affect_cues import read_picture
from affect_cues.image import ocr, words
from affect_cues.image.furniture import is_credit, is_furniture
from affect_cues.image.words import picture_words
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from skimage import data

BODY = ["The train was late again and we", "missed the whole concert on", "Friday"]


def write(image, text, place, size, fill="black", **style):
    ImageDraw.Draw(image).text(place, text, fill, ImageFont.load_default(size), **style)
    return image


def tweet(paper="white", ink="black", grey="#70757a"):
    image = Image.new("RGB", (600, 330), paper)
    ImageDraw.Draw(image).ellipse((20, 20, 76, 76), "teal")
    write(image, "Happy Larry", (90, 20), 22, ink)
    write(image, "@larry42", (90, 50), 20, grey)
    write(image, "Follow", (500, 25), 20, "#1d9bf0")
    for index, line in enumerate(BODY):
        write(image, line, (20, 100 + 34 * index), 28, ink)
    write(image, "9:41 AM - Mar 3, 2021 - Twitter for iPhone", (20, 230), 19, grey)
    return write(image, "12 Retweets   3.4K Likes", (20, 280), 19, grey)


@pytest.fixture
def photo():
    return Image.fromarray(data.coffee())  # 600×400


@pytest.mark.parametrize("colours", [(), ("#15202b", "white", "#8b98a5")])
def test_a_tweet_gives_its_text_alone(colours, encode):
    assert picture_words(encode(tweet(*colours), "JPEG")) == " ".join(BODY)


@pytest.mark.parametrize("size", [(1170, 2532), (2560, 1440)])
def test_a_whole_screen_is_read(size):
    screen = write(Image.new("RGB", size, "white"), "9:41", (80, 30), 40)
    screen.paste(tweet(), (0, 400))
    assert picture_words(screen) == " ".join(BODY)


def test_a_screen_full_of_small_print_is_searched_again(monkeypatch):
    monkeypatch.setattr(words, "MOST_LENGTH", 20)
    screen = Image.new("RGB", (1920, 1080), "white")
    write(screen, "nothing here is large\n" * 40, (800, 200), 15)
    assert picture_words(screen).startswith("nothing here is large")


def test_short_messages_are_not_taken_for_names():
    chat = write(Image.new("RGB", (500, 400), "white"), "Today 9:41 AM", (190, 20), 16, "grey")
    for index, text in enumerate(["Terrible News", "what happened?", "I lost my job"]):
        left, top = 60 + 180 * (index % 2), 70 + 90 * index
        ImageDraw.Draw(chat).rounded_rectangle((left, top, left + 220, top + 50), 20, "#dddddd")
        write(chat, text, (left + 15, top + 10), 24)
    assert picture_words(chat) == "Terrible News what happened? I lost my job"


def test_a_review_keeps_its_title_and_loses_its_author():
    review = Image.new("RGB", (600, 260), "white")
    ImageDraw.Draw(review).ellipse((20, 15, 70, 65), "teal")
    write(review, "Joy Smith", (82, 25), 22)
    write(review, "3 weeks ago", (20, 80), 18, "grey")
    write(review, "Awful Service", (20, 120), 24)
    write(review, "We waited two hours for cold soup.", (20, 160), 22)
    write(review, "Helpful", (20, 215), 18, "grey")
    assert picture_words(review) == "Awful Service We waited two hours for cold soup."


def test_a_meme_is_read_from_top_to_bottom_without_its_site(photo):
    style = {"anchor": "mm", "stroke_width": 3, "stroke_fill": "black"}
    write(photo, "WHEN THE COFFEE", (300, 40), 50, "white", **style)
    write(photo, "IS COLD TODAY", (300, 335), 50, "white", **style)
    write(photo, "imgflip.com", (5, 382), 13, "white")
    assert picture_words(photo) == "WHEN THE COFFEE IS COLD TODAY"


def test_a_card_keeps_words_that_would_be_buttons_on_a_screen():
    card = Image.new("RGB", (500, 500), "navy")
    for index, text in enumerate(["Follow", "your heart", "today"]):
        write(card, text, (250, 150 + 90 * index), 56, "white", anchor="mm")
    write(card, "Lovely Quotes", (250, 475), 16, "white", anchor="mm")
    assert picture_words(card) == "Follow your heart today"


@pytest.mark.parametrize(
    "text", ["Ужасный сервис, посылку потеряли", "خدمة سيئة جدا ولن أطلب مرة أخرى"]
)
def test_a_screenshot_in_an_unknown_script_is_not_taken_for_one_without_words(text):
    screen = write(Image.new("RGB", (700, 220), "white"), "Ivan Petrov", (30, 20), 22)
    ImageDraw.Draw(screen).text(
        (30, 90), text, "black", ImageFont.truetype(findfont("DejaVu Sans"), 30)
    )
    assert picture_words(screen) is None


@pytest.mark.parametrize(("text", "kept"), [("MHE TAK XOPOO", False), ("THE CAT ATE MY HAT", True)])
def test_cyrillic_capitals_are_not_taken_for_words(text, kept):
    card = write(Image.new("RGB", (600, 200), "white"), text, (300, 100), 40, anchor="mm")
    assert picture_words(card) == text * kept


def test_watermarks_and_signs_are_not_even_read(photo, monkeypatch):
    ImageDraw.Draw(photo).rectangle((40, 120, 200, 170), "darkgreen")
    write(photo, "Happy Hour", (50, 130), 26, "white")
    write(photo, "Lovely Photos", (470, 375), 18, "white")
    assert len(ocr.find_lines(np.array(photo))) >= 2
    monkeypatch.delattr(ocr.Line, "read")
    assert picture_words(photo) == ""


def test_a_dense_page_is_read_only_to_the_limit(monkeypatch):
    monkeypatch.setattr(words, "MOST_LENGTH", 40)
    page = Image.new("RGB", (400, 400), "white")
    for index in range(12):
        write(page, f"this is line {index} of a long page", (20, 20 + 30 * index), 22)
    text = picture_words(page)
    assert text.startswith("this is line 0 of a long page this is line 1")
    assert "line 6" not in text


@pytest.mark.parametrize("source", [None, "gone.jpg", b"", b"not a picture", 3, np.zeros(5)])
def test_a_bad_picture_has_no_words(source):
    assert picture_words(source) == ""


@pytest.mark.parametrize("size", [(1, 1), (9, 9), (40_000, 10), (10, 40_000), (300, 300)])
def test_a_blank_picture_of_any_shape_has_no_words(size):
    assert picture_words(Image.new("RGB", size, "white")) == ""


def test_threads_do_not_disturb_each_other():
    texts = ["good morning", "what a sad day", "never again", "so proud of you"]
    cards = [write(Image.new("RGB", (400, 120), "white"), text, (20, 30), 40) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(picture_words, cards * 2)) == texts * 2


def test_first_use_is_late_silent_and_offline(tmp_path):
    tweet().save(tmp_path / "tweet.png")
    script = """
import os, sys
def offline(event, _):
    assert event not in {"socket.connect", "socket.getaddrinfo"}
sys.addaudithook(offline)
from affect_cues.image.words import picture_words
assert not {"rapidocr", "onnxruntime"} & set(sys.modules)
assert picture_words(sys.argv[1])
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", script, tmp_path / "tweet.png"]
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    "text",
    ["Ann Lee @ann · 3h", "1,204 Retweets 5.6K Likes", "Read 10:02 PM", "2 days ago", "© Ann Lee"],
)
def test_furniture_and_credits_are_known(text):
    assert is_furniture(text) or is_credit(text)


@pytest.mark.parametrize(
    "text", ["Thanks @ann", "Not helpful", "I like it", "amazon.com is awful", "late by 3h"]
)
def test_words_that_resemble_furniture_stay(text):
    assert not (is_furniture(text) or is_credit(text))


def test_the_reader_takes_another_size(encode):
    file = encode(Image.new("RGB", (3000, 2000)), "JPEG")
    assert read_picture(file, side=1200).pixels.shape == (1200, 1800, 3)
