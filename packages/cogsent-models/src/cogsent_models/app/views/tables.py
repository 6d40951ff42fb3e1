"""Results as tables for a person to read."""

from collections.abc import Sequence
from textwrap import shorten

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from cogsent_models.notes import notes_in
from cogsent_models.results.metrics import Metrics
from cogsent_models.streams.picture_words import IMAGE_TEXT
from cogsent_models.streams.transcript import TRANSCRIPT

COLOURS = {"negative": "dark_orange", "positive": "dodger_blue1"}


def print_predictions(posts: Sequence[str], results: pd.DataFrame) -> None:
    """Print what `Model.predict` gave, each row beside a description of its post."""
    named = {"text": "text", "image": "picture", "face": "face", "voice": "voice"}
    sides = {f"{n}_sentiment": own for n, own in named.items() if f"{n}_sentiment" in results}
    table = Table(
        Column("post", overflow="fold"),
        Column("prediction", no_wrap=True),
        *(Column(name, no_wrap=True) for name in sides.values()),
        "notes",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
    )
    for post, row in zip(posts, results.to_dict("records"), strict=True):
        prediction = _label(row["prediction"])
        if pd.notna(row["confidence"]):
            prediction.append(f" {row['confidence']:.0%}")
        notes = ["conflict"] * (row["conflict"] is True) + notes_in(row["status"])
        if pd.notna(words := row.get(IMAGE_TEXT)):
            notes.append(f"the picture says “{shorten(words, 80, placeholder=' …')}”")
        own = (_label(row[column]) for column in sides)
        table.add_row(plain(post), prediction, *own, plain("; ".join(notes)))
    (console := Console()).print(table)
    for words in results[TRANSCRIPT].dropna() if TRANSCRIPT in results else ():
        console.print(plain(f" The clip says “{words[:600]}{' …' * (len(words) > 600)}”"))


def print_metrics(metrics: Metrics, title: str) -> None:
    """Print the overall figures and those of each class, in percent."""
    low, high = metrics.accuracy_interval
    console = Console(highlight=False)
    console.print(
        plain(f"{title}: {metrics.posts:,} posts"),
        f"  accuracy           {metrics.accuracy:6.1%}  (95% interval {low:.1%} to {high:.1%})",
        f"  majority baseline  {metrics.majority_accuracy:6.1%}",
        f"  weighted F1        {metrics.weighted_f1:6.1%}",
        f"  macro-F1           {metrics.macro_f1:6.1%}",
        f"  calibration error  {metrics.calibration_error:6.1%}",
        sep="\n",
    )
    columns = (Column(name, justify="right") for name in ("precision", "recall", "F1", "posts"))
    table = Table("class", *columns, box=box.SIMPLE_HEAD)
    for name, own in metrics.per_class.items():
        shares = (f"{share:.1%}" for share in (own.precision, own.recall, own.f1))
        table.add_row(_label(name), *shares, f"{own.posts:,}")
    console.print(table)


def _label(name: object) -> Text:
    return plain(name, COLOURS.get(name, "")) if isinstance(name, str) else Text("-")


def plain(text: str, style: str = "") -> Text:
    """Users' text is neither markup nor a terminal's control codes."""
    return Text("".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in text), style)
