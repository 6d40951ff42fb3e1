"""Train the paper's whole recipe on MVSA-Single's published split. It needs a GPU."""

import time

import click
import numpy as np
import torch
from cogsent_bench import read_mvsa_single, read_split
from cogsent_models import train
from joblib import Parallel, delayed
from record import write_result
from tabulate import tabulate

SEEDS = (42, 43, 44)


def one_seed(split, seed, encoders):
    began = time.perf_counter()
    model = train(split.train, split.valid, recipe="paper", seed=seed, progress=False, **encoders)
    minutes, test = (time.perf_counter() - began) / 60, model.evaluate(split.test)
    shares = model.config.training.validation.accuracy, test.accuracy, test.weighted_f1
    return [*(100 * own for own in shares), minutes, torch.cuda.max_memory_allocated() / 1e9]


@click.command(help=__doc__)
@click.argument("data")
@click.argument("split_folder")
@click.option("--text-encoder", help="A folder with RoBERTa-base.")
@click.option("--image-encoder", help="A folder with ViT-B/16.")
def main(data, split_folder, **encoders):
    split = read_split(read_mvsa_single(data).posts, split_folder)
    figures = Parallel(len(SEEDS))(delayed(one_seed)(split, seed, encoders) for seed in SEEDS)
    rows = [
        [n, *own] for n, own in zip([*SEEDS, "mean"], [*figures, np.mean(figures, 0)], strict=True)
    ]
    headers = ["seed", "validation accuracy", "test accuracy", "test weighted F1"]
    body = f"""\
RoBERTa-base and ViT-B/16 are fully tuned for 20 epochs in steps of 64 posts, and the validation
posts pick the epoch. The cues come from our default sources, not the paper's. The seeds ran at the
same time on one {torch.cuda.get_device_name()}, and their minutes include reading the posts.

{tabulate(rows, [*headers, "minutes", "GB on the card"], "github", floatfmt=".2f")}"""
    command = "python benchmarks/paper_recipe.py MVSA_Single PUBLISHED_SPLIT"
    write_result("paper_recipe", "The paper's recipe", command, body, ["torch", "transformers"])


if __name__ == "__main__":
    main()
