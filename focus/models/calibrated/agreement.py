"""The share of a sentence's tokens on which its consensus can be expected to match the experts."""

import numpy as np

from focus._util.arrays import Bools, Floats, run_sums
from focus.data.cost import cost_of_votes
from focus.data.votes import Votes
from focus.models.linear import fit_logistic, logit, sigmoid
from focus.models.token_features import TokenFeatures

# For a constant, the posterior's estimate, cost and focus size. The posterior takes tokens one by
# one, but a disputed or a long focus tends to be wrong as a whole.
_USUAL_WEIGHTS = np.array([0, 0.75, -0.35, -0.5])
_FLOOR = 0.2
_PENALTY = 2.0


def expected_agreement(
    probability: Floats,
    labels: Floats,
    votes: Votes,
    features: TokenFeatures,
    gold: Bools,
    is_test: Bools,
) -> Floats:
    """The posterior's estimate, shifted by cost and focus size and corrected on test items."""
    voted = votes.per_sentence > 0
    own = _agreement(labels, probability, votes)
    if not voted.any():
        return own
    focus_size = run_sums(labels, votes.token_starts) / votes.sentence_lengths
    signs = [logit(own), *(np.log(sign + _FLOOR) for sign in (cost_of_votes(votes), focus_size))]
    inputs = np.vstack([np.ones(len(own)), *(_centred(sign, voted) for sign in signs)])
    log_odds = _USUAL_WEIGHTS @ inputs
    # The signs only reorder sentences: on average the posterior's estimate stands.
    log_odds += fit_logistic(inputs[:1, voted], own[voted], offset=log_odds[voted], penalty=1e-3)
    teaches = is_test & voted
    if teaches.any():
        forms = np.unique(features.form[teaches])[:, None] == features.form
        inputs = np.vstack([inputs, forms / 2])
        observed = _agreement(labels, gold, votes)[teaches]
        correction = fit_logistic(
            inputs[:, teaches], observed, offset=log_odds[teaches], penalty=_PENALTY
        )
        log_odds += correction @ inputs
    return sigmoid(log_odds)


def _centred(values: Floats, voted: Bools) -> Floats:
    """Around the mean of the sentences with votes. An undefined value counts as that mean."""
    known = voted & ~np.isnan(values)
    return np.nan_to_num(values - (values[known].mean() if known.any() else 0))


def _agreement(labels: Floats, truth: Floats | Bools, votes: Votes) -> Floats:
    matches = labels * truth + (1 - labels) * (1 - truth)
    return run_sums(matches, votes.token_starts) / votes.sentence_lengths
