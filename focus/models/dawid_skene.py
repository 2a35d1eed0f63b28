"""The model of Dawid and Skene (1979)."""

from typing import Any, Self

import pandas as pd

from focus.data.corpus import Corpus
from focus.models.em.estimator import AnnotatorModel, checked_tasks


class DawidSkene(AnnotatorModel):
    """One confusion matrix per annotator, by maximum likelihood.

    A fit sets `labels_`, `probabilities_`, `converged_`, `n_iter_`, `shared_matrix_` and
    `matrices_`, which is indexed by annotator, true class and label in the order of `annotators_`
    and `classes_`.

    Args:
        max_iter: The most iterations of expectation-maximisation.
        tol: Stop when tasks' probabilities move by at most this on average. 0 never stops early.
        warm_start: Start from the matrices of the last fit.
        seed: Random seed.

    >>> votes = pd.DataFrame({"task": [1, 1, 2], "worker": ["a", "b", "a"], "label": list("xxy")})
    >>> DawidSkene().fit_predict(votes).to_dict()
    {1: 'x', 2: 'y'}
    """

    def __init__(
        self, *, max_iter: int = 500, tol: float = 1e-4, warm_start: bool = False, seed: int = 0
    ) -> None:
        self.max_iter, self.tol, self.warm_start, self.seed = max_iter, tol, warm_start, seed

    def fit(self, votes: pd.DataFrame | Corpus, *, known: "pd.Series[Any] | None" = None) -> Self:
        """From `votes`, a corpus or a `task, worker, label` frame, and labels `known` by task."""
        return self._run(checked_tasks(votes, known=known), strength=0, correlation=0, prior=None)
