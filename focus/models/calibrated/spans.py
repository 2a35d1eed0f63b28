"""`calibrated` for labelled spans: which of the proposed spans is the right one.

The model of tokens says whether there is something to mark at a place. Given that there is, the
candidates there compete by a vote in which each annotator has one weight for boundaries and one for
labels, and by a prior from their words.
"""

import numpy as np
from scipy import sparse

from focus._util.arrays import Bools, Floats, Ints
from focus.data.corpus import Corpus
from focus.data.spans import TypedMarks
from focus.models.candidates import Candidates
from focus.models.em.engine import discount
from focus.models.feature_prior import FeaturePrior, focus_share
from focus.models.linear import logit, reported
from focus.models.token_features import TokenFeatures, span_features

_ITERATIONS = 5
# The prior learns from labels that it helped to make, so it is fitted only twice.
_PRIOR_ITERATIONS = (1, 3)
# The weight of the crowd's rate in an annotator's, in spans.
_STRENGTH = 20.0
# Someone who misses the right boundaries picks one of about this many others.
_WRONG_BOUNDARIES = 4
_CORRELATION = 0.2
_LARGEST_SCORE = 200


def span_probability(
    candidates: Candidates, corpus: Corpus, features: TokenFeatures, token_probability: Floats
) -> Floats:
    """Each candidate's probability of being exactly right. It uses no gold but the test items'."""
    if not len(candidates):
        return np.zeros(0)
    conflicts, size = candidates.conflicts, len(candidates)
    candidate, annotator, same_extent, same_label = _witnesses(candidates)
    witnesses = np.bincount(candidate, minlength=size)
    presence = _presence(candidates, token_probability, witnesses)
    # Candidates that compete must share a discount, or it would decide between them.
    weight = discount(conflicts @ witnesses / (conflicts @ np.ones(size)), _CORRELATION)
    is_known, is_gold = _known(candidates, corpus)
    regression = FeaturePrior(span_features(features, candidates), np.ones(size, dtype=bool))
    other_labels = max(len(candidates.spans.labels) - 1, 1)

    def vote(agrees: Bools, truth: Floats, alternatives: int) -> Floats:
        """Per candidate, the summed log likelihood ratios of those who agree with it."""
        seen = truth[candidate]
        crowd = (seen @ agrees + 1) / (seen.sum() + 2)
        right, total = np.bincount(annotator, seen * agrees), np.bincount(annotator, seen)
        rate = (right + _STRENGTH * crowd) / (total + _STRENGTH)
        ratio = logit(rate) + np.log(alternatives)
        return np.asarray(weight * np.bincount(candidate, agrees * ratio[annotator], size))

    probability = presence * candidates.support / (conflicts @ candidates.support)
    prior: Floats = np.zeros(size)
    for iteration in range(_ITERATIONS):
        truth = np.where(is_known, is_gold, probability)
        if iteration in _PRIOR_ITERATIONS:
            prior = regression.fit_predict(truth, focus_share(truth))
        by_label = vote(same_label, truth, other_labels)
        score = by_label + vote(same_extent, truth, _WRONG_BOUNDARIES) + prior
        odds, unproposed = np.exp(np.clip([score, by_label], -_LARGEST_SCORE, _LARGEST_SCORE))
        # The right span may have this label and boundaries that nobody proposed.
        probability = presence * odds / (conflicts @ odds + unproposed)
    return reported(probability)


def _witnesses(candidates: Candidates) -> tuple[Ints, Ints, Bools, Bools]:
    """One entry per candidate and voter who gave it or a rival: did they share extent and label?"""
    rivals = candidates.conflicts.tocoo()
    one, other = rivals.coords

    def equal(values: Ints) -> Bools:
        return np.asarray(values[one] == values[other])

    def voters(related: Bools) -> sparse.csr_array:
        return sparse.csr_array((related * 1.0, rivals.coords), rivals.shape) @ candidates.given

    candidate, vote = (candidates.conflicts @ candidates.given).tocoo().coords
    same_extent = voters(equal(candidates.start) & equal(candidates.end))[candidate, vote] > 0
    same_label = voters(equal(candidates.label))[candidate, vote] > 0
    return candidate, candidates.votes.annotator[vote], same_extent, same_label


def _presence(candidates: Candidates, token_probability: Floats, witnesses: Ints) -> Floats:
    """The probability that the candidate or one of its rivals is there at all."""
    sums = np.r_[0, np.cumsum(token_probability)]
    marked = (sums[candidates.end] - sums[candidates.start]) / (candidates.end - candidates.start)
    # Tokens inside an undisputed span say nothing for a nested one that few voters saw.
    marking = np.diff((candidates.overlaps @ candidates.given).indptr)
    return np.asarray(marked * witnesses / marking)


def _known(candidates: Candidates, corpus: Corpus) -> tuple[Bools, Bools]:
    """Which candidates lie in test items with labelled gold, and which are that gold."""
    gold = {
        index: set(sentence.gold.spans)
        for index, sentence in enumerate(corpus)
        if sentence.test and isinstance(sentence.gold, TypedMarks)
    }
    is_known = np.isin(candidates.sentence, list(gold))
    is_gold = np.zeros(len(candidates), dtype=bool)
    tested = zip(candidates.sentence[is_known], candidates.as_spans(is_known), strict=True)
    is_gold[is_known] = [span in gold[sentence] for sentence, span in tested]
    return is_known, is_gold
