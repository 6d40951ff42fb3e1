import numpy as np
import pytest
from cogsent_models import measure
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, f1_score


def test_figures_worked_out_on_paper():
    metrics = measure(np.array([2, 2, 2, 0]), np.array([[0.05, 0.05, 0.9]] * 4), "NOP")
    assert metrics.accuracy == metrics.majority_accuracy == 0.75
    assert metrics.macro_f1 == pytest.approx(0.4286, abs=1e-4)
    assert metrics.weighted_f1 == pytest.approx(0.6429, abs=1e-4)
    assert metrics.macro_recall == 0.5
    assert metrics.calibration_error == pytest.approx(0.9 - 0.75)
    assert metrics.confusion == [[0, 0, 1], [0, 0, 0], [0, 0, 3]]


def test_calibration_errors_of_two_bins_do_not_cancel():
    probabilities = np.array([[0.95, 0.05], [0.55, 0.45]])
    assert measure(np.array([1, 0]), probabilities, "ab").calibration_error == pytest.approx(0.7)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_figures_equal_scikit_learn(pairs):
    truth, predicted = np.array(pairs).T
    metrics = measure(truth, np.eye(4)[predicted], "abcd")
    assert metrics.accuracy == pytest.approx(accuracy_score(truth, predicted))
    assert metrics.macro_f1 == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert metrics.weighted_f1 == pytest.approx(f1_score(truth, predicted, average="weighted"))


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_the_interval_is_scipys(rights):
    found = measure(np.array(rights, int), np.tile([0.2, 0.8], (len(rights), 1)), ["a", "b"])
    wilson = binomtest(sum(rights), len(rights)).proportion_ci(method="wilson")
    assert found.accuracy_interval == pytest.approx(tuple(wilson))
