"""The results page: a summary's tables and plots, put into `page.md.jinja`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from cogsent_bench import claims, experiments, plots
from cogsent_bench.published import TITLES
from cogsent_bench.statistics import RESAMPLES
from cogsent_bench.tables import Tables


def write_page(summary: dict[str, Any], path: Path) -> None:
    """Write the Markdown file, and its plots into a folder of the same name beside it."""
    folder = path.with_suffix("")

    def plot(name: str, about: str, figure: Figure | None) -> str:
        if figure is None:
            (folder / f"{name}.png").unlink(missing_ok=True)
            return ""
        plots.save(figure, folder / f"{name}.png")
        return f"![{about}](<{folder.name}/{name}.png>)"

    def sight(name: str, about: str, variant: str, draw: Callable[[Any], Figure]) -> str:
        seen = summary["inspections"].get(variant)
        return plot(name, about, draw(seen[0]) if seen else None) or "Not run."

    environment = Environment(
        loader=PackageLoader("cogsent_bench", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    dataset = summary["study"]["dataset"]
    page = environment.get_template("page.md.jinja").render(
        summary=summary,
        study=summary["study"],
        title=TITLES.get(dataset, dataset),
        tables=Tables(summary),
        plots=plots,
        plot=plot,
        sight=sight,
        experiments=experiments,
        rule=claims.RULE,
        resamples=RESAMPLES,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
