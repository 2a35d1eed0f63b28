import math

import numpy as np
import pytest

from focus.crowdwt.routing.strategies.equations import (
    expected_gain,
    most_reliable,
    published_suitability,
)

PERFECT, GOOD = np.eye(2), np.array([[0.8, 0.2], [0.2, 0.8]])
GUESSING, MARKS_NOTHING = np.full((2, 2), 0.5), np.array([[1.0, 0], [1, 0]])


def test_the_gain_is_all_of_the_doubt_for_the_perfect_and_none_for_a_spammer():
    posterior = np.array([[0.5, 0.5], [0.9, 0.1], [1, 0]])
    gain = expected_gain(posterior, np.array([PERFECT, GOOD, GUESSING, MARKS_NOTHING]))
    assert gain[:, 0] == pytest.approx([0.5, 0.18, 0])
    assert gain[0, 1] == pytest.approx(0.8**2 + 0.2**2 - 0.5)
    assert gain[:, 2:] == pytest.approx(np.zeros((3, 2)))


@pytest.mark.parametrize(("own_weight", "rates"), [(0.7, (0.8, 0.2)), (0.3, (1, 0))])
def test_eq_19_worked_by_hand_with_the_shared_matrix_below_one_half(own_weight, rates):
    right, wrong = (1 / (1 + math.exp(-0.7 * (rate - 0.3))) for rate in rates)
    found = published_suitability(
        np.array([[1.0, 0]]), np.array([0.3]), GOOD[None], PERFECT, np.array([own_weight])
    )
    assert found[0, 0] == pytest.approx(right + (1 - right) / 2 + (1 - wrong) / 2)


def test_the_best_quarter_is_reliable():
    reliable = most_reliable(np.array([GOOD, PERFECT, GUESSING, MARKS_NOTHING]))
    assert reliable.tolist() == [False, True, False, False]
