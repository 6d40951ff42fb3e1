"""Time the whole `affect-cues extract` command, and its memory, on small and large tables."""

import argparse
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from record import write_result

COMMAND = Path(sys.executable).with_name("affect-cues")
TABLES = [
    (["text"], 200),
    (["text"], 20_000),
    (["text", "image"], 200),
    (["text", "image"], 2_000),
]


def measure(*arguments: str | Path) -> str:
    """The seconds and the peak memory."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{arguments} failed")
    return f"{time.perf_counter() - start:.2f} | {peak / 1e6:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mvsa", type=Path, help="the MVSA_Single folder")
    files = sorted((parser.parse_args().mvsa.absolute() / "data").glob("*.txt"))
    texts = [file.read_text("gb18030", errors="replace").strip() for file in files]
    posts = pd.DataFrame({"text": texts, "image": [file.with_suffix(".jpg") for file in files]})
    lines = [
        "| input | seconds | peak memory, MB |",
        "| --- | ---: | ---: |",
        f"| `--help` | {measure('extract', '--help')} |",
        f"| one post | {measure('extract', '--text', texts[0], '--image', posts.image[0])} |",
    ]
    with TemporaryDirectory() as folder:
        table, out = Path(folder, "posts.csv"), Path(folder, "cues.csv")
        for columns, count in TABLES:
            posts[columns].sample(count, replace=True, random_state=0).to_csv(table, index=False)
            figures = measure("extract", table, "-o", out)
            lines.append(f"| {count:,} rows: {', '.join(columns)} | {figures} |")
    note = (
        "From CSV to CSV, start-up included, on posts drawn from MVSA-Single with pictures reduced "
        "to at most 448 pixels."
    )
    write_result(
        "extract",
        "The extract command",
        "python benchmarks/extract.py MVSA_Single",
        "\n".join([note, "", *lines]),
        ["affect-cues", "pandas", "onnxruntime"],
    )


if __name__ == "__main__":
    main()
