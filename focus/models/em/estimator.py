"""Dawid-Skene and the Worker Bias Model as estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from focus._util.arrays import Floats, Ints
from focus._util.errors import InputError, counted, quoted, warn
from focus._util.seeded_random import draw
from focus.data.corpus import Corpus
from focus.models.em.engine import Prior, fit_annotators, infer, tempered
from focus.models.em.priors import FOLDS, RegressionPrior, token_prior
from focus.models.em.tasks import Tasks, name_of, positions
from focus.models.token_features import token_features

_STRENGTH = 8.0
_TIE_MARGIN = 1e-9


def likeliest(posterior: Floats, tasks: pd.Index, seed: int) -> Ints:
    """Each task's class. A tie is drawn from the seed and the task's name, or its sentence's."""
    leading = posterior >= posterior.max(axis=0) - _TIE_MARGIN
    best: Ints = leading.argmax(axis=0)
    ties = np.flatnonzero(leading.sum(axis=0) > 1)
    for task, name in zip(ties, tasks[ties].get_level_values(0), strict=True):
        tied = np.flatnonzero(leading[:, task])[::-1]
        best[task] = tied[int(draw(seed, "tie", name_of(name)) * len(tied))]
    return best


class _AnnotatorModel(BaseEstimator):  # type: ignore[misc]
    max_iter: int
    tol: float
    warm_start: bool
    seed: int

    def fit_predict(self, votes: pd.DataFrame | Corpus, **given: Any) -> "pd.Series[Any]":
        """Each task's likeliest label. Takes what `fit` takes."""
        labels: pd.Series[Any] = self.fit(votes, **given).labels_
        return labels

    def fit_predict_proba(self, votes: pd.DataFrame | Corpus, **given: Any) -> pd.DataFrame:
        """Each task's probability of each label. Takes what `fit` takes."""
        probabilities: pd.DataFrame = self.fit(votes, **given).probabilities_
        return probabilities

    def _run(
        self, tasks: Tasks, *, strength: float, correlation: float, prior: Prior | None
    ) -> Self:
        if self.max_iter < 1 or not self.tol >= 0:
            raise InputError(
                f"max_iter must be 1 or more and tol 0 or more, not {self.max_iter} and {self.tol}"
            )
        # With nothing to check the votes against, iterating would only drift away from them.
        unchecked = (
            prior is None and tasks.known is None and not tasks.ballots.can_compare_annotators
        )
        if unchecked:
            warn("annotators cannot be judged with one vote a task, or one vote an annotator")
        fit = fit_annotators(
            tasks.ballots,
            strength=max(strength, _STRENGTH) if unchecked else strength,
            max_iter=1 if unchecked else self.max_iter,
            tol=self.tol,
            known=tasks.known,
            prior=prior,
            start=self._start(tasks),
        )
        self._tasks, self._fit = tasks, fit
        self.annotators_, self.classes_ = tasks.annotators, tasks.classes
        self.n_iter_, self.converged_ = fit.iterations, fit.converged or unchecked
        posterior = tempered(fit.posterior, tasks.ballots, correlation)
        self.probabilities_ = pd.DataFrame(posterior.T, tasks.names, tasks.classes)
        best = likeliest(fit.posterior, tasks.names, self.seed)
        self.labels_ = pd.Series(tasks.classes.take(best), tasks.names, name="label")
        self.matrices_, self.shared_matrix_ = fit.matrices.transpose(1, 0, 2), fit.shared
        if self.tol and not self.converged_:
            warn(
                f"{type(self).__name__} had not converged after "
                f"{counted(fit.iterations, 'iteration')}; raise max_iter, or tol"
            )
        return self

    def _start(self, tasks: Tasks) -> Floats | None:
        """The posterior under the last fit's matrices, with the crowd's for newcomers."""
        if not (self.warm_start and hasattr(self, "_fit") and tasks.classes.equals(self.classes_)):
            return None
        fit = self._fit
        matrices = np.concatenate([fit.matrices, fit.shared[:, None]], axis=1)
        matrices = matrices[:, positions(tasks.annotators, self.annotators_)]
        return infer(tasks.ballots, matrices, np.log(fit.class_shares)[:, None])


