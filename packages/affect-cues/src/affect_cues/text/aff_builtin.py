"""Runs the emotion classifier that ships in the package (see training/train_aff.py)."""

import numpy as np
from tokenizers import BertWordPieceTokenizer

from ..runtime import open_model
from .aff_classifier import MAX_TOKENS
from .english import VOCABULARY

MODEL = VOCABULARY.with_name("aff.onnx")


class BuiltinClassifier:
    """An int8 MiniLM. It reads one text a call, as int8 scales would be shared across a batch."""

    def __init__(self) -> None:
        self.tokenizer = BertWordPieceTokenizer(str(VOCABULARY))
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.session = open_model(MODEL)

    def __call__(self, text: str) -> tuple[list[float], bool]:
        encoding = self.tokenizer.encode(text)
        (probabilities,) = self.session.run(None, {"ids": np.array([encoding.ids], np.int64)})
        return probabilities[0].tolist(), bool(encoding.overflowing)
