import numpy as np
import pytest
from cogsent_bench import Scores
from cogsent_bench.claims import overall, verdict
from cogsent_bench.inspection import group_correlations, unevenness
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score


def guesses(truth, share_right, seed):
    random = np.random.default_rng(seed)
    return np.where(random.random(len(truth)) < share_right, truth, (truth + 1) % 3)


TRUTH = np.random.default_rng(0).choice(3, 400, p=[0.6, 0.1, 0.3])


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_figures_equal_scikit_learn(pairs):
    truth, predicted = np.array(pairs).T
    expected = [f1_score(truth, predicted, average=kind) for kind in ("weighted", "macro")]
    assert Scores.of(truth, {1: predicted}).by_seed[1] == pytest.approx(
        [accuracy_score(truth, predicted), *expected]
    )


def test_the_interval_of_accuracy_is_the_binomial_one():
    predicted = guesses(TRUTH, 0.75, 1)
    expected = np.array(stats.binom.interval(0.95, 400, (predicted == TRUTH).mean())) / 400
    assert Scores.of(TRUTH, {1: predicted}).interval("accuracy") == pytest.approx(
        expected, abs=6e-3
    )


def test_paired_tests_equal_scipy():
    one = {seed: guesses(TRUTH, 0.8, seed) for seed in (1, 2, 3, 4)}
    other = {seed: guesses(TRUTH, 0.75, seed) for seed in (3, 2, 1)}
    found = (Scores.of(TRUTH, one) - Scores.of(TRUTH, other)).test("accuracy")
    right = [np.array([model[seed] == TRUTH for seed in (1, 2, 3)]) for model in (one, other)]
    t, p = stats.ttest_rel(*(own.mean(1) for own in right))
    assert (found.seeds, found.t, found.p) == pytest.approx((3, t, p))
    per_post = right[0].mean(0) - right[1].mean(0)
    expected = stats.bootstrap([per_post], np.mean, method="percentile", random_state=0)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval), abs=2e-3)


def test_a_model_is_no_better_than_itself():
    predicted = {seed: guesses(TRUTH, 0.7, seed) for seed in (1, 2)}
    found = (Scores.of(TRUTH, predicted) - Scores.of(TRUTH, predicted)).test("weighted_f1")
    assert (found.mean, found.interval, found.p) == (0, (0, 0), None)


@pytest.mark.parametrize(
    ("interval", "p", "seeds", "paper", "expected"),
    [
        ((0.01, 0.03), 0.01, 5, 0.05, "holds"),
        ((0.01, 0.03), 0.2, 5, 0.02, "cannot tell"),
        ((0.01, 0.03), None, 1, 0.02, "cannot tell"),
        ((-0.01, 0.03), 0.001, 5, 0.02, "cannot tell"),
        ((-0.01, 0.01), 0.5, 5, 0.02, "does not hold"),
        ((-0.01, 0.01), 0.5, 5, None, "cannot tell"),
        ((-0.03, -0.01), 0.01, 5, None, "does not hold"),
    ],
)
def test_the_verdicts_rule(interval, p, seeds, paper, expected):
    gain = {"weighted_f1": {"interval": interval, "p": p, "seeds": seeds}, "paper": paper}
    assert verdict(gain) == expected


def test_a_claim_holds_only_if_all_its_parts_do():
    assert overall(["holds", "holds"]) == "holds"
    assert overall(["holds", "not run"]) == "cannot tell"
    assert overall(["holds", "does not hold", "not run"]) == "does not hold"


def test_group_correlations_equal_scipy():
    cues = np.random.default_rng(0).normal(size=(50, 65))
    cues[:, 7:27] -= np.exp(cues[:, :1])
    pairs = np.abs(stats.spearmanr(cues).statistic)
    cues[:, 31] = 0  # the last of the five style cues
    found = group_correlations(cues)
    assert found[0, 1] == pytest.approx(pairs[:7, 7:27].mean())
    assert found[0, 0] == pytest.approx((pairs[:7, :7].sum() - 7) / 42)
    assert found[2, 5] == pytest.approx(pairs[27:31, 55:].mean())


def test_unevenness():
    assert unevenness(np.full((2, 3, 4), 0.25)) == 0
    assert unevenness(np.eye(4)) == 0.75
