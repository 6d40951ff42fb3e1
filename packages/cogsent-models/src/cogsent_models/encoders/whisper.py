"""Whisper (Radford et al., 2023), which gives the words of a clip and the tokens of its voice."""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from cogsent_models.encoders.base import Encoder
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.speech import RATE, Window
from cogsent_models.hardware import best_device, encoder_dtype

LEAST_LIKELIHOOD, MOST_REPETITION = -1.0, 2.4
"""Whisper's own signs of a failure: the mean log-probability, and how well the words compress."""
SURE_OF_LANGUAGE = 0.8
"""Below it Whisper often spells out an unknown tongue, so the words must be likelier."""
TOKENS_A_SECOND = 14
SPARSE = 10  # bytes of words a second; people speak about 15

Spoken = tuple[float, float, str]
"""The start and the end in seconds, and the words."""


@cache
def load_whisper(checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype) -> Any:
    """The model and its processor."""
    from transformers import WhisperForConditionalGeneration, WhisperProcessor
    from transformers.utils import logging

    def load(folder: Path) -> Any:
        model = WhisperForConditionalGeneration.from_pretrained(
            folder, dtype=dtype, use_safetensors=True
        )
        return model.to(device).eval(), WhisperProcessor.from_pretrained(folder)

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with torch.inference_mode(False):
        return checkpoint.open("speech", load)


def _spectrum(model: Any, processor: Any, samples: np.ndarray, **options: Any) -> Tensor:
    """At one level, as a recording's own depends on the microphone."""
    levelled = samples * (0.05 / max(samples.std(), 1e-4))
    made = processor.feature_extractor(levelled, sampling_rate=RATE, return_tensors="pt", **options)
    return made.input_features.to(model.device, model.dtype)


def _language(model: Any, heard: Any) -> tuple[str, float]:
    """The likeliest language's token, and its probability."""
    ids = model.generation_config.lang_to_id
    start = torch.tensor([[model.generation_config.decoder_start_token_id]], device=model.device)
    logits = model(encoder_outputs=heard, decoder_input_ids=start, use_cache=False).logits
    certainty, best = logits[0, -1, [*ids.values()]].float().softmax(0).max(0)
    return list(ids)[best], certainty.item()


@torch.inference_mode()
def transcribe(checkpoint: Checkpoint, samples: np.ndarray) -> list[Spoken]:
    """The phrases in up to 30 seconds of speech. None, if Whisper would only be guessing."""
    model, processor = load_whisper(checkpoint, device := best_device(), encoder_dtype(device))
    seconds = len(samples) / RATE
    heard = model.get_encoder()(_spectrum(model, processor, samples))
    language, certainty = _language(model, heard)
    made = model.generate(
        encoder_outputs=heard,
        language=language,
        task="transcribe",
        return_timestamps=True,
        force_unique_generate_call=True,
        max_new_tokens=16 + int(TOKENS_A_SECOND * seconds),
        return_dict_in_generate=True,
        output_logits=True,
    )
    ids, tokenizer = made["sequences"][0], processor.tokenizer
    logs = torch.cat(made["logits"]).float().log_softmax(1)
    chosen = ids[-len(logs) :]
    likelihood = logs.gather(1, chosen[:, None])[chosen < tokenizer.eos_token_id].mean()
    text = tokenizer.decode(ids, skip_special_tokens=True).strip()
    least = LEAST_LIKELIHOOD if certainty >= SURE_OF_LANGUAGE else LEAST_LIKELIHOOD / 2
    if not likelihood >= least:
        return []
    parts = tokenizer.decode(ids.cpu(), skip_special_tokens=True, output_offsets=True)["offsets"]
    phrases = [(*own["timestamp"], own["text"]) for own in parts]
    if rest := text.removeprefix("".join(words for *_, words in phrases).strip()):  # has no end
        phrases.append((phrases[-1][1] if phrases else 0, seconds, rest))
    return without_loops(
        [(min(a, seconds), min(b, seconds), own.strip()) for a, b, own in phrases if own.strip()]
    )


def without_loops(phrases: list[Spoken]) -> list[Spoken]:
    """Each phrase once, if they repeat themselves as in a looped clip or when Whisper is stuck."""
    if not _is_repetitive(phrases):
        return phrases
    firsts = sorted({words: (a, b, words) for a, b, words in reversed(phrases)}.values())
    return [] if _is_repetitive(firsts) else firsts


def _is_repetitive(phrases: list[Spoken]) -> bool:
    text = " ".join(words for *_, words in phrases).encode()
    return len(text) > MOST_REPETITION * len(zlib.compress(text))


def transcribe_all(checkpoint: Checkpoint, window: Window) -> list[list[Spoken]]:
    """The phrases of each part of the window, by the clip's clock.

    Whisper may pass over a second voice. Where it seems to have, each half is heard on its own.
    """
    phrases = transcribe(checkpoint, window.samples)
    if phrases and len(window.stretches) > 1 and _has_gaps(phrases, window):
        return [part for half in window.halves() for part in transcribe_all(checkpoint, half)]
    return [[(window.start + start, window.start + end, words) for start, end, words in phrases]]


def _has_gaps(phrases: list[Spoken], window: Window) -> bool:
    """Whether a stretch has no phrase, or a phrase has too few words for the stretches it spans."""
    first, last = np.divide(window.stretches, RATE).T
    shared = np.array(
        [np.minimum(last, end) - np.maximum(first, start) for start, end, _ in phrases]
    ).clip(min=0)
    sizes = np.array([len(words.encode()) for *_, words in phrases])
    sparse = ((shared > 0.5).sum(1) > 1) & (sizes < SPARSE * shared.sum(1))
    return bool(sparse.any() or ((last - first > 1) & (shared.sum(0) < 0.3)).any())


class VoiceEncoder(Encoder):
    """A few seconds of speech -> one token: the mean over time of each encoder layer."""

    def tune(self, start: Mapping[str, Tensor]) -> None:
        """It stays frozen under every recipe, as transcription shares its weights."""
        self.freeze({}, best_device())

    @torch.inference_mode()
    def encode(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Whisper's own forward pass pads to 30 seconds, which would be most of the work."""
        model, processor = load_whisper(self.checkpoint, at := self._frozen[1], encoder_dtype(at))
        encoder, tokens = model.get_encoder(), []
        for samples in inputs:
            spectrum = _spectrum(model, processor, samples, padding="longest")
            hidden = F.gelu(encoder.conv2(F.gelu(encoder.conv1(spectrum)))).transpose(1, 2)
            hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
            means = []
            for layer in encoder.layers:
                hidden = layer(hidden, None)
                means.append(F.layer_norm(hidden.float(), hidden.shape[2:]).mean(1))
            tokens.append(torch.cat(means, 1).half().cpu().numpy())
        return tokens
