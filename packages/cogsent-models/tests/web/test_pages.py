"""The server's page and the report, in headless Chromium."""

from pathlib import Path

import pandas as pd
import pytest
from cogsent_models import write_report
from playwright.sync_api import expect

MARKUP = """"'></title></style></script><img data-planted src=x><b data-planted>{{ 7 * 7 }}"""
NAME = "'><b data-planted>{{ 7 * 7 }}"
CLASSES = (f"a{NAME}", f'b"{NAME}', "__proto__")
TOKEN = "a-token-for-the-tests"
DROP = """bytes => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "<b data-planted>.png"));
    document.querySelector(".drop").dispatchEvent(
        new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""

expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser):
    """Opens an address at phone width. The page may ask for nothing outside it, nor log errors."""
    page, outside, errors = browser.new_page(viewport={"width": 360, "height": 740}), [], []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))

    def open_page(url, within=None):
        def is_outside(address):
            return not address.startswith((str(within or url), "blob:", "data:"))

        page.route(is_outside, lambda route: outside.append(route.request.url) or route.abort())
        page.goto(str(url))
        return page

    yield open_page
    page.close()
    assert (outside, errors) == ([], [])


def check_text_stays_text_and_fits(page):
    assert page.locator("[data-planted]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate("[...document.images].every(image => image.hidden || image.naturalWidth)")


def test_drop_a_picture_type_a_text_and_see_why(visit, serve, with_classes, unseen):
    model, text, image = with_classes(*CLASSES), f"lovely {MARKUP}", Path(unseen.images[2])
    page = visit(serve(model, token=TOKEN).base_url)
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_role("alert")).to_contain_text("Type a text")
    page.get_by_label("Text", exact=True).fill(text)
    page.evaluate(DROP, list(image.read_bytes()))
    expect(page.locator("#preview")).to_be_visible()
    expect(page.locator("#post .drop").first).to_have_text("<b data-planted>.png")
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_role("alert")).to_contain_text("token")

    page.get_by_label("Token").fill(TOKEN)
    page.get_by_role("button", name="Analyse").click()
    answer, row = page.locator("#post .answer"), model.predict([text], [image]).iloc[0]
    expect(answer).to_contain_text(f"{row['prediction']} {row['confidence']:.0%}")
    expect(answer).to_contain_text(text)
    expect(answer.get_by_role("img", name="The post's picture")).to_be_visible()
    check_text_stays_text_and_fits(page)
    page.get_by_role("button", name="Clear").click()
    expect(answer).to_be_empty()
    expect(page.locator("#preview")).to_be_hidden()


def test_upload_a_table_and_download_its_results(visit, serve, with_classes, make_posts):
    model, posts = with_classes(*CLASSES), make_posts(6)
    table = pd.DataFrame({"post": posts["text"], "image": [f"{n}.png" for n in range(6)]})
    file = {"name": f"{NAME}.csv", "mimeType": "text/csv", "buffer": table.to_csv().encode()}
    page = visit(serve(model).base_url)
    page.get_by_role("button", name="A table of posts").click()
    page.locator("[name=table]").set_input_files(file)
    page.locator("[webkitdirectory]").set_input_files(Path(posts["image"][0]).parent)
    page.get_by_text("Columns and encoding").click()
    page.get_by_label("Text column").fill(NAME)
    page.get_by_role("button", name="Score the table").click()
    expect(page.get_by_role("alert")).to_contain_text(f"{NAME}.csv has no column")
    check_text_stays_text_and_fits(page)

    page.get_by_label("Text column").fill("post")
    page.get_by_label("Results as").select_option("Excel")
    page.get_by_role("button", name="Score the table").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download results.xlsx").click()
    said = model.predict(posts["text"], posts["image"])["prediction"].tolist()
    assert pd.read_excel(download.value.path())["prediction"].tolist() == said
    expect(page.locator(".tiles .key")).to_have_text(list(CLASSES))
    shares = [f"{said.count(name) / 6:.0%}" for name in CLASSES]
    expect(page.locator(".tiles b")).to_have_text(shares)
    check_text_stays_text_and_fits(page)


def test_the_openapi_page_works_without_the_network(visit, serve):
    url = serve().base_url
    page = visit(f"{url}/docs", within=url)
    expect(page.locator(".opblock-summary-path")).to_have_count(5)
    page.get_by_text("Score one post").click()
    page.get_by_placeholder("text").fill("a lovely day")
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"prediction": "')


def test_the_report_shows_the_right_posts_and_counts(visit, model, unseen, tmp_path):
    table = pd.DataFrame({"text": unseen.texts, "image": unseen.images, "label": unseen.labels})
    table.loc[30] = ["awful terrible hate", unseen.images[2], "neutral"]
    table.to_csv(tmp_path / "posts.csv", index=False)
    write_report(tmp_path / "posts.csv", tmp_path / "report.html", model=model, examples=1)
    page = visit((tmp_path / "report.html").as_uri())
    results = model.predict(table["text"], table["image"])

    counts = results["prediction"].value_counts()[model.classes]
    expect(page.locator("#shares .tiles .soft")).to_have_text([f"{n} posts" for n in counts])
    confusion = pd.crosstab(table["label"], results["prediction"]).to_numpy().ravel()
    expect(page.locator(".confusion td")).to_have_text([str(count) for count in confusion])
    for heading, number in {
        "Most positive": results["p_positive"].idxmax(),
        "Most negative": results["p_negative"].idxmax(),
        "Least certain": results["confidence"].idxmin(),
        "Text and picture in conflict": results["confidence"][results["conflict"]].idxmax(),
    }.items():
        section = page.locator("section", has=page.get_by_role("heading", name=heading))
        expect(section.locator(".post p")).to_have_text(table["text"][number])
        expect(section.locator(".sides")).to_contain_text(f"row {number + 2}")
        section.get_by_role("button", name="See why").click()
        expect(page.locator(":popover-open")).to_contain_text(table["text"][number])
        section.get_by_role("button", name="Close").click()


def test_names_and_texts_stay_text_in_the_report(visit, with_classes, unseen, tmp_path):
    table = {
        "text": [f"sad {MARKUP}", f"love {'w' * 300}", MARKUP],
        "image": [unseen.images[0], unseen.images[2], f"{NAME}.png"],
        "label": CLASSES,
        "day": ["2024-01-01", "2024-03-01", NAME],
        NAME: [MARKUP, "w" * 300, ""],
    }
    pd.DataFrame(table).to_csv(tmp_path / "posts.csv", index=False)
    options = {"title": MARKUP, "time_column": "day", "group_columns": NAME}
    report = tmp_path / "report.html"
    write_report(tmp_path / "posts.csv", report, model=with_classes(*CLASSES), **options)
    page = visit(report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#shares .key")).to_have_text(list(CLASSES))
    expect(page.locator("#groups-1 h2")).to_have_text(f"By {NAME}")
    expect(page.locator("#groups-1 .rows bdi").first).to_have_text(MARKUP)
    expect(page.locator("#problems")).to_contain_text(f"{NAME}.png")
    expect(page.locator("#problems")).to_contain_text("time not understood")
    assert page.locator("script").count() == 0
    check_text_stays_text_and_fits(page)
