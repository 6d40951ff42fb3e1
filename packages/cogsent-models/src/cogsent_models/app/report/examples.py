"""The posts that a report shows, each with a thumbnail and an explanation."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from affect_cues import InputError, Posts, read_picture, text_of
from markupsafe import Markup
from PIL import Image, ImageOps
from tqdm import tqdm

from cogsent_models.app.library import AnyModel
from cogsent_models.app.report.posts import RESCORE, ReportPosts, stream_columns
from cogsent_models.app.views.templates import data_address
from cogsent_models.model.exported import NO_EXPLANATION, ExportedModel
from cogsent_models.results.table import row_of
from cogsent_models.results.tasks import Score, Tags
from cogsent_models.streams.stream import CONVERSATION
from cogsent_models.streams.transcript import with_frames

MAX_EXAMPLES, MAX_CLASSES = 20, 6
PICTURE_SIZE, THUMBNAIL_SIZE = 360, 224
TOLERANCE = 0.05  # in any class's probability; the encoders' precision alone can move it by 0.04
SIDE_GONE = (
    "Not explained: the text, the picture or the clip is not there as it was when it was scored."
)
DIFFERS = "Not explained: the model now scores this post differently than the table says."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    row: int
    text: str
    result: dict[str, Any]
    """With None for what is blank."""
    thumbnail: str | None
    explanation: Markup | None
    caveat: str | None
    """Why there is no explanation."""


def galleries(
    given: ReportPosts, results: pd.DataFrame, model: AnyModel, size: int, progress: bool
) -> dict[str, list[Example]]:
    """Up to `size` posts under each heading. A post that was repeated shows once."""
    posts = given.posts
    contents = pd.DataFrame(posts.inputs).drop(columns=CONVERSATION, errors="ignore")
    distinct = results[~contents.duplicated() & results["prediction"].notna()]
    chosen = {
        heading: [(number, tag) for number in ranked.index[:size]]
        for heading, ranked, tag in _rankings(distinct, model)
    }
    shown = list(dict.fromkeys(pair for own in chosen.values() for pair in own))
    numbers = sorted({number for number, _ in shown})
    if isinstance(model, ExportedModel):
        caveats = dict.fromkeys(numbers, NO_EXPLANATION)
    else:
        caveats = _caveats(results.loc[numbers], given.score(model, numbers), model)
    examples = {
        (number, tag): _example(posts, number, results, model, caveats.get(number), tag)
        for number, tag in tqdm(shown, "Explaining", unit="post", disable=not (progress and shown))
    }
    return {heading: [examples[n] for n in own] for heading, own in chosen.items() if own}


def _rankings(results: pd.DataFrame, model: AnyModel) -> Iterator[tuple[str, Any, str | None]]:
    """Each heading, its posts from the first to show, and any tag that it is about."""
    if isinstance(model.task, Score):
        for heading, ascending in (("Highest scores", False), ("Lowest scores", True)):
            yield (
                heading,
                results.sort_values("prediction", ascending=ascending, kind="stable"),
                None,
            )
    elif isinstance(model.task, Tags):
        outputs = results[model.task.output_columns(model.classes)].to_numpy()
        marks = pd.DataFrame(model.task.answers(outputs), results.index, model.classes)
        for tag in map(str, marks.sum().nlargest(MAX_CLASSES).index):
            surest = results[marks[tag] > 0].sort_values(f"p_{tag}", ascending=False, kind="stable")
            yield f"Most clearly “{tag}”", surest, tag
    else:
        yield from ((*own, None) for own in _of_classes(results, model.classes))


def _of_classes(results: pd.DataFrame, classes: Sequence[str]) -> Iterator[tuple[str, Any]]:
    surest = results.sort_values("confidence", ascending=False, kind="stable")
    poles = [name for name in ("positive", "negative") if name in classes]
    others = [name for name in surest["prediction"].value_counts().index if name != "neutral"]
    for name in list(dict.fromkeys(poles + others))[:MAX_CLASSES]:
        heading = f"Most {name}" if name in poles else f"Most clearly “{name}”"
        yield heading, surest[surest["prediction"] == name]
    yield "Least certain", surest[::-1]
    sides = "Words, pictures, face or voice" if "voice_sentiment" in results else "Text and picture"
    yield f"{sides} in conflict", surest[surest["conflict"].fillna(False)]


def _caveats(saved: pd.DataFrame, fresh: pd.DataFrame, model: AnyModel) -> dict[int, str]:
    """The posts for which the model would explain another answer than the one that is shown."""
    names, streams = model.task.output_columns(model.classes), stream_columns(saved)
    whole = (saved[streams].isna() == fresh.reindex(columns=streams).isna()).all(axis=1)
    if not streams:
        whole = saved["status"] == fresh["status"]
    span = model.task.span if isinstance(model.task, Score) else 1
    moved = whole & ((saved[names] - fresh[names]).abs().max(axis=1) > TOLERANCE * span)
    if moved.sum() > whole.sum() / 4:
        raise InputError(
            f"The table's results are not this model's: it scores {moved.sum()} of {whole.sum()} "
            f"posts differently, so it cannot explain them. {RESCORE}"
        )
    if not isinstance(model.task, Score):
        moved |= saved["prediction"].fillna("") != fresh["prediction"].fillna("")
    caveats = dict.fromkeys(saved.index[moved], DIFFERS)
    caveats |= dict.fromkeys(saved.index[~whole], SIDE_GONE)
    if caveats:
        log.warning(
            f"{len(caveats)} of the {len(saved)} posts shown are not explained, as they no longer "
            "get the results that the table has. Repeat the column, folder and --rules options "
            "that `predict` had, or score all posts again with --rescore."
        )
    return caveats


def _example(
    posts: Posts,
    number: int,
    results: pd.DataFrame,
    model: AnyModel,
    caveat: str | None,
    tag: str | None,
) -> Example:
    post = {column: cells[number] for column, cells in posts.inputs.items()}
    why = None if caveat else model.explain(**post, tag=tag)
    shown = Markup(why.to_html(picture_size=PICTURE_SIZE)) if why else None
    pictures = with_frames(post.get("image"), post.get("video"))
    thumbnail = _thumbnail(pictures[(why and why.counted) or 0 :])
    text = text_of(post.get("text"))[0] or (why and why.transcript) or ""
    return Example(posts.rows[number], text, row_of(results, number), thumbnail, shown, caveat)


def _thumbnail(pictures: Sequence[Any]) -> str | None:
    """Of the first that can be read."""
    read = (read_picture(picture).pixels for picture in pictures)
    if (pixels := next((own for own in read if own is not None), None)) is None:
        return None
    return data_address(ImageOps.fit(Image.fromarray(pixels), (THUMBNAIL_SIZE,) * 2), quality=70)
