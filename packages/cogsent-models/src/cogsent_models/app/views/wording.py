"""What the terminal, the HTML and the PNG all say and highlight."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, combinations
from typing import NamedTuple

from affect_cues import Face

from cogsent_models.app.views.advice import with_advice
from cogsent_models.app.views.colours import class_colours, colour_against
from cogsent_models.app.views.hourglass import drawing, proof_lines
from cogsent_models.app.views.units import units_of
from cogsent_models.app.views.verdict import verdict
from cogsent_models.explanation.findings import Findings, Word
from cogsent_models.notes import notes_in
from cogsent_models.results.conflict import polarity
from cogsent_models.results.tasks import HIGH, LOW, Classes
from cogsent_models.streams.picture_words import IMAGE_TEXT
from cogsent_models.streams.text import ENGLISH

LEAST_EFFECT = 0.005
"""Regions with less effect are not highlighted."""
OF_A_STRONG_WORD, LEAST_SHARE = 0.08, 0.2
"""Nor is a word with less than these shares of a strong word's weight and of the post's top one."""
MOST_CLASSES, MOST_WORDS, MOST_FACES = 7, 5, 4
VEIL = 0.35
"""How much white lies over the rest of a picture that has highlighted regions."""

EXTRAS = {
    IMAGE_TEXT: "The picture says “{}”, and that counts as part of the text.",
    "language": "The text was read as the language “{}”. Answers are less sure than in English.",
}
EXPERTS = "For experts"
CUES_NOTE = "Against the training posts. Unusual need not mean important."
FUSION_NOTE = "This is attention and gating, not the reason for the answer."


class Span(NamedTuple):
    """A stretch of the text. `strength` runs from -1 to 1, and is 0 for what is not highlighted."""

    text: str
    strength: float


class Stretch(NamedTuple):
    """A moment of a clip. `manner` has the classes of the face and the voice."""

    time: str
    prediction: str
    confidence: str
    words: str
    manner: str
    seconds: float


class Wording:
    """An explanation as it is shown. Strings that came from users are still unescaped."""

    def __init__(self, explanation: Findings) -> None:
        self.explanation = explanation
        self.units = units = units_of(explanation)
        self.colours = class_colours(list(explanation.baseline))
        self.words = _strongest(explanation.words, OF_A_STRONG_WORD * units.strong)
        self.verdict = verdict(units, self.words)
        confirmed = (explanation.regions_effect or 0) >= LEAST_EFFECT * units.span
        self.regions = [region for region in explanation.regions if region.chosen and confirmed]
        feeling, proof, name = explanation.feeling, explanation.proof, explanation.about
        self.bars = [(part.label, part.effects[name]) for part in explanation.parts]
        self.widest = max([0.05 * units.span, *(abs(effect) for _, effect in self.bars)])
        self.answer, self.detail = units.answer
        self.detail += f" · {feeling.name}" if feeling and feeling.name != name else ""
        self.stripe = explanation.probabilities if explanation.task == Classes() else {}
        self.hourglass, self.proof = (
            feeling and drawing(feeling),
            proof and proof_lines(proof, name),
        )

    def colour(self, effect: float) -> str:
        name = self.explanation.about
        return self.colours[name] if effect >= 0 else colour_against(name)

    def direction(self, effect: float) -> str:
        return f"{'for' if effect >= 0 else 'against'} {self.units.subject}"

    def spans(self) -> Iterator[Span]:
        text, end = self.explanation.text, 0
        for word in sorted(self.words, key=lambda word: word.start):
            yield Span(_elided(text[end : word.start]), 0)
            yield Span(word.text, word.weight / max(_size(self.words[0]), self.units.strong / 2))
            end = word.end
        last = self.explanation.words[-1].end if self.explanation.words else 0
        yield Span(_elided(text[end:last]) + (" …" if text[last:].strip() else ""), 0)

    @property
    def shares(self) -> list[tuple[str, float]]:
        """The likeliest classes, in the model's order."""
        shares = self.explanation.probabilities
        likeliest = sorted(shares, key=shares.__getitem__)[-MOST_CLASSES:]
        return [(name, share) for name, share in shares.items() if name in likeliest]

    @property
    def words_note(self) -> str:
        words = self.explanation.words
        tested = sum(word.effect is not None for word in words)
        what = "How each speaks for or against" if self.units.noun else "What each adds to"
        note = f"{what} {self.units.subject}, found by deleting it and by reading it alone."
        note = note if self.words else "No word was found to move the answer by itself."
        return note + (f" {tested} of {len(words)} words were tried." * (tested < len(words)))

    @property
    def regions_note(self) -> str:
        if not self.regions:
            return "No region was found to speak for the answer."
        units = self.units
        effect = units.change(self.explanation.regions_effect or 0).removeprefix("+") + units.noun
        return f"These regions add {effect} to {units.subject}, found by blanking them."

    @property
    def places(self) -> str:
        """Where most of the highlighted regions lie."""
        counts = Counter(region.place for region in self.regions)
        return ", ".join(place for place, _ in counts.most_common(3)).capitalize()

    @property
    def outline(self) -> list[tuple[float, float, float, float]]:
        """The two ends of each edge that no two highlighted regions share."""
        edges = Counter(
            edge
            for x, y, u, v in (region.box for region in self.regions)
            for edge in ((x, y, u, y), (x, v, u, v), (x, y, x, v), (u, y, u, v))
        )
        return [edge for edge, count in edges.items() if count == 1]

    @property
    def baseline(self) -> str:
        e, units = self.explanation, self.units
        start, end = units.amount(e.baseline[e.about]), units.amount(units.outcome)
        return (
            f"With every part set to {e.stand_in}, {units.subject} gets {start}. These Shapley "
            f"values{', in points,' * bool(units.noun)} take it to {end}."
        )

    @property
    def sides(self) -> list[tuple[str, str]]:
        """Each side's name and its own class."""
        e = self.explanation
        own = {"Text": e.text_sentiment, "Picture": e.image_sentiment}
        own |= {"Face": e.face_sentiment, "Voice": e.voice_sentiment}
        sides = [(side, name) for side, name in own.items() if name is not None]
        return sides if len(sides) > 1 else []

    @property
    def notes(self) -> list[str]:
        status = self.explanation.status
        conflict = [self._conflict()] if self.explanation.conflict else []
        more = [
            EXTRAS.get(name, f"{name.replace('_', ' ').capitalize()}: {{}}").format(
                _elided(str(own))
            )
            for name, own in self.explanation.extras.items()
            if own and name not in (LOW, HIGH) and not (name == "language" and own in ENGLISH)
        ]
        return conflict + self._counted() + [*map(with_advice, notes_in(status))] + more

    def _conflict(self) -> str:
        sides = [(side.lower(), own) for side, own in self.sides]
        pairs = (
            (a, b) for (a, x), (b, y) in combinations(sides, 2) if polarity(x) * polarity(y) < 0
        )
        unlike = ((a, b) for (a, x), (b, y) in combinations(sides, 2) if x != y)
        one, other = next(chain(pairs, unlike), ("text", "rest"))
        return (
            f"The {one} and the {other} say opposite things. That can be irony, so look at the "
            "post yourself."
        )

    @property
    def course(self) -> list[Stretch]:
        stretches = []
        for own in self.explanation.course:
            manner = {"face": own.face_sentiment, "voice": own.voice_sentiment}
            stretches.append(
                Stretch(
                    f"{_clock(own.start)}–{_clock(own.end)}",
                    own.prediction,
                    f"{own.probabilities[own.prediction]:.0%}",
                    _elided(own.words),
                    ", ".join(f"{side} {name}" for side, name in manner.items() if name),
                    max(own.end - own.start, 0.1),
                )
            )
        return stretches

    @property
    def speaker(self) -> str:
        if (speaker := self.explanation.speaker) is None:
            return ""
        if speaker.people == 1:
            return f"The face that was read is that of {speaker.reason}."
        middle = (speaker.box[0] + speaker.box[2]) / 2
        place = ("on the left", "in the middle", "on the right")[min(int(3 * middle), 2)]
        return (
            f"Of {speaker.people} people, the one {place} at {_clock(speaker.time)} "
            f"{'speaks' if speaker.sure else 'may be the speaker'}: {speaker.reason}."
        )

    def _counted(self) -> list[str]:
        names, place = self.explanation.pictures, self.explanation.counted
        if place is None:
            return []
        name = f" ({short(names[place])})" if names[place] else ""
        return [f"Picture {place + 1} of {len(names)}{name} counted, as its mood is the clearest."]

    @property
    def faces(self) -> str:
        count = len(self.explanation.faces)
        largest = ", ".join(map(expression, self.explanation.faces[:MOST_FACES]))
        more = ", …" if count > MOST_FACES else "."
        return f"{count} face{'s' * (count > 1)}: {largest}{more}" if count else ""

    @property
    def cues(self) -> list[tuple[str, str]]:
        """Each cue in words, and its numbers."""
        return [
            (
                cue.description + ": " * bool(cue.words) + ", ".join(map(short, cue.words)),
                f"{_number(cue.value)}, average {_number(cue.mean)}",
            )
            for cue in self.explanation.cues
        ]

    @property
    def fusion(self) -> str:
        if (fusion := self.explanation.fusion) is None:
            return ""
        if fusion.leader is None:
            return "DC²F let neither side lead."
        side = "picture" if fusion.leader == "image" else "text"
        led = max(fusion.text_led, fusion.image_led)
        heads = fusion.text_led + fusion.image_led + fusion.balanced
        return f"DC²F let the {side} lead, in {led} of its {heads} heads."


def short(word: str) -> str:
    return word if len(word) <= 24 else f"{word[:23]}…"


def _elided(passage: str) -> str:
    return passage if len(passage) <= 600 else f"{passage[:150]} … {passage[-150:]}"


def tint(colour: str, strength: float) -> str:
    """The colour behind a word, as #rrggbbaa."""
    return f"{colour}{round(24 + 64 * abs(strength)):02x}"


def expression(face: Face) -> str:
    emotion = max(face.emotions, key=face.emotions.__getitem__)
    return f"{emotion} {face.emotions[emotion]:.0%}"


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2g}".replace("-", "−")


def _strongest(words: list[Word], least: float) -> list[Word]:
    ranked = sorted(words, key=_size, reverse=True)[:MOST_WORDS]
    return [w for w in ranked if _size(w) >= max(least, LEAST_SHARE * _size(ranked[0]))]


def _size(word: Word) -> float:
    return abs(word.weight)
