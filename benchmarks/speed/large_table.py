"""Train on 200,000 posts of 50 classes, and take the peak memory.

    python -m benchmarks.speed.large_table MVSA_Single

A post pairs one of 2,000 texts with one of 2,000 pictures. Its class is made up from a cue of each:
five bands of the text's VADER score, by ten of the picture's brightness.
"""

import resource
import sys
import time

import numpy as np
import pandas as pd
from affect_cues import image_cues, text_cues
from cogsent_models import LabelledPosts, train

from benchmarks.shared import made_up
from benchmarks.shared.record import write_result

POSTS, SIDES = 200_000, 2000


def main(data):
    sides = made_up.posts(SIDES, None, data)
    scores = text_cues(sides["text"], groups=["lex"])["lex_vader_compound"]
    light = image_cues(sides["image"], groups=["chr"])["chr_brightness_mean"]
    text, image = np.random.default_rng(0).integers(SIDES, size=(2, POSTS))
    labels = 10 * np.digitize(scores, [-0.5, -0.05, 0.05, 0.5])[text]
    labels += pd.qcut(light, 10, labels=False).to_numpy()[image]
    posts = LabelledPosts(sides["text"][text].array, sides["image"][image].array, labels=labels)
    began = time.process_time()
    model = train(posts, epochs=1)
    minutes, valid = (time.process_time() - began) / 60, model.config.training.validation
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    body = f"""One epoch on {POSTS:,} posts of {len(model.classes)} made-up classes takes \
{minutes:.0f} minutes of one core, with the features cached, and **{gigabytes:.1f} GB** at its peak.
Validation accuracy is {valid.accuracy:.1%}, beside a majority of {valid.majority_accuracy:.1%}. \
Texts and pictures repeat, so that shows only that it learns."""
    command = "python -m benchmarks.speed.large_table MVSA_Single"
    write_result("large_table", "Training on a large table", command, body, ["torch"])


if __name__ == "__main__":
    main(*sys.argv[1:])
