"""Time the plain pipeline, AutoGluon and ours side by side, each with an empty cache."""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import made_up
from processes import run
from record import write_result
from tabulate import tabulate

HERE = Path(__file__).parent
COGSENT = [sys.executable, "-m", "cogsent_models"]
CASES = {"usual": "usual posts", "large": "12-megapixel pictures", "long": "long texts"}
COUNTS = {
    "plain": {"usual": 32, "large": 2, "long": 16},
    "peer": {"usual": 64, "large": 16, "long": 16},
    "ours": {"usual": 480, "large": 32, "long": 96},
}
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENCV_CPU_DISABLE": "AVX512-SKX,AVX512-ICL",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
FLOOR = """
import cv2, onnxruntime, pandas, torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from transformers import AutoTokenizer, RobertaModel, SiglipVisionModel
for name in ("FacebookAI/roberta-base", "google/siglip-base-patch16-224"):
    weights = load_file(hf_hub_download(name, "model.safetensors", local_files_only=True))
    sum(weight.sum() for key, weight in weights.items() if not key.startswith("text_model"))
"""


def write_posts(folder, data):
    posts = made_up.posts(8 + sum(COUNTS["ours"].values()), folder, data, start=3000)
    single, usual, large, long = posts[:8], posts[8:488], posts[488:520], posts[520:]
    large, long = made_up.with_large_pictures(large, folder), made_up.with_long_texts(long)
    for name, table in {"single": single, "usual": usual, "large": large, "long": long}.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return single.iloc[0]


def through_python(name, python, folder, counts, **variables):
    cases = (f"{case}={count}" for case, count in counts.items())
    done = run(*python, HERE / "speed_worker.py", name, folder, *cases, **variables)
    return json.loads(done.output.splitlines()[-1]) | {"memory": done.gigabytes}


def through_command_line(folder, post):
    """Whole commands, so each figure includes start-up."""
    one = [*COGSENT, "predict", "--text", post["text"], "--image", post["image"]]
    figures = {"start-up": min(run(*one).seconds for _ in range(2)), "single": None, "memory": 0}
    for case, count in COUNTS["ours"].items():
        done = run(*COGSENT, "predict", folder / f"{case}.csv", "-qo", folder / f"{case}.parquet")
        figures |= {case: done.seconds / count, "memory": max(done.gigabytes, figures["memory"])}
    return figures


def encoder_rates(post):
    """Rows of each encoder's rate of operations, beside that of large bare products."""
    import cogsent_models
    import numpy as np
    import torch
    from affect_cues import read_picture

    def rate(operations, work):
        work()
        began = time.perf_counter()
        work()
        return operations / (time.perf_counter() - began) / 1e9

    def operations(tokens):
        return 12 * (24 * tokens * 768**2 + 4 * tokens**2 * 768)

    square = torch.ones(4096, 4096, dtype=torch.int8)
    most = rate(2 * 4096**3, lambda: torch._int_mm(square, square.T))
    featurizer = cogsent_models.load().featurizer
    text, image = featurizer.encoders["text"], featurizer.encoders["image"]
    resized = featurizer.streams["image"].resize(read_picture(post["image"]).pixels)
    pictures, texts, patches = [resized] * 32, [np.arange(20)] * 128, (resized.shape[1] // 16) ** 2
    rates = {
        "Bare int8 products": most,
        "Picture encoder": rate(32 * operations(patches), lambda: image.encode(pictures)),
        "Text encoder, 20 tokens": rate(128 * operations(20), lambda: text.encode(texts)),
    }
    return [[name, f"{value:,.0f}", f"{value / most:.0%}"] for name, value in rates.items()]


def table(rows, headers):
    return tabulate(rows, headers, "github", disable_numparse=True)


@click.command(help=__doc__)
@click.option("--data", help="MVSA-Single's folder.  [default: made-up posts]")
@click.option("--peer", default="hatch run peer:python", help="A Python that has AutoGluon.")
def main(data, peer):
    pythons = {"plain": [sys.executable], "peer": peer.split(), "ours": [sys.executable]}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        post = write_posts(folder, data)
        run(*pythons["peer"], HERE / "peer.py", folder / "usual.csv", folder / "peer")
        timed = {n: through_python(n, pythons[n], folder, COUNTS[n]) for n in pythons}
        timed["command"] = through_command_line(folder, post)
        old = {
            name: through_python(name, pythons[name], folder, {"usual": count}, **AVX2)["usual"]
            for name, count in (("plain", 16), ("ours", 128))
        }
        floor = min(run(sys.executable, "-c", FLOOR).seconds for _ in range(2))
        rates = encoder_rates(post)

    names = ["The plain pipeline", "AutoGluon", "Ours, from Python", "Ours, the whole command"]
    rows = [
        [
            name,
            *(f"{1 / own[case]:.2f}" for case in CASES),
            f"{own['single'] * 1000:.0f}" if own["single"] else "",
            f"{own['start-up']:.1f}",
            f"{own['memory']:.2f}",
        ]
        for name, own in zip(names, timed.values(), strict=True)
    ]
    for name, other in (("the plain pipeline", "plain"), ("AutoGluon", "peer")):
        ratios = [timed[other][key] / timed["ours"][key] for key in [*CASES, "single", "start-up"]]
        rows.append([f"**Ours against {name}**", *(f"**{ratio:.1f}×**" for ratio in ratios)])
    headers = [f"{name}, a second" for name in CASES.values()]
    one, quick = timed["command"]["start-up"], run(*COGSENT, "--help").seconds
    body = f"""
{table(rows, ["", *headers, "one post, ms", "start to first answer, s", "peak memory, GB"])}

The posts are {"MVSA-Single's, reduced to 448 pixels" if data else "made up"}. Long texts fill all
128 tokens. Each contender has a process of its own and an empty cache, and times include decoding
and cues. Ours scores {", ".join(map(str, COUNTS["ours"].values()))} posts of the three kinds and
the slower ones the first few of them. The whole command's rates include its start-up.

**With the instruction set capped at AVX2** for both, the plain pipeline scores
{1 / old["plain"]:.2f} usual posts a second and ours {1 / old["ours"]:.2f}:
**{old["plain"] / old["ours"]:.1f}×**.

**One post from a cold command line** takes {one:.1f} s. Importing the libraries and reading the
weights alone takes {floor:.1f} s, so the ratio is {one / floor:.2f}. `--help` takes {quick:.2f} s.

{table(rates, ["", "billion operations a second", "share of the machine's rate"])}
"""
    command = "hatch run bench:speed" + " --data MVSA_Single" * bool(data)
    write_result("speed", "Speed", command, body, ["torch", "transformers"])


if __name__ == "__main__":
    main()