class DawidSkene(_AnnotatorModel):
    """Dawid and Skene's model (1979): one confusion matrix an annotator, by maximum likelihood.

    A fit stops when tasks' probabilities move by at most `tol` on average, or with `tol=0` never.
    It sets `labels_`, `probabilities_`, `converged_`, `n_iter_`, `shared_matrix_` and `matrices_`,
    which is by [annotator, true class, label] in the order of `annotators_` and `classes_`.

    >>> votes = pd.DataFrame({"task": [1, 1, 2], "worker": ["a", "b", "a"], "label": list("xxy")})
    >>> DawidSkene().fit_predict(votes).to_dict()
    {1: 'x', 2: 'y'}
    """

    def __init__(
        self, *, max_iter: int = 500, tol: float = 1e-4, warm_start: bool = False, seed: int = 0
    ) -> None:
        self.max_iter, self.tol, self.warm_start, self.seed = max_iter, tol, warm_start, seed

    def fit(self, votes: pd.DataFrame | Corpus, *, known: "pd.Series[Any] | None" = None) -> Self:
        """From a `task, worker, label` frame and labels `known` by task, or from a corpus."""
        return self._run(_checked(votes, known=known), strength=0, correlation=0, prior=None)


class WorkerBiasModel(_AnnotatorModel):
    """CrowdWT's Worker Bias Model (Tu et al. 2020), with the attributes of `DawidSkene`.

    Each annotator's matrix is blended with the crowd's, which is worth `strength` votes a class.
    Features give a prior over each task's class; without them, or with `feature_prior=False`, this
    is the paper's WBM-noT. A corpus brings its own features, and `pipeline` enriches them.
    `correlation` between annotators' errors softens the probabilities, and changes no label.

    >>> votes = pd.DataFrame({"task": [1, 1, 2], "worker": ["a", "b", "a"], "label": list("xxy")})
    >>> WorkerBiasModel().fit_predict(votes).to_dict()
    {1: 'x', 2: 'y'}
    """

    def __init__(
        self,
        *,
        strength: float = _STRENGTH,
        correlation: float = 0.2,
        feature_prior: bool = True,
        pipeline: str | None = None,
        max_iter: int = 500,
        tol: float = 1e-4,
        warm_start: bool = False,
        seed: int = 0,
    ) -> None:
        self.strength, self.correlation = strength, correlation
        self.feature_prior, self.pipeline = feature_prior, pipeline
        self.max_iter, self.tol, self.warm_start, self.seed = max_iter, tol, warm_start, seed

    def fit(
        self,
        votes: pd.DataFrame | Corpus,
        *,
        features: pd.DataFrame | None = None,
        known: "pd.Series[Any] | None" = None,
    ) -> Self:
        """From a `task, worker, label` frame with `features` and `known` by task, or a corpus."""
        if not 0 <= self.strength < np.inf:
            raise InputError(f"strength must be a number from 0 up, not {self.strength}")
        if not 0 <= self.correlation <= 1:
            raise InputError(f"correlation must be from 0 to 1, not {self.correlation}")
        tasks = _checked(votes, known=known, features=features)
        prior = self._prior(votes, tasks, features) if self.feature_prior else None
        return self._run(tasks, strength=self.strength, correlation=self.correlation, prior=prior)

    def _prior(
        self, votes: pd.DataFrame | Corpus, tasks: Tasks, features: pd.DataFrame | None
    ) -> Prior | None:
        # A sentence's prior comes from the other sentences.
        if isinstance(votes, Corpus) and len(votes) > 1:
            return token_prior(token_features(votes, pipeline=self.pipeline), tasks.has_evidence)
        if features is None:
            return None
        chance = [draw(self.seed, "fold", name_of(name)) for name in tasks.names]
        fold = np.argsort(np.argsort(chance)) % FOLDS
        return RegressionPrior(tasks.feature_rows(features), tasks.has_evidence, fold)


def _checked(votes: pd.DataFrame | Corpus, **by_task: Any) -> Tasks:
    if not isinstance(votes, Corpus):
        return Tasks.from_frame(votes, by_task["known"])
    for name, table in by_task.items():
        if table is not None:
            raise InputError(f"{quoted(name)} is for a votes frame; a corpus brings its own")
    return Tasks.from_corpus(votes)
