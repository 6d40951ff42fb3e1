"""The 32 text cues as one would first write them: direct library calls at default settings."""

import emoji
import numpy as np
import torch
from nltk.tokenize import TweetTokenizer
from nrclex import NRCLex
from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification
from vaderSentiment.vaderSentiment import BOOSTER_DICT, N_SCALAR, NEGATE, SentimentIntensityAnalyzer

EMOTIONS = ["anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"]
PRONOUNS = {"i", "me", "my", "we", "us", "our", "you", "your", "he", "she", "it", "they", "them"}


class PlainTextCues:
    """BERT-base in fp32 on texts padded to 128 tokens. Its weights are random: only time counts."""

    def __init__(self, tokenizer="google-bert/bert-base-uncased", device="cpu") -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(tokenizer)
        self.bert = BertForSequenceClassification(BertConfig(num_labels=7)).eval().to(device)
        self.vader = SentimentIntensityAnalyzer()
        self.emolex = NRCLex().__lexicon__
        self.words = TweetTokenizer(preserve_case=False).tokenize

    def __call__(self, texts: list[str], batch_size: int = 16) -> np.ndarray:
        """An array of shape (texts, 32)."""
        aff = [self.aff(texts[i : i + batch_size]) for i in range(0, len(texts), batch_size)]
        return np.hstack([np.vstack(aff), [self.lex(text) + self.sty(text) for text in texts]])

    @torch.no_grad()
    def aff(self, texts: list[str]) -> np.ndarray:
        inputs = self.tokenizer(
            texts, padding="max_length", truncation=True, max_length=128, return_tensors="pt"
        )
        return self.bert(**inputs.to(self.bert.device)).logits.sigmoid().cpu().numpy()

    def lex(self, text: str) -> list[float]:
        words = self.words(text)
        sums = np.zeros((2, len(EMOTIONS)))
        for i, word in enumerate(words):
            if word in self.emolex:
                before = words[max(0, i - 3) : i]
                scale = N_SCALAR if any(w in NEGATE for w in before) else 1.0
                scale *= np.prod([1 + BOOSTER_DICT.get(w, 0) for w in before])
                linked = np.isin(EMOTIONS, self.emolex[word])
                sums += scale * np.outer([1, abs(self.vader.lexicon.get(word, 2)) / 4], linked)
        scores = self.vader.polarity_scores(text)
        return [*sums.ravel(), *(scores[name] for name in ("pos", "neg", "neu", "compound"))]

    def sty(self, text: str) -> list[float]:
        words = self.words(text)
        return [
            emoji.emoji_count(text),
            text.count("!"),
            text.count("?"),
            sum(c.isupper() for c in text) / max(sum(c.isalpha() for c in text), 1),
            sum(word in PRONOUNS for word in words) / max(len(words), 1),
        ]
