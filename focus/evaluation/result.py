"""Every analysis of a crowd, gathered into one result."""

from dataclasses import dataclass, field, fields
from typing import Any

import msgspec
import numpy as np

from focus._util.errors import InputError, counted, warn
from focus.consensus.result import Consensus, find_consensus
from focus.data.corpus import Corpus
from focus.data.cost import uneven_votes_caution
from focus.data.signature import data_hash
from focus.evaluation.annotators import AnnotatorResult, annotator_results
from focus.evaluation.by_cost import CostBin, Cutoff, cost_bins, cutoffs
from focus.evaluation.by_form import FormResult, by_form
from focus.evaluation.comparison import Difference, compare_collections
from focus.evaluation.curve import AnnotatorCurve, CurvePoint
from focus.evaluation.experts import ExpertAgreement, expert_agreement, expert_confusion
from focus.evaluation.intervals import Interval
from focus.evaluation.overall import overall_scores
from focus.evaluation.scored import Scored

_DIGITS = 12


@dataclass(frozen=True)
class Counts:
    sentences: int
    votes: int  # after the gate
    test_items: int
    scored: int
    resampled_units: int  # groups, or sentences without one, among those scored or else with a cost
    curve_sentences: int
    curve_too_few_votes: int


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Shares run from 0 to 1. A score is None where it is undefined, and `undefined` says why."""

    agreement: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    kappa: float | None
    span_precision: float | None
    span_recall: float | None
    span_f1: float | None
    alpha: float | None
    mean_cost: float | None
    intervals: dict[str, Interval]
    undefined: dict[str, str]
    counts: Counts
    curve: list[CurvePoint]
    cost_bins: list[CostBin]
    cost_bins_with_focus: list[CostBin]
    cutoffs: list[Cutoff]
    question_forms: list[FormResult]
    experts: ExpertAgreement | None
    comparison: list[Difference]
    annotators: list[AnnotatorResult]
    cautions: list[str]
    signature: str
    _scored: Scored = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints."""
        public = (entry.name for entry in fields(self) if not entry.name.startswith("_"))
        return {name: _rounded(msgspec.to_builtins(getattr(self, name))) for name in public}


def evaluate(
    crowd: Corpus | Consensus, *, min_votes: int = 1, compare: Corpus | None = None
) -> Evaluation:
    """Score a consensus, or a corpus's majority vote, against the gold of all but test items.

    Sentences with fewer than `min_votes` votes are left out. `compare` is a second collection
    of the same sentences.

    >>> from focus import Corpus, Sentence
    >>> marks = {"a1": [1, 1], "a2": [0, 1], "a3": [0, 1]}
    >>> sentence = Sentence(id="s1", tokens=["in", "Köln"], marks=marks, gold=[1, 1])
    >>> evaluate(Corpus([sentence])).recall
    0.5
    """
    if min_votes < 1:
        raise InputError(f"the least number of votes must be 1 or more, not {min_votes}")
    consensus = crowd if isinstance(crowd, Consensus) else find_consensus(crowd)
    scored = Scored(consensus, min_votes)
    overall = overall_scores(scored)
    curve = AnnotatorCurve(scored)
    experts = expert_confusion(scored)
    second = None if compare is None else data_hash(compare)
    return Evaluation(
        **overall.values,
        intervals=overall.intervals,
        undefined=overall.undefined,
        counts=_counts(scored, curve),
        curve=curve.points(),
        cost_bins=cost_bins(scored),
        cost_bins_with_focus=cost_bins(scored, with_focus_only=True),
        cutoffs=cutoffs(scored),
        question_forms=by_form(scored, curve, experts),
        experts=expert_agreement(experts),
        comparison=[] if compare is None else compare_collections(scored, compare),
        annotators=annotator_results(scored),
        cautions=_cautions(scored),
        signature=consensus.sign(min_votes=min_votes, compare=second),
        _scored=scored,
    )


def _counts(scored: Scored, curve: AnnotatorCurve) -> Counts:
    resampled = scored.is_scored if scored.is_scored.any() else scored.has_cost
    return Counts(
        sentences=len(scored.corpus),
        votes=len(scored.consensus.votes),
        test_items=int(scored.corpus.is_test.sum()),
        scored=int(scored.is_scored.sum()),
        resampled_units=len(np.unique(scored.units[resampled])),
        curve_sentences=int(curve.is_held.sum()),
        curve_too_few_votes=curve.too_few_votes,
    )


def _cautions(scored: Scored) -> list[str]:
    ordinary = ~scored.corpus.is_test
    votes = scored.consensus.votes.per_sentence
    cautions = []
    if left_out := int((ordinary & ~scored.is_included).sum()):
        too_few = "no vote" if scored.min_votes == 1 else f"fewer than {scored.min_votes} votes"
        cautions.append(f"Left out {counted(left_out, 'sentence')} with {too_few}.")
    if uneven := uneven_votes_caution(votes[ordinary & scored.is_included]):
        pilot = " The curve and the cost bins use the pilot alone." if scored.uses_pilot else ""
        cautions.append(uneven + pilot)
    for caution in cautions:
        warn(caution)
    return cautions


def _rounded(value: Any) -> Any:
    """Without the last digits, which depend on the order in which rows were added up."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return round(value, _DIGITS) if isinstance(value, float) else value
