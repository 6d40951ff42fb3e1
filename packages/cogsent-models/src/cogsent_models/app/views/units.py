"""How an explanation writes its numbers: as probabilities, or on the scale of a score."""

from dataclasses import dataclass

from cogsent_models.explanation.findings import Findings
from cogsent_models.results.feelings import signed
from cogsent_models.results.tasks import HIGH, LOW, Score, Tags


@dataclass(frozen=True)
class Units:
    """Of probabilities. Their changes are in percentage points."""

    explanation: Findings
    span = 1.0
    noun = " points"

    @property
    def strong(self) -> float:
        """The weight of a word that all but settles the answer."""
        return 3.0

    @property
    def subject(self) -> str:
        return self.explanation.about

    @property
    def outcome(self) -> float:
        return self.explanation.probabilities[self.explanation.about]

    @property
    def answer(self) -> tuple[str, str]:
        """The answer, and what stands beside it."""
        if isinstance(self.explanation.task, Tags):
            return str(self.explanation.prediction).replace(";", ", "), ""
        return self.subject, self.amount(self.outcome)

    def amount(self, value: float) -> str:
        return f"{value:.0%}"

    def change(self, effect: float) -> str:
        return signed(100 * effect)

    def weight(self, weight: float) -> str:
        """Log-odds mean little to most readers, so they are put into words."""
        size = abs(weight) / self.strong
        degree = "strongly " if size >= 1 else "clearly " if size >= 1 / 3 else "slightly "
        return degree + ("for" if weight > 0 else "against")


@dataclass(frozen=True)
class ScoreUnits(Units):
    score: Score
    noun = ""

    @property
    def span(self) -> float:  # type: ignore[override]
        return self.score.span

    @property
    def subject(self) -> str:
        return "the score"

    @property
    def outcome(self) -> float:
        return float(self.explanation.prediction)

    @property
    def answer(self) -> tuple[str, str]:
        low, high = (self.amount(self.explanation.extras[name]) for name in (LOW, HIGH))
        return self.amount(self.outcome), f"(likely {low} to {high})"

    def amount(self, value: float) -> str:
        return self.score.written(value)

    def change(self, effect: float) -> str:
        return self.score.written(effect, "+")

    @property
    def strong(self) -> float:
        return self.span / 4

    def weight(self, weight: float) -> str:
        return self.change(weight)


def units_of(explanation: Findings) -> Units:
    task = explanation.task
    return ScoreUnits(explanation, task) if isinstance(task, Score) else Units(explanation)
