"""The report in headless Chromium, on the screen and on paper."""

import io

import numpy as np
import pandas as pd
import pytest
from cogsent_models import write_report
from cogsent_models.app.report import contents
from playwright.sync_api import expect
from pypdf import PdfReader
from scipy.stats import binomtest

MARKUP = """"'></title></style></script><!--<script><b data-planted>{{ 7 * 7 }}"""
NAME = "'><b data-planted>{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def table(model):
    """Eight weeks of posts. The worst of 40 brands is among the smallest."""
    random = np.random.default_rng(0)
    brands = np.repeat([*(f"brand {n}" for n in range(39)), "Zed"], [*[30] * 39, 25])
    bad = (random.random(len(brands)) < 0.2) | (brands == "Zed")
    things = random.choice(["bus", "town"], len(bad))
    texts = [
        f"{'awful' if b else 'great'} the {t}, we saw {n % 7}"
        for n, (b, t) in enumerate(zip(bad, things, strict=True))
    ]
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(56, size=len(bad)), "D")
    posts = pd.DataFrame({"text": texts, "brand": brands, "day": days.strftime("%Y-%m-%d")})
    return posts.join(model.predict(posts["text"])).assign(row=posts.index + 2)


@pytest.fixture
def open_report(visit, model, table, tmp_path):
    def make(posts=table, **options):
        posts.to_csv(tmp_path / "posts.csv", index=False)
        usual = {"model": model, "time_column": "day", "group_columns": "brand", "examples": 1}
        write_report(tmp_path / "posts.csv", tmp_path / "report.html", **usual | options)
        return visit((tmp_path / "report.html").as_uri())

    return make


def expect_chosen(page, posts, table):
    expect(page.locator("#chosen")).to_have_text(f"{len(posts):,} of {len(table):,} posts")
    expect(page.locator("#posts li p")).to_have_text(posts["text"][:20].tolist())


def click_bar(page, section, number):
    bar = page.locator(f"{section} .bars .point").nth(number)
    bar.evaluate("bar => bar.scrollIntoView({block: 'center'})")
    box = bar.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_a_finding_leads_to_its_posts_which_can_be_saved(open_report, table):
    page, posts = open_report(), table.query("brand == 'Zed' and prediction == 'negative'")
    finding = page.locator("#findings li", has_text="does worst is Zed")
    finding.get_by_role("button", name=f"See the {len(posts)} posts").click()
    expect_chosen(page, posts, table)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a table").click()
    saved, columns = pd.read_csv(download.value.path()), ["row", "brand", "prediction", "text"]
    assert (
        saved[[*columns, "date"]].to_numpy().tolist()
        == posts[[*columns, "day"]].to_numpy().tolist()
    )


def test_each_chart_narrows_the_others_and_the_list(open_report, table):
    page = open_report()
    expect(page.locator("#group-1 .ytick").first).to_have_text("Zed")
    expect(page.locator("#time .xy .bars .point")).to_have_count(8)
    click_bar(page, "#time", 1)
    posts = table[table["day"].between("2024-01-08", "2024-01-14")]
    expect_chosen(page, posts, table)
    test = binomtest(int((posts["prediction"] == "negative").sum()), len(posts))
    low, high = test.proportion_ci(method="wilson")
    page.locator("#shares summary").click()
    expect(page.locator("#shares tbody tr").first).to_have_text(
        f"negative{test.k}{test.statistic:.0%}{low:.0%} to {high:.0%}"
    )
    page.locator(".topics").first.get_by_role("button", name="bus").click()
    posts = posts[posts["text"].str.contains("bus") & (posts["prediction"] == "negative")]
    expect_chosen(page, posts, table)
    page.get_by_label("Search the texts").fill("3 SAW")
    expect_chosen(page, posts[posts["text"].str.endswith("3")], table)

    page.get_by_role("button", name="Show all").click()
    click_bar(page, "#group-1", 0)
    expect_chosen(page, table.query("brand == 'Zed'"), table)
    page.locator(".chip").click()
    page.locator("#unit").select_option("months")
    expect(page.locator("#time .xy .bars .point")).to_have_count(2)
    negative = (table["prediction"] == "negative").groupby([table["brand"], table["day"].str[:7]])
    cells = page.locator("#together .heatmap-label")
    expect(cells.filter(has_text=f"{negative.mean()['Zed', '2024-01']:.0%}").first).to_be_visible()


def test_a_long_list_is_a_sample_and_the_counts_stay_exact(open_report, table, monkeypatch):
    monkeypatch.setattr(contents, "MOST_LISTED", 50)
    page = open_report()
    expect(page.locator("#posts")).to_contain_text("random sample of 50 posts")
    expect(page.locator("#listed")).to_have_text("Showing 20 of 50 posts.")
    count = (table["prediction"] == "negative").sum()
    expect(page.locator("#shares .chart")).to_contain_text(f"{count} posts")


def test_an_explanation_holds_the_focus_and_paper_has_everything_else(open_report, table):
    page = open_report()
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 27)")
    page.get_by_role("button", name="See why").first.click()
    expect(page.locator("dialog:modal")).to_contain_text("The answer is positive")
    for _ in range(5):
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.matches('body, dialog, dialog *')")
    paper = " ".join(
        " ".join(own.extract_text() for own in PdfReader(io.BytesIO(page.pdf())).pages).split()
    )
    assert "The answer is" not in paper
    assert all(
        f"{brand} {count} " in paper for brand, count in table["brand"].value_counts().items()
    )
    assert "19 Feb 2024" in paper
    assert "Showing 20 of 1,195 posts." in paper
    expect(page.locator("details[open]")).to_have_count(0)


def test_it_shows_the_surest_posts_and_the_confusion(open_report, model, unseen):
    table = pd.DataFrame({"text": unseen.texts, "image": unseen.images, "label": unseen.labels})
    table.loc[30] = ["awful terrible hate", unseen.images[2], "neutral"]
    page = open_report(table, time_column=None, group_columns=())
    results = model.predict(table["text"], table["image"])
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
        expect(page.locator("dialog:modal")).to_contain_text(table["text"][number])
        section.get_by_role("button", name="Close").click()


def test_names_and_texts_stay_text(
    open_report, with_classes, unseen, check_text_stays_text_and_fits
):
    classes = f"a{NAME}", f'b"{NAME}', "__proto__"
    table = {
        "text": [f"=1+1 sad {MARKUP}", f"love {'w' * 300}", MARKUP],
        "image": [unseen.images[0], unseen.images[2], f"{NAME}.png"],
        "label": classes,
        "day": ["2024-01-01", "2024-03-01", NAME],
        NAME: ["<b>b</b>&amp;", "w" * 300, ""],
    }
    options = {"title": MARKUP, "group_columns": NAME, "model": with_classes(*classes)}
    page = open_report(pd.DataFrame(table), **options)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#group-1 h2")).to_have_text(f"By {NAME}")
    expect(page.locator("#group-1 .chart")).to_contain_text("<b>b</b>&amp;")
    expect(page.locator("#posts li p")).to_have_text(table["text"])
    check_text_stays_text_and_fits(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a table").click()
    assert pd.read_csv(download.value.path())["text"][0] == f"'{table['text'][0]}"
    page.locator("#problems li", has_text="Time not understood").get_by_role("button").click()
    expect(page.locator("#posts li")).to_contain_text(f"{NAME}.png")
