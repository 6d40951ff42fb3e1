"""Time prediction and a training step of both recipes against the plain pipeline, on one GPU.

It needs no network: the encoders have random weights, and the posts are made up.
"""

import json
import os
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import torch
import transformers
from affect_cues import thread_count
from cogsent_models import RECIPES, LabelledPosts, train
from cogsent_models.hardware import best_device
from tabulate import tabulate
from torch.nn import functional as F
from torch.optim.optimizer import register_optimizer_step_post_hook

from benchmarks.shared import made_up
from benchmarks.shared.plain import BATCH, CLASSES, Plain
from benchmarks.shared.record import write_result


def random_encoders(folder, layers):
    """Save encoders of the real sizes, and give the folders of the text's and the pictures'."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *made_up.WORDS.split()]
    depth = {"num_hidden_layers": layers}
    models = {
        "text": transformers.RobertaConfig(vocab_size=len(words), pad_token_id=0, **depth),
        "default": transformers.SiglipVisionConfig(**depth),
        "paper": transformers.ViTConfig(**depth),
    }
    processor = {"size": 224, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    for name, config in models.items():
        transformers.AutoModel.from_config(config).save_pretrained(folder / name)
        (folder / name / "preprocessor_config.json").write_text(json.dumps(processor))
    tokenizer = transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)})
    tokenizer.save_pretrained(folder / "text")
    return {name: str(folder / name) for name in models}


def now():
    if best_device().type != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter()


def posts_a_second(model, posts):
    """The first quarter of the posts warms up."""
    if not isinstance(model, Plain):
        model.featurizer = model.featurizer.without_cache()
    texts, images, warm = posts["text"].tolist(), posts["image"].tolist(), len(posts) // 4
    model.predict(texts[:warm], images[:warm])
    began = now()
    model.predict(texts[warm:], images[warm:])
    return (len(posts) - warm) / (now() - began)


def without_the_card(model, tokenizer, posts):
    """Rows for the plain pipeline and for ours, on two cores and on all."""
    plain, threads = Plain(tokenizer), torch.get_num_threads()
    for cores in dict.fromkeys((2, thread_count())):
        with patch.dict(os.environ, COGSENT_DEVICE="cpu", OMP_NUM_THREADS=str(cores)):
            torch.set_num_threads(cores)
            rate = posts_a_second(plain, posts[: BATCH * 4 // 3])
            own = posts_a_second(type(model)(model.saved), posts[: 64 * cores])
        yield [f"The plain pipeline on {cores} cores, with no GPU", f"{rate:,.1f}"]
        yield [f"Ours on {cores} cores, with no GPU", f"{own:,.1f}", f"{own / rate:.1f}×"]
    torch.set_num_threads(threads)


def seconds_a_step(work):
    """The median time between the optimiser's steps while `work` runs, and what it gives."""
    steps = []

    def note(optimizer, *_):
        if isinstance(optimizer, torch.optim.AdamW):
            steps.append(now())

    with register_optimizer_step_post_hook(note):
        result = work()
    return torch.tensor(steps, dtype=torch.float64).diff().median().item(), result


def train_plainly(plain, posts, size):
    """Steps on prepared posts, so that neither side's time includes cues."""
    batch = plain.prepare(posts["text"][:size].tolist(), posts["image"][:size].tolist())
    optimizer = torch.optim.AdamW(plain.train().parameters(), 1e-5)
    for _ in range(4):
        optimizer.zero_grad()
        F.cross_entropy(plain(*batch), torch.arange(size, device=plain.device) % 3).backward()
        optimizer.step()


@click.command(help=__doc__)
@click.option("--check", is_flag=True, help="Only check that it runs, small and on any device.")
def main(check):
    device = best_device()
    if device.type == "cpu" and not check:
        raise click.ClickException("There is no CUDA or MPS device here.")
    count, size = (16, 2) if check else (2048, 64)
    with TemporaryDirectory() as temporary:
        os.environ["COGSENT_CACHE"] = temporary
        encoders = random_encoders(Path(temporary), 1 if check else 12)
        posts = made_up.posts(count, temporary)
        seen = made_up.posts(size * 8, temporary, start=count)
        labelled = LabelledPosts(*seen.T.to_numpy(), labels=(CLASSES * len(seen))[: len(seen)])

        plain = Plain(encoders["text"], device)
        rate = posts_a_second(plain, posts[: 4 if check else 8 * BATCH])
        step, _ = seconds_a_step(lambda: train_plainly(plain, seen, size))
        rows = [["The plain pipeline", f"{rate:,.1f}", "", f"{step * 1000:,.1f}", ""]]
        models = {}
        for name, recipe in RECIPES.items():
            schedule = replace(recipe.schedule, batch_size=size, epochs=2, min_steps=0)
            own_step, models[name] = seconds_a_step(
                lambda recipe=replace(recipe, schedule=schedule): train(  # noqa: B008
                    labelled,
                    recipe=recipe,
                    text_encoder=encoders["text"],
                    image_encoder=encoders[recipe.name],
                    progress=False,
                )
            )
            own_rate = posts_a_second(models[name], posts)
            predicting = f"{own_rate:,.1f}", f"{own_rate / rate:.1f}×"
            training = f"{own_step * 1000:,.1f}", f"{step / own_step:.1f}×"
            rows.append([f"Ours, `{name}` recipe", *predicting, *training])
            print(rows[-1], flush=True)
        rows += without_the_card(models["default"], encoders["text"], posts)

    headers = ["", "posts a second", "against plain", f"ms a step of {size}", "against plain"]
    body = tabulate(rows, headers, "github", disable_numparse=True)
    if check:
        print(body)
    else:
        card = torch.cuda.get_device_name() if device.type == "cuda" else device.type
        title = f"Speed on a GPU: {card}"
        write_result("gpu", title, "hatch run bench:gpu", body, ["torch", "transformers"])


if __name__ == "__main__":
    main()
