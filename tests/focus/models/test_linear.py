import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from focus.models.linear import fit_linear, fit_logistic, multinomial


def sample(classes):
    generator = np.random.default_rng(0)
    inputs = generator.normal(size=(300, 4)) * [1, 3, 0.3, 1]
    scores = inputs @ generator.normal(size=(4, classes)) + generator.gumbel(size=(300, classes))
    labels = scores.argmax(axis=1)
    peer = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10).fit(inputs, labels)
    return inputs, labels, peer.coef_


def test_logistic_regression_equals_scikit_learns():
    inputs, labels, expected = sample(2)
    found = fit_logistic(inputs.T, labels.astype(float), penalty=2)
    assert found == pytest.approx(expected[0], abs=1e-3)


def test_softmax_regression_equals_scikit_learns():
    inputs, labels, expected = sample(3)
    found = fit_linear(inputs, np.eye(3)[labels], multinomial, penalty=2, ftol=1e-12)
    assert pytest.approx(expected, abs=1e-3) == found.T
