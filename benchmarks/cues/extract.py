"""Time the whole `affect-cues extract` command, and its memory, on small and large tables.

python -m benchmarks.cues.extract MVSA_Single
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.shared import made_up
from benchmarks.shared.processes import run
from benchmarks.shared.record import write_result

COMMAND = Path(sys.executable).with_name("affect-cues")
TABLES = [
    (["text"], 200),
    (["text"], 20_000),
    (["text", "image"], 200),
    (["text", "image"], 2_000),
]


def measure(*arguments):
    """The seconds and the peak memory."""
    done = run(COMMAND, *arguments)
    return f"{done.seconds:.2f} | {1000 * done.gigabytes:.0f}"


def main(data):
    posts = made_up.posts(made_up.MVSA_POSTS, None, data)
    lines = [
        "| input | seconds | peak memory, MB |",
        "| --- | ---: | ---: |",
        f"| `--help` | {measure('extract', '--help')} |",
        f"| one post | {measure('extract', '--text', posts.text[0], '--image', posts.image[0])} |",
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
        "python -m benchmarks.cues.extract MVSA_Single",
        "\n".join([note, "", *lines]),
        ["affect-cues", "pandas", "onnxruntime"],
    )


if __name__ == "__main__":
    main(sys.argv[1])
