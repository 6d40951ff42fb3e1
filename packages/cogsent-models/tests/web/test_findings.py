"""What a report works out before its page is drawn: periods, groups, topics and findings."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from cogsent_models.app.report.answers import Answers
from cogsent_models.app.report.facets import groups_in
from cogsent_models.app.report.headlines import Reader, _compared
from cogsent_models.app.report.periods import Periods
from cogsent_models.app.report.times import read_times
from cogsent_models.app.report.topics import topics_in
from cogsent_models.results.tasks import Classes
from scipy.stats import fisher_exact

MODEL = SimpleNamespace(task=Classes(), classes=["negative", "positive"])


def periods_of(cells):
    return Periods.of(read_times(cells), cells)


def days(count, each=1):
    return list(pd.date_range("2024-01-01", periods=count).strftime("%Y-%m-%d").repeat(each))


def findings(negative, brands, periods):
    answers = Answers.of(pd.DataFrame({"p_negative": negative, "p_positive": ~negative}), MODEL)
    reader = Reader(answers, {"brand": brands}, {"week": periods.facets["week"]})
    return reader.headlines(brands, [])[1:]


@pytest.mark.parametrize(
    ("cells", "usual", "count", "offered"),
    [
        (["2024-01-01 00:30", "2024-01-01 05:00"], "hour", 6, ["hour"]),
        (["2024-02-28", "2024-03-01"], "day", 3, ["day", "month"]),
        (days(55), "week", 8, ["day", "week", "month"]),
        (["2024-01-01", "2026-12-31"], "month", 36, ["week", "month", "year"]),
        (["2024-03", "April 2024", "5/2024"], "month", 3, ["month"]),
        (["2020", "2024"], "year", 5, ["year"]),
    ],
)
def test_the_periods_fit_the_span_and_the_dates(cells, usual, count, offered):
    found = periods_of(cells)
    assert (found.usual, len(found.facets[usual].values), [*found.facets]) == (
        usual,
        count,
        offered,
    )


def test_a_mistyped_year_and_a_lone_month_are_left_out_with_their_reasons():
    found = periods_of([*days(55), "2042-01-09", "2024-02", "soon", ""])
    assert (found.usual, found.facets["week"].marks.sum()) == ("week", 55)
    reasons = ["date far from all others", "date without a day", "time not understood", ""]
    assert found.notes[-4:].tolist() == reasons
    assert found.written[-5:] == ["2024-02-24", "2042-01-09", "2024-02", "soon", ""]


def test_groups_ignore_case_and_spacing():
    groups = groups_in("land", ["", "fr", "UK", "uk ", " ", " Uk"])
    assert groups.values == ["UK", "(blank)", "fr"]
    assert groups.count(np.ones(6, bool)).tolist() == [3, 2, 1]


def test_a_topic_is_a_thing_that_different_posts_name():
    texts = [
        f"The {own} is awful, {n}" for n in range(4) for own in ("battery", "customer service")
    ]
    texts += [
        "my batteries are a disaster",
        "@acme a disaster",
        "such a disaster",
        "I blame Acme",
    ] * 2
    texts += ["I want the service", "what a disaster at Acme", "ask Acme", *["buy the pills"] * 9]
    topics, [ranked] = topics_in(texts, [np.ones(len(texts), bool)], {"acme"})
    assert [topics.values[n] for n in ranked] == ["battery", "customer service"]
    assert topics.count(np.ones(len(texts), bool)).tolist() == [6, 5]


@pytest.mark.parametrize(("hits", "side"), [(22, "greater"), (3, "less")])
def test_the_chance_is_fishers(hits, side):
    gap, chance = _compared(*map(np.array, ([hits], [40], [60], [200])))
    table = [[hits, 40 - hits], [60 - hits, 100 + hits]]
    assert chance[0] == pytest.approx(fisher_exact(table, side).pvalue)
    assert gap[0] == pytest.approx(hits / 40 - (60 - hits) / 160)


def test_the_worst_group_and_the_change_are_found_and_a_tiny_group_is_not():
    brands = ["Acme", "Bolt", "Cora", "Dash"] * 280
    negative = np.arange(1120) % 5 == 0
    negative[560::4] = negative[:3] = True  # all of Acme's, from the fifth week on
    brands[:3] = ["Tiny"] * 3
    group, change = findings(negative, groups_in("brand", brands), periods_of(days(56, 20)))
    assert group.words.startswith(
        "The brand that most clearly does worst is Acme: 60% of its 279 posts"
    )
    assert "the week of 29 Jan 2024. Since then, 100% of 140 posts for Acme" in change.words
    assert (change.count, change.selection["week"]) == (140, [4, 5, 6, 7])


def test_each_brands_main_complaint_is_named():
    brands = groups_in("brand", ["Acme"] * 6 + ["Bolt"] * 4 + ["Cora"] * 2)
    topics = groups_in("topic", ["refund"] * 7 + ["battery"] * 5)
    answers = Answers.of(pd.DataFrame({"p_negative": [1] * 12, "p_positive": 0}), MODEL)
    found = Reader(answers, {"brand": brands}, {}).headlines(topics, [0, 1])
    told = [(own.words, own.count) for own in found if own.words.startswith("For")]
    assert told == [
        ("For Acme, the posts that are negative speak most of “refund”.", 6),
        ("For Bolt, the posts that are negative speak most of “battery”.", 3),
    ]


def test_a_complaint_that_all_brands_share_is_named_once():
    brands = groups_in("brand", ["Acme", "Bolt"] * 6)
    answers = Answers.of(pd.DataFrame({"p_negative": [1] * 12, "p_positive": 0}), MODEL)
    found = Reader(answers, {"brand": brands}, {}).headlines(groups_in("t", ["refund"] * 12), [0])
    assert sum("refund" in own.words for own in found) == 1


def test_chance_is_seldom_a_finding():
    random, periods = np.random.default_rng(0), periods_of(days(56, 20))
    brands = groups_in("brand", list(map(str, random.zipf(1.5, 1120))))
    tables = (findings(random.random(1120) < 0.3, brands, periods) for _ in range(100))
    assert sum(any(own.count for own in found) for found in tables) < 5
