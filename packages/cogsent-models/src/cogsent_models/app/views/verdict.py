"""One sentence on what decided an answer. It says only what the measured effects show."""

from collections import defaultdict

from cogsent_models.app.views.units import Units
from cogsent_models.explanation.findings import Word
from cogsent_models.labels import is_neutral
from cogsent_models.results.tasks import Score, Tags

NOUNS = {"text": "the words", "image": "the picture", "turns": "the earlier turns"}
CLEAR = 0.05
"""The least effect that is named, as a share of the whole scale."""


def verdict(units: Units, words: list[Word]) -> str:
    """`words` are those that stand out, from the strongest."""
    e, (claim, sign) = units.explanation, _claim(units)
    effects: dict[str, float] = defaultdict(float)
    for part in e.parts:
        effects[part.stream or part.name] += sign * part.effects[e.about] / units.span
    ranked = sorted(effects, key=lambda name: -effects[name])
    most = effects[ranked[0]] if ranked else 0
    causes = [name for name in ranked if effects[name] >= max(min(CLEAR, most), most / 2, 0.01)]
    telling = next((own for own in words if sign * own.weight > 0), None)
    if not causes and telling and abs(telling.weight) >= units.strong and effects["text"] > -CLEAR:
        causes = ["text"]  # the parts' effects are lost where a probability is all but 1
    if causes == ["text"] and sign > 0 and is_neutral(e.about, e.baseline):
        sentence = f"{claim} because the words as a whole lean neither way"
    elif causes:
        nouns = " and ".join(map(_noun, causes))
        mainly = "mainly " * any(effects[name] >= CLEAR for name in ranked[len(causes) :])
        sentence = f"{claim} {mainly}because of {nouns}"
        sentence += f", above all “{telling.text[:40]}”" if telling and causes[0] == "text" else ""
    else:
        sentence = f"{claim} because nothing in the post moves it far from an average post's"
    if ranked and (against := -effects[ranked[-1]]) >= CLEAR:
        noun = _noun(ranked[-1])
        if not causes:
            return (
                f"{claim}, as for an average post, although {noun} {_points(noun)} the other way."
            )
        much = " about as much" if against > 0.8 * most else ""
        much = " even more" if against > 1.25 * most else much
        sentence += f", although {noun} {_points(noun)} the other way{much}"
    return f"{sentence}."


def _claim(units: Units) -> tuple[str, int]:
    """With the sign of the effects that speak for it."""
    e = units.explanation
    if isinstance(e.task, Score):
        gap = (units.outcome - e.baseline[e.about]) / units.span
        if abs(gap) < 0.01:
            return "The score is middling", 1 if gap > 0 else -1
        return ("The score is above average", 1) if gap > 0 else ("The score is below average", -1)
    if isinstance(e.task, Tags):
        if e.about in str(e.prediction).split(";"):
            return f"The post is tagged “{e.about}”", 1
        return f"The post is not tagged “{e.about}”", -1
    return f"The answer is {e.about}", 1


def _noun(stream: str) -> str:
    return NOUNS.get(stream, f"the {stream}")


def _points(noun: str) -> str:
    return "point" if noun.endswith("s") else "points"
