"""Results as tables for a person to read."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from cogsent_models.app.views.advice import with_advice
from cogsent_models.notes import notes_in
from cogsent_models.results.feelings import EMOTION, POLARITY, PROOF, signed
from cogsent_models.results.metrics import AnyMetrics, Metrics, ScoreMetrics, TagMetrics
from cogsent_models.results.tasks import HIGH, LOW
from cogsent_models.streams.picture_words import IMAGE_TEXT
from cogsent_models.streams.transcript import TRANSCRIPT

COLOURS = {"negative": "dark_orange", "positive": "dodger_blue1"}


def print_predictions(posts: Sequence[str], results: pd.DataFrame) -> None:
    """Print what `Model.predict` gave, each row beside a description of its post."""
    named = {"text": "text", "image": "picture", "face": "face", "voice": "voice"}
    sides = {f"{n}_sentiment": own for n, own in named.items() if f"{n}_sentiment" in results}
    sides = {EMOTION: EMOTION, POLARITY: POLARITY} if EMOTION in results else sides
    sure = "confidence" in results
    table = Table(
        Column("post", overflow="fold"),
        Column("prediction", no_wrap=sure),
        *(Column(name, no_wrap=True) for name in sides.values()),
        "notes",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
    )
    for post, row in zip(posts, results.to_dict("records"), strict=True):
        prediction = _prediction(row)
        notes = ["conflict"] * (row.get("conflict") is True) + notes_in(row["status"])
        if pd.notna(words := row.get(IMAGE_TEXT)):
            notes.append(f"the picture says “{shorten(words, 80, placeholder=' …')}”")
        own = (_label(row[column]) for column in sides)
        table.add_row(plain(post), prediction, *own, plain("; ".join(notes)))
    (console := Console()).print(table)
    for note in notes_in(results["status"].iloc[0]) if len(results) == 1 else ():
        console.print(Padding(plain(with_advice(note)), (0, 1), expand=False))
    if PROOF in results and len(results) == 1 and pd.notna(proof := results[PROOF].iloc[0]):
        console.print(Padding(plain(proof), (0, 1), expand=False))
    for words in results[TRANSCRIPT].dropna() if TRANSCRIPT in results else ():
        console.print(plain(f" The clip says “{words[:600]}{' …' * (len(words) > 600)}”"))


def print_metrics(metrics: AnyMetrics, title: str) -> None:
    """Print the overall figures, and those of each class or tag."""
    console = Console(highlight=False)
    lines = (
        f"  {name:<18} {figure:>6}  {note}".rstrip() for name, figure, note in figures(metrics)
    )
    console.print(plain(f"{title}: {metrics.posts:,} posts"), *lines, sep="\n")
    if isinstance(metrics, ScoreMetrics):
        return
    columns = (Column(name, justify="right") for name in ("precision", "recall", "F1", "posts"))
    table = Table("class" if isinstance(metrics, Metrics) else "tag", *columns, box=box.SIMPLE_HEAD)
    for name, own in metrics.per_class.items():
        shares = (
            f"{share:.1%}" if own.posts else "-" for share in (own.precision, own.recall, own.f1)
        )
        table.add_row(_label(name), *shares, f"{own.posts:,}")
    console.print(table)


def figures(metrics: AnyMetrics) -> list[tuple[str, str, str]]:
    """Each overall figure's name, its value and any remark."""
    if isinstance(metrics, ScoreMetrics):
        return [
            ("mean error (MAE)", _number(metrics.mae), ""),
            ("median baseline", _number(metrics.median_mae), "(the MAE of one answer for all)"),
            ("RMSE", _number(metrics.rmse), ""),
            ("Pearson's r", f"{metrics.pearson:.3f}", ""),
            ("Spearman's rho", f"{metrics.spearman:.3f}", ""),
            ("within interval", f"{metrics.coverage:.1%}", ""),
        ]
    if isinstance(metrics, TagMetrics):
        return [
            ("macro-F1", f"{metrics.macro_f1:.1%}", ""),
            ("micro-F1", f"{metrics.micro_f1:.1%}", ""),
            ("all tags right", f"{metrics.exact_match:.1%}", ""),
        ]
    interval = "(95% interval {:.1%} to {:.1%})".format(*metrics.accuracy_interval)
    return [
        ("accuracy", f"{metrics.accuracy:.1%}", interval),
        ("majority baseline", f"{metrics.majority_accuracy:.1%}", ""),
        ("weighted F1", f"{metrics.weighted_f1:.1%}", ""),
        ("macro-F1", f"{metrics.macro_f1:.1%}", ""),
        ("calibration error", f"{metrics.calibration_error:.1%}", ""),
    ]


def _prediction(row: dict[Any, Any]) -> Text:
    if pd.isna(prediction := row["prediction"]):
        return Text("-")
    if LOW in row:
        low, high = _number(row[LOW]), _number(row[HIGH])
        return Text(f"{_number(prediction)} (likely {low} to {high})")
    names = [prediction] if "confidence" in row else prediction.split(";")
    shares = (f" {row[column]:.0%}" if (column := f"p_{n}") in row else "" for n in names)
    return Text(", ").join(_label(n).append(own) for n, own in zip(names, shares, strict=True))


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def _label(name: object) -> Text:
    if isinstance(name, float) and pd.notna(name):
        return Text(signed(name))
    return plain(name, COLOURS.get(name, "")) if isinstance(name, str) else Text("-")


def plain(text: str, style: str = "") -> Text:
    """Users' text is neither markup nor a terminal's control codes."""
    return Text("".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in text), style)
