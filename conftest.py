"""Fixtures for every package's tests: tiny random encoders, and posts that they can learn."""

import itertools
import os
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

WORDS = {
    "negative": ["awful", "sad", "terrible", "hate"],
    "neutral": ["table", "tuesday", "report", "street"],
    "positive": ["great", "happy", "lovely", "love"],
}
COLOURS = {"negative": (30, 30, 90), "neutral": (130, 130, 130), "positive": (250, 200, 40)}
FILLERS = ["the", "bus", "day", "we", "saw", "this", "one", "here", "and", "town"]


def pytest_configure():
    # Tests run in two processes, whose idle threads would else spin on each other's cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["COGSENT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """The keyword arguments that name a tiny BERT and a tiny ViT."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoders")
    torch.manual_seed(0)
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    words = [*special, *FILLERS, *itertools.chain(*WORDS.values())]
    size = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "hidden_dropout_prob": 0.0,
        "attention_probs_dropout_prob": 0.0,
    }
    bert = transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **size))
    bert.save_pretrained(folder / "text")
    tokenizer = transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)})
    tokenizer.save_pretrained(folder / "text")
    vit = transformers.ViTConfig(image_size=32, patch_size=8, **size)
    transformers.ViTModel(vit, add_pooling_layer=False).save_pretrained(folder / "image")
    (folder / "image" / "preprocessor_config.json").write_text(
        '{"size": 32, "image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5]}'
    )
    return {"text_encoder": str(folder / "text"), "image_encoder": str(folder / "image")}


@pytest.fixture(scope="session")
def make_posts(tmp_path_factory):
    """Gives the columns text, image and label of posts whose word and colour tell their class."""

    def make(count, seed=0):
        folder, random = tmp_path_factory.mktemp("posts"), np.random.default_rng(seed)
        labels = [list(WORDS)[number % 3] for number in range(count)]
        texts, images = [], []
        for number, label in enumerate(labels):
            fillers = random.choice(FILLERS, random.integers(2, 9))
            texts.append(" ".join([*fillers, random.choice(WORDS[label])]))
            pixels = (COLOURS[label] + random.normal(0, 12, (24, 32, 3))).clip(0, 255)
            images.append(str(folder / f"{number}.png"))
            Image.fromarray(pixels.astype(np.uint8)).save(images[-1])
        return {"text": texts, "image": images, "label": labels}

    return make


@pytest.fixture(scope="session")
def write_clip():
    """Writes RGB frames, a sound at 16 kHz, or both. `times` are the frames', in seconds."""
    import av

    def write(path, frames=(), sound=None, *, codec="libx264", times=None, turn=(), **options):
        with av.open(str(path), "w", options=options) as container:
            if len(frames):
                video = container.add_stream(codec, 25, time_base=Fraction(1, 1000))
                video.cctx.height, video.cctx.width, _ = frames[0].shape
                video.cctx.pix_fmt = "rgb8" if codec == "gif" else "yuv420p"
                video.cctx.options = {"x265-params": "log-level=none"} if "265" in codec else {}
                if turn:
                    video.set_display_rotation(*turn)
            if sound is not None:
                kind = {".wav": "pcm_s16le", ".webm": "libopus", ".mp3": "libmp3lame"}
                audio = container.add_stream(kind.get(path.suffix, "aac"), 16_000, layout="mono")
                block = av.AudioFrame.from_ndarray(np.float32(sound)[None], "flt", "mono")
                block.sample_rate, block.pts = 16_000, 0
            for number, pixels in enumerate(frames):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
                frame.pts = round(1000 * (number / 25 if times is None else times[number]))
                frame.time_base = Fraction(1, 1000)
                container.mux(video.encode(frame))
            if sound is not None:
                container.mux(audio.encode(block))
            for stream in container.streams:
                container.mux(stream.encode(None))
        return path

    return write


@pytest.fixture(scope="session")
def head():
    """160 by 160 pixels around the smiling face of NASA's portrait of Eileen Collins."""
    from skimage import data

    return np.array(Image.fromarray(data.astronaut()[10:230, 115:335]).resize((160, 160)))
