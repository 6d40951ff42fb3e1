"""Write a benchmark's result page, with what is needed to repeat it."""

import os
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from cpuinfo import get_cpu_info

RESULTS = Path(__file__).parents[1] / "results"


def write_result(name: str, title: str, command: str, body: str, libraries: Iterable[str]) -> None:
    """Print `body` (Markdown) and save it as `results/<name>.md`."""
    info = get_cpu_info()
    machine = f"{os.cpu_count()} cores of an {info['brand_raw']} (family {info.get('family')})"
    versions = ", ".join(f"{library} {version(library)}" for library in libraries)
    page = f"# {title}\n\n`{command}` on {machine}, with {versions}.\n\n{body.strip()}\n"
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.md").write_text(page, encoding="utf-8")
    print(page)
