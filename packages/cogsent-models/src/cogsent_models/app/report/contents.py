"""All that a report's page counts, filters and lists, as one value for its script."""

from typing import Any

import numpy as np
import pandas as pd
from affect_cues import label_key, picture_name, pictures_in, text_of

from cogsent_models.app.library import AnyModel
from cogsent_models.app.report.answers import Answers
from cogsent_models.app.report.facets import Facet, groups_in
from cogsent_models.app.report.headlines import ANSWER, TOPIC, Reader
from cogsent_models.app.report.periods import Periods
from cogsent_models.app.report.posts import ReportPosts
from cogsent_models.app.report.topics import topics_in
from cogsent_models.notes import notes_in
from cogsent_models.results.feelings import EMOTION
from cogsent_models.results.tasks import Score
from cogsent_models.streams.picture_words import IMAGE_TEXT
from cogsent_models.streams.transcript import TRANSCRIPT

MOST_LISTED, MOST_CHARACTERS = 100_000, 40_000_000
"""Past either, the list of posts is a random sample."""
MOST_NOTES, MOST_SIDES = 30, 4
NOTE = "note"


class Contents:
    """Facets go by keys, of which a period's is its unit."""

    def __init__(self, given: ReportPosts, results: pd.DataFrame, model: AnyModel) -> None:
        self.given, self.results, self.task = given, results, model.task
        self.answers = answers = Answers.of(results, model)
        self.groups = {
            f"group-{n}": groups_in(*own) for n, own in enumerate(given.groups.items(), start=1)
        }
        self.periods = None if given.times is None else Periods.of(given.times, given.time_cells)
        self.units = self.periods.facets if self.periods else {}
        self.texts = _texts(given, results)
        self.listed = _sample(self.texts)

        self.sides = answers.poles or answers.commonest[:MOST_SIDES]
        brands = {label_key(name) for own in self.groups.values() for name in own.values[:100]}
        posts = [answers.facet.having(own.values) for own in self.sides]
        topics, self.ranked = topics_in(self.texts, posts, brands)
        self.facets = {ANSWER: answers.facet, TOPIC: topics, NOTE: self._notes()}
        self.facets |= self.groups | self.units
        if EMOTION in results:
            kinds = (
                results[EMOTION].fillna("").where(results["prediction"].fillna("") != "neutral", "")
            )
            self.facets["kind"] = Facet.of_lists("Kind", [[own] * bool(own) for own in kinds])
        usual = {self.periods.usual: self.units[self.periods.usual]} if self.periods else {}
        reader = Reader(answers, self.groups, usual)
        self.headlines = reader.headlines(topics, self.ranked[0] if self.ranked else [])

    @property
    def problems(self) -> list[tuple[str, int]]:
        """The commonest notes, each with its number of posts."""
        notes = self.facets[NOTE]
        return list(zip(notes.values, notes.marks.sum(axis=0).tolist(), strict=True))[:MOST_NOTES]

    def _notes(self) -> Facet:
        notes = [list(dict.fromkeys(notes_in(own))) for own in self.results["status"].tolist()]
        for number in np.flatnonzero(self.answers.scored):  # a plain post is no problem
            notes[number] = [own for own in notes[number] if own not in ("no picture", "no video")]
        for number in np.flatnonzero(self.periods.notes) if self.periods else ():
            notes[number].append(str(self.periods.notes[number]))  # type: ignore[union-attr]
        return Facet.of_lists("Note", notes)

    def to_json(self) -> dict[str, Any]:
        posts, listed, answers = self.given.posts, self.listed.tolist(), self.answers
        kinds = {
            tuple(own.values): own for own in (*answers.poles, *answers.commonest, *answers.each)
        }
        images, videos = posts.images, posts.videos
        files = ([images[n], videos[n]] for n in listed)
        sure = self.results.get("confidence", pd.Series(0, self.results.index)).fillna(0)
        scores = self.results["prediction"] if isinstance(self.task, Score) else None
        return {
            "facets": {key: own.to_json() for key, own in self.facets.items()},
            "groups": [*self.groups],
            "units": [*self.units],
            "unit": self.periods and self.periods.usual,
            "scored": answers.scored.astype(int).tolist(),
            "scores": None if scores is None else scores.fillna(0).tolist(),
            "digits": getattr(self.task, "digits", 0),
            "colours": answers.colours,
            "kinds": [own._asdict() for own in kinds.values()],
            "sides": [
                own._asdict() | {"topics": topics}
                for own, topics in zip(self.sides, self.ranked, strict=True)
            ],
            "list": {
                "posts": listed,
                "rows": [posts.rows[n] for n in listed],
                "times": self.periods and [self.periods.written[n] for n in listed],
                "texts": [self.texts[n] for n in listed],
                "files": [", ".join(map(picture_name, pictures_in(own))) for own in files],
                "sure": (100 * sure.iloc[listed]).round().astype(int).tolist(),
            },
        }


def _texts(given: ReportPosts, results: pd.DataFrame) -> list[str]:
    """What was typed, and then any words from the picture and the clip."""
    typed = {text: text_of(text)[0] or text for text in {*given.posts.texts}}
    more = [
        results[name].fillna("").tolist() for name in (IMAGE_TEXT, TRANSCRIPT) if name in results
    ]
    rows = zip(map(typed.get, given.posts.texts), *more, strict=True)
    return ["\n".join(filter(None, row)) for row in rows]


def _sample(texts: list[str]) -> np.ndarray:
    order = np.random.default_rng(0).permutation(len(texts))[:MOST_LISTED]
    return np.sort(order[np.cumsum([len(texts[n]) for n in order]) <= MOST_CHARACTERS])
