"""The cues that stand out against the training posts, in plain words."""

from collections.abc import Collection, Sequence

from affect_cues import FiredWord

from cogsent_models.explanation.findings import UnusualCue
from cogsent_models.networks.batches import Batch
from cogsent_models.networks.network import Network
from cogsent_models.streams.stream import STREAMS

LEAST_DEVIATIONS = 2.0
MOST_CUES, MOST_OF_A_GROUP, MOST_WORDS = 5, 2, 2

_FEELINGS = {
    "anger": "angrier",
    "disgust": "more disgusted",
    "fear": "more fearful",
    "joy": "happier",
    "sadness": "sadder",
    "surprise": "more surprised",
    "neutral": "more neutral",
}
_WORD_LISTS = ("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust")

# What to say of a high value, and of a low one if that means anything. Equal phrases show once.
PHRASES: dict[str, tuple[str, str | None]] = {
    **{f"aff_{name}": (f"The text sounds {word}", None) for name, word in _FEELINGS.items()},
    **{f"face_{name}": (f"Faces look {word}", None) for name, word in _FEELINGS.items()},
    **{
        f"lex_{name}{kind}": (f"More words of {name}", f"Words of {name} are negated")
        for name in _WORD_LISTS
        for kind in ("", "_intensity")
    },
    **{f"speaker_{name}": (f"The speaker looks {word}", None) for name, word in _FEELINGS.items()},
    "voice_pitch": ("A higher voice", "A lower voice"),
    "voice_pitch_spread": ("A livelier melody", "A flatter melody"),
    "voice_loudness": ("A louder voice", "A softer voice"),
    "voice_pace": ("Faster speech", "Slower speech"),
    "voice_pauses": ("More pauses", "Fewer pauses"),
    "lex_vader_positive": ("More positive wording", "Less positive wording"),
    "lex_vader_negative": ("More negative wording", "Less negative wording"),
    "lex_vader_neutral": ("Plainer wording", "Less plain wording"),
    "lex_vader_compound": ("More positive wording", "More negative wording"),
    "sty_emoji": ("More emoji", "Fewer emoji"),
    "sty_exclamations": ("More exclamation marks", "Fewer exclamation marks"),
    "sty_questions": ("More question marks", "Fewer question marks"),
    "sty_upper_share": ("More capital letters", "Fewer capital letters"),
    "sty_pronoun_share": ("More personal pronouns", "Fewer personal pronouns"),
    "chr_hue_mean": ("Colder colours", "Warmer colours"),
    "chr_saturation_mean": ("More vivid colours", "Duller colours"),
    "chr_value_mean": ("A brighter picture", "A darker picture"),
    "chr_red_share": ("More red", "Less red"),
    "chr_orange_share": ("More orange", "Less orange"),
    "chr_blue_share": ("More blue", "Less blue"),
    "chr_hue_std": ("A wider range of hues", "A narrower range of hues"),
    "chr_saturation_std": ("More vivid colours beside dull ones", "More even vividness"),
    "chr_value_std": ("Stronger contrast", "Weaker contrast"),
    "chr_hue_skewness": ("A more lopsided mix of hues", "A more lopsided mix of hues"),
    "chr_hue_entropy": ("A wider range of hues", "A narrower range of hues"),
    "chr_brightness_mean": ("A brighter picture", "A darker picture"),
    "chr_brightness_std": ("Stronger contrast", "Weaker contrast"),
    "chr_highlight_share": ("More highlights", "Fewer highlights"),
    "chr_shadow_share": ("More deep shadow", "Less deep shadow"),
    "chr_gradient": ("A busier picture", "A plainer picture"),
    "str_edge_density": ("A busier picture", "A plainer picture"),
    "str_grey_entropy": ("More shades of light and dark", "Fewer shades of light and dark"),
    "str_laplacian_variance": ("A sharper picture", "A softer picture"),
    "str_fractal_ratio": ("A more ragged main shape", "A simpler main shape"),
    "str_gabor_std": ("More upright lines", "Fewer upright lines"),
    "str_noise": ("A grainier picture", "A smoother picture"),
    "str_sharpness": ("A sharper picture", "A softer picture"),
    "str_colourfulness": ("More vivid colours", "Duller colours"),
    "str_warm_cold_ratio": ("Warmer colours", "Colder colours"),
    "str_red_green_balance": ("A redder tint", "A greener tint"),
}


def unusual_cues(
    network: Network, post: Batch, read: Collection[str], fired: Sequence[FiredWord]
) -> list[UnusualCue]:
    """Of the groups in `read`, the cues that lie furthest from their training means."""
    found = []
    for stream, side in post.items():
        scaler, groups = network.scalers[stream], STREAMS[stream].groups
        columns = [(group, name) for group, names in groups.items() for name in names]
        rows = zip(columns, side.cues[0].tolist(), *scaler.cue_moments.tolist(), strict=True)
        for (group, name), value, mean, scale in rows:
            deviations = (value - mean) * scale
            words = name.replace("_", " ")
            phrase = PHRASES.get(name, (f"Higher {words}", f"Lower {words}"))[deviations < 0]
            if group in read and phrase and abs(deviations) >= LEAST_DEVIATIONS:
                numbers = round(value, 4), round(mean, 4), round(deviations, 2)
                found.append(UnusualCue(name, group, phrase, *numbers, _behind(name, value, fired)))
    kept: list[UnusualCue] = []
    for cue in sorted(found, key=lambda cue: -abs(cue.deviations)):
        is_new = all(other.description != cue.description for other in kept)
        if is_new and sum(other.group == cue.group for other in kept) < MOST_OF_A_GROUP:
            kept.append(cue)
    return kept[:MOST_CUES]


def _behind(name: str, value: float, fired: Sequence[FiredWord]) -> list[str]:
    own = [word for word in fired if word.cue == name and word.weight * value > 0]
    own.sort(key=lambda word: -abs(word.weight))
    return list(dict.fromkeys(word.word for word in own))[:MOST_WORDS]
