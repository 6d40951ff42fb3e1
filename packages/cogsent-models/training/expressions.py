"""The pictures and clips that the shipped emotion model learns from, and the posts made of them.

Tables have the columns of those in `feelings`, with an image or a video in place of the text.
"""

from pathlib import Path

import numpy as np
import pairs
import pandas as pd
import pictures
import torch
import train_manner
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.recipes import DEFAULT
from cogsent_models.streams.image import ImageStream
from corpora import OPEN
from feelings import EMOTIONS, STRENGTHS
from transformers import AutoModel, AutoTokenizer
from word_gate import survey

FACES = {"angry": "anger", "happy": "joy", "sad": "sadness"} | {
    name: name for name in ("disgust", "fear", "neutral", "surprise")
}
SCENES = {
    "anger": ["an angry person", "a furious crowd shouting at a protest", "a fight"],
    "disgust": ["something disgusting", "filth and rubbish", "rotten food"],
    "fear": ["something frightening", "a terrified person", "a dangerous fire or storm"],
    "sadness": ["a sad person", "a lonely, gloomy place", "mourning and loss"],
}
RAVDESS = ["neutral", "neutral", "joy", "sadness", "anger", "fear", "disgust", "surprise"]
JAVANESE = ["neutral", "sadness", "joy", "surprise", "fear", "anger"]
HELD_OUT = {"r21": "valid", "r22": "valid", "r23": "test", "r24": "test", "j08": "test"}
SURE_OF_A_FACE = 0.65
NO_WORDS = "https://example.org"
"""A text with nothing to read, which keeps a clip from being transcribed."""


def faces(data: Path) -> pd.DataFrame:
    table = pictures.faces(data, FACES, 300)
    return table.assign(source="faces", feeling=table["label"].mask(table["label"] == "joy"))


def scenes(data: Path, gate: dict) -> pd.DataFrame:
    """MVSA's pictures, model-labelled. A clear expression decides. Otherwise a clearly positive
    picture is joy, and a clearly negative one gets the emotion whose description fits it best."""
    table = pairs.with_clear_moods(survey(pictures.mvsa(data).query("part != 'test'"), gate))
    cues = pd.DataFrame(list(table["cues"]), table.index, ImageStream.cue_names())
    shown = cues[[f"face_{name}" for name in EMOTIONS]].set_axis(EMOTIONS, axis=1)
    face = shown.idxmax(axis=1).where(shown.max(axis=1) > SURE_OF_A_FACE)
    fits = (face == "surprise") | ((face == "joy") == (table["label"] == "positive"))
    labels = table["label"].replace("positive", "joy")
    labels = labels.mask(labels == "negative", _likeliest(np.stack(table["summary"])))
    labels = face.where(fits).fillna(labels.where(table["clear"] | (labels == "neutral")))
    return table[["image", "part", "words"]].assign(label=labels, source="scenes")


@torch.no_grad()
def _likeliest(summaries: np.ndarray) -> np.ndarray:
    """The picture encoder's own text tower is the teacher."""
    folder = Checkpoint(DEFAULT.image_encoder).pinned().folder()
    prompts = [f"a photo of {scene}" for own in SCENES.values() for scene in own]
    ids = AutoTokenizer.from_pretrained(folder)(prompts, padding="max_length", return_tensors="pt")
    vectors = AutoModel.from_pretrained(folder).text_model(ids.input_ids).pooler_output
    likeness = summaries @ torch.nn.functional.normalize(vectors).numpy().T
    return np.repeat(list(SCENES), 3)[(likeness - likeness.mean(0)).argmax(1)]


def clips(data: Path, plain: Path) -> pd.DataFrame:
    """Each as it is, and its sound once more as a phone would record it."""
    table = train_manner.all_clips(data, plain)
    rooms = list(map(train_manner.in_a_room, table["cell"], table.index))
    labels, strengths = [], []
    for file, source in zip(table["cell"], table["source"], strict=True):
        names = {"ravdess": RAVDESS, "javanese": JAVANESE}.get(source)
        labels.append(names[int(file.name[6:8]) - 1] if names else "neutral")
        strengths.append(1 + (source == "ravdess" and file.name[9:11] == "02"))
    feelings = [STRENGTHS.get(own, [own] * 3)[n] for own, n in zip(labels, strengths, strict=True)]
    table = table.assign(label=labels, feeling=feelings, part=table["speaker"].map(HELD_OUT))
    table = table.fillna({"part": "train"}).rename(columns={"cell": "video"})
    return pd.concat([table, table.assign(video=rooms, source="rooms")], ignore_index=True)


def posts(texts: pd.DataFrame, photos: pd.DataFrame, sounds: pd.DataFrame) -> pd.DataFrame:
    """They teach what the answer means, as those of `pairs` do. Words that carry a feeling lead.
    A bare caption leaves the answer to the picture, and any plain words leave it to the speaker."""
    random = np.random.default_rng(0)

    def some(table: pd.DataFrame, count: int) -> pd.DataFrame:
        return table.sample(count, replace=True, random_state=random, ignore_index=True)

    captions, plain = (texts[texts["label"] == name] for name in (OPEN, "neutral"))
    plain = plain[plain["source"] != "comments"]
    felt = texts[~texts["label"].isin([OPEN, "neutral"])]
    wordless = photos[photos["words"].fillna("") == ""]
    clear = wordless.dropna(subset="label").assign(image_label=lambda own: own["label"])
    ordinary = wordless[(wordless["source"] == "scenes")]
    # Most people who speak to a camera are not acting a feeling.
    often = 1 + 2 * (sounds["label"] == "neutral") + 3 * (sounds["source"] == "javanese")
    spoken = sounds.loc[sounds.index.repeat(often)]
    spoken = spoken.assign(
        face_label=spoken["label"], voice_label=spoken["label"], image_label=spoken["label"]
    )
    said = some(pd.concat([plain, captions]), len(spoken))["text"].mask(
        random.random(len(spoken)) < 0.25, NO_WORDS
    )

    def beside(
        own: pd.DataFrame, others: pd.DataFrame, count: int, columns: list[str]
    ) -> pd.DataFrame:
        return some(own, count).join(some(others.reindex(columns=columns), count))

    photos = photos.assign(image_label=photos["label"])
    tables = [
        texts.replace({"label": {OPEN: "neutral"}}),
        clear,
        clear.assign(text=some(captions, len(clear))["text"].to_numpy(), text_label="neutral"),
        beside(felt, photos, len(texts) // 10, ["image", "image_label"]),
        beside(
            plain,
            ordinary.assign(image_label=ordinary["label"]),
            len(clear) // 2,
            ["image", "image_label"],
        ),
        spoken.assign(text=said.to_numpy(), text_label="neutral"),
        beside(
            felt, spoken, len(spoken) // 3, ["video", "face_label", "voice_label", "image_label"]
        ),
    ]
    return pd.concat(tables, ignore_index=True)
