"""The plain pipeline: the paper as one would first write it, in float32 eager PyTorch.

Texts are padded to 128 tokens, and cues come from direct library calls. The weights are random, as
only time counts, so it needs no network.
"""

import numpy as np
import torch
from cogsent_models.layout import Shape
from cogsent_models.networks.batches import Batch, Modality
from cogsent_models.networks.cogsent import CogSent
from cogsent_models.networks.head import Shapes
from cogsent_models.networks.registry import checked_settings
from PIL import Image
from torch import nn
from transformers import AutoTokenizer, RobertaConfig, RobertaModel, ViTConfig, ViTModel

from benchmarks.shared.plain_image import plain_image_cues
from benchmarks.shared.plain_text import PlainTextCues

BATCH = 16
CLASSES = ("negative", "neutral", "positive")
SHAPES = Shapes({"text": Shape(None, 768), "image": Shape(197, 768)}, CLASSES)


class Plain(nn.Module):
    """`tokenizer` is the folder or hub id of any tokenizer with at most BERT's 30,522 words."""

    def __init__(self, tokenizer="google-bert/bert-base-uncased", device="cpu"):
        super().__init__()
        self.tokenizer, self.device = AutoTokenizer.from_pretrained(tokenizer), device
        self.text_cues = PlainTextCues(tokenizer, device)
        self.roberta = RobertaModel(RobertaConfig(), add_pooling_layer=False)
        self.vit = ViTModel(ViTConfig(), add_pooling_layer=False)
        self.head = CogSent(checked_settings("cogsent", {}), SHAPES)
        self.to(device).eval()

    def prepare(self, texts, paths):
        """The arguments of `forward`."""
        words = self.tokenizer(
            texts, padding="max_length", truncation=True, max_length=128, return_tensors="pt"
        )
        pixels = np.stack([Image.open(path).convert("RGB").resize((224, 224)) for path in paths])
        tensors = [
            torch.tensor(self.text_cues(texts)).float(),
            words.input_ids,
            words.attention_mask,
            torch.tensor(np.stack([plain_image_cues(path) for path in paths])).float(),
            torch.tensor(pixels).permute(0, 3, 1, 2) / 127.5 - 1,
        ]
        return [tensor.to(self.device) for tensor in tensors]

    def forward(self, text_cues, ids, mask, image_cues, pixels):
        words = self.roberta(ids, mask).last_hidden_state
        patches = self.vit(pixels).last_hidden_state
        every = torch.ones(patches.shape[:2], dtype=torch.bool, device=self.device)
        text, image = Modality(text_cues, words, mask.bool()), Modality(image_cues, patches, every)
        return self.head(Batch(text=text, image=image))["post"]

    @torch.no_grad()
    def predict(self, texts, paths):
        starts = range(0, len(texts), BATCH)
        batches = (self.prepare(texts[n : n + BATCH], paths[n : n + BATCH]) for n in starts)
        return torch.cat([self(*batch).softmax(1).cpu() for batch in batches])


class WithWords(Plain):
    """It also reads the words in each picture, as the shipped model does."""

    def __init__(self):
        from rapidocr import RapidOCR

        super().__init__()
        self.ocr = RapidOCR(params={"Global.log_level": "error"})

    def prepare(self, texts, paths):
        words = (self.ocr(path).txts or () for path in paths)
        joined = [" ".join([*own, text]) for own, text in zip(words, texts, strict=True)]
        return super().prepare(joined, paths)


class OnlyTexts:
    """transformers' own pipeline on RoBERTa-base, which pads nothing and computes no cues."""

    def __init__(self, name="FacebookAI/roberta-base"):
        from transformers import pipeline

        self.pipeline = pipeline("text-classification", name, device="cpu")

    def predict(self, texts, paths=None):
        return self.pipeline(texts, truncation=True)
