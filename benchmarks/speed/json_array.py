"""Whether time and memory stay level on a JSON export of a million posts.

python -m benchmarks.speed.json_array
"""

import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from tabulate import tabulate

from benchmarks.shared.processes import run
from benchmarks.shared.record import write_result

WORDS = "the a bus was so late again love this great day awful queue <b>very</b> 😊 #mood".split()  # noqa: SIM905


def write_feed(path, count):
    pick = random.Random(0)
    with path.open("w") as file:
        file.write('{"cursor": "x", "feed": [')
        for number in range(count):
            record = {"text": " ".join(pick.choices(WORDS, k=15)), "langs": ["en"]}
            post = {"uri": f"at://{number}", "author": {"handle": "a"}, "record": record}
            file.write("," * bool(number) + json.dumps({"post": post}))
        file.write("]}")


def main():
    rows = []
    with TemporaryDirectory() as folder:
        for count in (10_000, 100_000, 1_000_000):
            write_feed(feed := Path(folder, "feed.json"), count)
            options = "--text-column", "post.record.text", "--groups", "sty", "-q"
            done = run("affect-cues", "extract", feed, "-o", Path(folder, "out.csv"), *options)
            size, each = feed.stat().st_size / 1e6, 1e6 * done.seconds / count
            rows.append((f"{count:,}", size, done.seconds, each, 1000 * done.gigabytes))
    columns = ["posts", "file, MB", "seconds", "microseconds a post", "peak memory, MB"]
    body = f"""The whole command `affect-cues extract --groups sty`, from made-up posts that are
nested under a key to a CSV file. That group is the cheapest, so reading and writing count most.

{tabulate(rows, columns, "github", floatfmt=".0f")}"""
    write_result(
        "json_array",
        "A large JSON export",
        "python -m benchmarks.speed.json_array",
        body,
        ["pandas"],
    )


if __name__ == "__main__":
    main()
