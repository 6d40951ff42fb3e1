"""The peer: AutoGluon's MultiModalPredictor on RoBERTa-base and ViT-B/16, at its own defaults.

It runs in an environment of its own. `python -m benchmarks.speed.peer POSTS FOLDER` fits one for a
single step, as only time counts, and saves it.
"""

import sys

import pandas as pd
from autogluon.multimodal import MultiModalPredictor

SETTINGS = {
    "model.names": ["hf_text", "timm_image", "fusion_mlp"],
    "model.hf_text.checkpoint_name": "FacebookAI/roberta-base",
    "model.hf_text.max_text_len": 128,
    "model.timm_image.checkpoint_name": "vit_base_patch16_224",
    "model.hf_text.text_trivial_aug_maxscale": 0.0,
    "optim.max_epochs": 0,
}


class Peer:
    def __init__(self, folder):
        self.predictor = MultiModalPredictor.load(folder, verbosity=0)

    def predict(self, texts, paths):
        return self.predictor.predict_proba(pd.DataFrame({"text": texts, "image": paths}))


if __name__ == "__main__":
    posts = pd.read_csv(sys.argv[1]).head(12).assign(label=["negative", "neutral", "positive"] * 4)
    predictor = MultiModalPredictor("label", path=sys.argv[2], pretrained=False, verbosity=0)
    types = {"text": "text", "image": "image_path"}
    predictor.fit(posts, tuning_data=posts, hyperparameters=SETTINGS, column_types=types)
    predictor.save(sys.argv[2])
