"""Runs a GoEmotions model from the Hugging Face hub or a folder. Needs the `hub` extra."""

from contextlib import suppress
from threading import Lock
from typing import Any

from ..errors import InputError
from ..sources import hub_name
from .aff_classifier import EMOTIONS, MAX_TOKENS

try:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer
except ImportError as error:
    raise InputError(
        "An emotion model from the hub or a folder needs torch and transformers. "
        'Run: pip install "affect-cues[hub]"'
    ) from error

# GoEmotions' own grouping. Each group holds its own name, so it fits 7-label models too.
_LABELS_OF_EMOTION = {
    "anger": "anger annoyance disapproval",
    "disgust": "disgust",
    "fear": "fear nervousness",
    "joy": "joy admiration amusement approval caring desire excitement gratitude love optimism "
    "pride relief",
    "sadness": "sadness disappointment embarrassment grief remorse",
    "surprise": "surprise confusion curiosity realization",
    "neutral": "neutral",
}


class HubClassifier:
    """Any `transformers` classifier with GoEmotions' 28 labels or Ekman's 7, matched by name."""

    def __init__(self, source: str) -> None:
        self.tokenizer, self.model = _load(source)
        labels = {i: label.strip().lower() for i, label in self.model.config.id2label.items()}
        self.groups = [
            [i for i, label in labels.items() if label in _LABELS_OF_EMOTION[emotion].split()]
            for emotion in EMOTIONS
        ]
        if missing := [e for e, group in zip(EMOTIONS, self.groups, strict=True) if not group]:
            raise InputError(
                f"The model {source} has no label for {', '.join(missing)}; its labels begin with "
                f"{', '.join(list(labels.values())[:5])}. Choose a GoEmotions model that names its "
                "labels under id2label in config.json."
            )
        self.lock = Lock()  # torch spreads one call over the cores by itself

    def __call__(self, text: str) -> tuple[list[float], bool]:
        with self.lock, torch.inference_mode():
            length = len(self.tokenizer(text, truncation=True, max_length=MAX_TOKENS + 1).input_ids)
            inputs = self.tokenizer(
                text, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            )
            logits = self.model(**inputs).logits[0].float()
        if self.model.config.problem_type == "single_label_classification":
            values = [logits.softmax(0)[group].sum() for group in self.groups]
        else:
            values = [logits[group].max().sigmoid() for group in self.groups]
        return [value.item() for value in values], length > MAX_TOKENS


def _load(source: str) -> tuple[Any, Any]:
    try:
        with suppress(Exception):  # a model that is on disk needs no network call
            return _from_pretrained(source, local_files_only=True)
        return _from_pretrained(source, local_files_only=False)
    except Exception as error:  # the hub, safetensors and torch each have errors of their own
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot load the emotion model {source}: {cause}. Check the name or the folder, or "
            "download the model again while online."
        ) from error


def _from_pretrained(source: str, local_files_only: bool) -> tuple[Any, Any]:
    source, revision = hub_name(source)
    options: dict[str, Any] = {"local_files_only": local_files_only, "revision": revision}
    options["trust_remote_code"] = False
    model, report = AutoModelForSequenceClassification.from_pretrained(
        source, output_loading_info=True, weights_only=True, **options
    )
    if report["missing_keys"]:  # transformers would fill these with random numbers
        raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
    tokenizer = AutoTokenizer.from_pretrained(source, **options)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):  # and would make up an empty tokenizer
        raise ValueError("it has no tokenizer files")
    return tokenizer, model
