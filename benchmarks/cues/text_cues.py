"""Time `text_cues` against the plain form, on MVSA-Single's texts.

python -m benchmarks.cues.text_cues MVSA_Single
"""

import random
import statistics
import subprocess
import sys
from collections.abc import Callable

from affect_cues import text_cues

from benchmarks.shared import made_up
from benchmarks.shared.plain_text import PlainTextCues
from benchmarks.shared.processes import timed
from benchmarks.shared.record import write_result

POSTS, PLAIN_POSTS, SINGLE_POSTS = 2000, 64, 15


def milliseconds(function: Callable, texts: list[str]) -> float:
    return 1000 * timed(function, texts)[1]


def row(case: str, plain: float | None, ours: float) -> str:
    if plain is None:
        return f"| {case} | not run | {ours:,.2f} | |"
    return f"| {case} | {plain:,.0f} | {ours:,.2f} | {plain / ours:.0f}× |"


def main(data: str) -> None:
    texts = made_up.posts(made_up.MVSA_POSTS, None, data)["text"].tolist()
    posts = random.Random(0).sample(texts, POSTS)
    plain = PlainTextCues()
    plain(posts[:2])
    text_cues(posts[:2])

    rows = [
        row(
            "Many posts, per post",
            milliseconds(plain, posts[:PLAIN_POSTS]) / PLAIN_POSTS,
            milliseconds(text_cues, posts) / POSTS,
        ),
        row(
            f"One post a call, median of {SINGLE_POSTS}",
            statistics.median(milliseconds(plain, [post]) for post in posts[:SINGLE_POSTS]),
            statistics.median(milliseconds(text_cues, [post]) for post in posts[:SINGLE_POSTS]),
        ),
    ]
    joined = " ".join(posts) * 5
    for case, text, time_plain in [
        ("One text of 50,000 characters", joined[:50_000], True),
        ("One text of 500,000 characters", joined[:500_000], False),
        ("😂 2,000 times", "😂" * 2_000, True),
        ("😂 20,000 times", "😂" * 20_000, False),
    ]:
        plain_time = milliseconds(plain, [text]) if time_plain else None
        rows.append(row(case, plain_time, milliseconds(text_cues, [text])))

    def in_new_process(texts: list[str]) -> None:
        script = f"import affect_cues; affect_cues.text_cues({texts!r})"
        subprocess.run([sys.executable, "-c", script], check=True)

    rows.append(row("Start Python, import, first post", None, milliseconds(in_new_process, ["hi"])))
    body = "\n".join(
        [
            "| All 32 text cues | plain, ms | `text_cues`, ms | speed-up |",
            "| --- | ---: | ---: | ---: |",
            *rows,
            "",
            "The plain form is BERT-base in fp32, in batches of 16 padded to 128 tokens, with "
            f"VADER, NRCLex and nltk. It is timed on {PLAIN_POSTS} posts, as padding "
            f"makes all cost the same; `text_cues` on {POSTS:,}. Both may use every core.",
        ]
    )
    libraries = ["torch", "transformers", "onnxruntime", "tokenizers", "vaderSentiment"]
    command = "python -m benchmarks.cues.text_cues MVSA_Single"
    write_result("text_cues", "Speed of the text cues", command, body, libraries)


if __name__ == "__main__":
    main(sys.argv[1])
