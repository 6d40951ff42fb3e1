"""The server's page and its OpenAPI page, in headless Chromium."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

MARKUP = """"'></title></style></script><img data-planted src=x><b data-planted>{{ 7 * 7 }}"""
NAME = "'><b data-planted>{{ 7 * 7 }}"
CLASSES = (f"a{NAME}", f'b"{NAME}', "__proto__")
TOKEN = "a-token-for-the-tests"


def drop(page, *paths):
    """As from a file manager, so that a folder comes as a folder."""
    session, data = page.context.new_cdp_session(page), {"items": [], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": 100, "y": 300, "data": data | {"files": [*map(str, paths)]}}
        session.send("Input.dispatchDragEvent", event)


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_drop_a_picture_type_a_text_and_see_why(
    visit, serve, with_classes, unseen, check_text_stays_text_and_fits
):
    model, text, image = with_classes(*CLASSES), f"lovely {MARKUP}", Path(unseen.images[2])
    page = visit(serve(model, token=TOKEN).base_url)
    press(page, "Analyse")
    expect(page.get_by_role("alert")).to_contain_text("Type a text")
    page.get_by_label("Text", exact=True).fill(text)
    file = {"name": "<b data-planted>.png", "mimeType": "image/png", "buffer": image.read_bytes()}
    page.locator("[name=image]").set_input_files(file)
    expect(page.locator(".files img")).to_be_visible()
    press(page, "Analyse")
    expect(page.get_by_role("alert")).to_contain_text("token")

    page.get_by_label("Token").fill(TOKEN)
    press(page, "Analyse")
    answer, row = page.locator("#post .answer"), model.predict([text], [image]).iloc[0]
    expect(answer).to_contain_text(f"{row['prediction']} {row['confidence']:.0%}")
    expect(answer).to_contain_text(text)
    expect(answer.get_by_role("img", name="The post's picture")).to_be_visible()
    check_text_stays_text_and_fits(page)
    press(page, "Clear")
    expect(answer).to_be_empty()
    expect(page.locator(".files li")).to_have_count(0)


def test_an_answer_belongs_to_the_input_that_is_shown(visit, serve, unseen):
    url = serve().base_url
    page, first, second = visit(url), *map(Path, unseen.images[:2])
    answer, names = page.locator("#post .answer"), page.locator(".files li bdi")
    page.get_by_label("Text", exact=True).fill("a lovely day")
    for file in (first, second):
        drop(page, file)
    expect(names).to_have_text([first.name, second.name])
    for change in (lambda: press(page, f"Remove {first.name}"), lambda: page.type("textarea", "s")):
        press(page, "Analyse")
        expect(answer).to_contain_text("The answer is")
        change()
        expect(answer).to_be_empty()
    expect(names).to_have_text([second.name])

    page.goto(f"{url}/health")
    page.go_back()
    page.get_by_label("Text", exact=True).fill("a lovely day")
    press(page, "Analyse")
    expect(answer).to_contain_text("The answer is")
    assert answer.get_by_role("img", name="The post's picture").count() == names.count()


def test_a_table_offers_its_columns_and_opens_as_the_report(
    visit, serve, with_classes, make_posts, tmp_path, check_text_stays_text_and_fits
):
    model, posts = with_classes(*CLASSES), make_posts(6)
    table = pd.DataFrame({"post": posts["text"], "photo": [f"{n}.png" for n in range(6)]})
    table.assign(date="03/04/2024", **{NAME: "x"}).to_csv(tmp_path / "posts.csv", index=False)
    page = visit(serve(model).base_url)
    press(page, "A table of posts")
    drop(page, tmp_path / "posts.csv")
    for label, column in {"Text": "post", "Picture": "photo", "Date": "date"}.items():
        expect(page.get_by_label(f"{label} column")).to_have_value(column)
    press(page, "Score the table")
    expect(page.get_by_role("alert")).to_contain_text("Add the pictures or clips")
    drop(page, Path(posts["image"][0]).parent)
    expect(page.locator(".files li")).to_have_count(7)
    press(page, "Score the table")
    expect(page.get_by_role("alert")).to_contain_text("3 April 2024 (“Order of dates” dmy)")

    page.get_by_label("Order of dates").select_option("dmy")
    page.get_by_label("Compare by").select_option(NAME)
    page.get_by_label("Results as").select_option("Excel")
    press(page, "Score the table")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download results.xlsx").click()
    said = model.predict(posts["text"], posts["image"])["prediction"].tolist()
    assert pd.read_excel(download.value.path())["prediction"].tolist() == said
    report = page.frame_locator("iframe")
    expect(report.locator("#posts .key")).to_have_text(said)
    expect(report.locator("#group-1 h2")).to_have_text(f"By {NAME}")
    check_text_stays_text_and_fits(page)
    page.get_by_label("Picture column").select_option("(none)")
    expect(page.locator("#table .answer")).to_be_empty()


@pytest.mark.parametrize(
    ("title", "answer"),
    [
        ("Score one post", "Send a form with the field text"),
        ("Score many posts", '"status": "ok"'),
        ("Score a table", "content-disposition"),
        ("Report on a table", '"report"'),
    ],
)
def test_the_openapi_forms_work_as_they_open(visit, serve, title, answer):
    url = serve().base_url
    page = visit(f"{url}/docs", within=url)
    page.get_by_text(title).click()
    if "table" in title:
        file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"text\na lovely day\n"}
        page.locator("[data-property-name=table] input[type=file]").set_input_files(file)
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text(answer)
    assert "=string" not in page.locator(".curl-command").inner_text()
