"""The two graders, as scikit-learn estimators over answers."""

import logging
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from assessment.cases import Case, prepare_cases
from assessment.choices import MIN_CONFIDENCE, GraderName, Unseen
from assessment.comic_model import ComicModel
from assessment.grades import Grades
from assessment.marked import with_focus
from assessment.scores import Scores, score
from assessment.sides import Evidence, Sides, has_both_classes
from assessment.synonyms import read_synonyms, senses
from focus._util.arrays import Bools, Floats
from focus._util.errors import InputError, counted, listed, warn
from focus._util.files import AnyPath
from focus.data.answers import Answer
from focus.data.corpus import Corpus
from focus.models.model_file import digest, load_model, save_model

_KIND = "grader"
_FEW_QUESTIONS = 10
log = logging.getLogger(__name__)


class _Learned(msgspec.Struct, frozen=True):
    """What a saved grader holds."""

    language: str | None
    cutoff: float | None
    seed: int
    synonyms: list[list[str]]
    # Digests, to tell later which questions and answers training has seen.
    questions: list[str]
    answers: list[str]
    sides: Sides


class Grader(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What the two graders share. `X` is a sequence of `focus.Answer`.

    `focus` is a consensus, the tagger's output or gold. Answers whose cost is at most `cutoff`
    go to the Focus model, or all that have focus if there is no cutoff. With `validate`,
    `validation_` holds cross-validated scores for unseen answers and unseen questions.
    """

    name: ClassVar[GraderName]

    def __init__(
        self,
        *,
        pipeline: str | None = None,
        synonyms: AnyPath | None = None,
        cutoff: float | None = None,
        min_confidence: float = MIN_CONFIDENCE,
        validate: bool = False,
        seed: int = 0,
    ) -> None:
        self.pipeline = pipeline
        self.synonyms = synonyms
        self.cutoff = cutoff
        self.min_confidence = min_confidence
        self.validate = validate
        self.seed = seed

    def fit(
        self, X: Sequence[Answer], y: ArrayLike | None = None, *, focus: Corpus | None = None
    ) -> Self:
        """Learn from the labels in `y`, or else from each answer's `correct`."""
        answers = labelled(X if y is None else _with_labels(X, y))
        synonyms = read_synonyms(self.synonyms) if self.synonyms else []
        cases = self._cases(answers, synonyms, focus)
        evidence = Evidence.of(cases, self.name)
        sides = Sides.fit(evidence, self.name, self.cutoff, self.seed)
        if not has_both_classes(evidence.given):
            warn("all the graded answers have the same label, so the grader will give it to all")
        elif focus is not None and sides.focus is None:
            warn("the Focus side lacks correct or incorrect answers, so Given grades them all")
        languages = {answer.language for answer in answers}
        self.learned_ = _Learned(
            language=languages.pop() if len(languages) == 1 else None,
            cutoff=self.cutoff,
            seed=self.seed,
            synonyms=synonyms,
            questions=sorted({digest(case.question_key) for case in cases}),
            answers=sorted(map(_answer_digest, cases)),
            sides=sides,
        )
        self.by_focus_ = evidence.goes_to_focus(self.cutoff) & (sides.focus is not None)
        self.validation_ = {
            unseen.value: self._cross_validate(evidence, unseen)
            for unseen in Unseen
            if self.validate
        }
        return self

    @property
    def classes_(self) -> Bools:
        return np.array([False, True])

    def grade(self, X: Sequence[Answer], *, focus: Corpus | None = None) -> Grades:
        """A verdict and a probability for each answer. No answer's grade depends on the others."""
        check_is_fitted(self)
        learned = self.learned_
        if focus is not None and learned.sides.focus is None:
            warn("this grader has no Focus model, so the focus is not used; train it with --focus")
            focus = None
        elif focus is None and learned.sides.focus is not None:
            warn("this grader has a Focus model, but without --focus Given grades every answer")
        answers = [a if a.language else replace(a, language=learned.language) for a in X]
        cases = self._cases(answers, learned.synonyms, focus)
        probability, by_focus = learned.sides.grade(Evidence.of(cases, self.name), self.cutoff)
        questions, trained_on = set(learned.questions), set(learned.answers)
        seen_question = np.array([digest(case.question_key) in questions for case in cases])
        if len(questions) < _FEW_QUESTIONS and not seen_question.all():
            warn(
                f"the grader knows only {counted(len(questions), 'question')}, so do not trust "
                f"it on the {counted((~seen_question).sum(), 'answer')} to others"
            )
        return Grades(
            cases=cases,
            probability=probability,
            by_focus=by_focus,
            seen_question=seen_question,
            seen_answer=np.array([_answer_digest(case) in trained_on for case in cases]),
            min_confidence=self.min_confidence,
        )

    def predict(self, X: Sequence[Answer], *, focus: Corpus | None = None) -> Bools:
        return self.grade(X, focus=focus).correct

    def predict_proba(self, X: Sequence[Answer], *, focus: Corpus | None = None) -> Floats:
        probability = self.grade(X, focus=focus).probability
        return np.column_stack([1 - probability, probability])

    def save(self, path: AnyPath) -> None:
        """One JSON file, with the synonyms and the words of the training answers in it."""
        check_is_fitted(self)
        save_model(path, _KIND, self.learned_, self.pipeline)

    def _cases(
        self, answers: Sequence[Answer], synonyms: list[list[str]], focus: Corpus | None
    ) -> list[Case]:
        log.info("Analysing %s", counted(len(answers), "answer"))
        cases = prepare_cases(answers, self.pipeline, senses(synonyms))
        if focus is None:
            return cases
        cases = with_focus(cases, focus)
        if self.cutoff is not None and all(case.cost is None for case in cases):
            warn("the focus has no costs, so a cutoff leaves every answer to Given; leave it out")
        return cases

    def _cross_validate(self, evidence: Evidence, unseen: Unseen) -> Scores | None:
        sample = evidence.given
        folds = list(sample.folds(unseen, self.seed))
        if not folds or not all(sample.usable[~fold].any() for fold in folds):
            return None
        probability = np.zeros(len(sample))
        for fold in folds:
            sides = Sides.fit(evidence[~fold], self.name, self.cutoff, self.seed)
            probability[fold], _ = sides.grade(evidence[fold], self.cutoff)
        return score(probability, sample.correct, self.min_confidence)


class DefaultGrader(Grader):
    """Overlap with the target, corrected by the graded answers to the same question.

    >>> from focus import Answer
    >>> def answer(text, correct=None):
    ...     return Answer(id=text, question_id="q1", question="Wo wohnt Anna?", language="de",
    ...                   targets=["Sie wohnt in Köln."], answer=text, correct=correct)
    >>> graded = [answer("in Köln", True), answer("Köln", True), answer("in Bonn", False),
    ...           answer("Sie wohnt allein.", False)]
    >>> DefaultGrader().fit(graded).predict([answer("In Köln."), answer("Bonn")]).tolist()
    [True, False]
    """

    name = GraderName.DEFAULT


class ComicGrader(Grader):
    """CoMiC: thirteen features of the alignment, and the nearest graded answers."""

    name = GraderName.COMIC


GRADERS = {grader.name: grader for grader in (DefaultGrader, ComicGrader)}


def load_grader(path: AnyPath, *, pipeline: str | None = None) -> Grader:
    """A saved grader. `pipeline` is only needed if its own is no longer where it was."""
    learned, pipeline = load_model(path, _KIND, _Learned, pipeline)
    kind = ComicGrader if isinstance(learned.sides.given, ComicModel) else DefaultGrader
    grader = kind(pipeline=pipeline, cutoff=learned.cutoff, seed=learned.seed)
    grader.learned_ = learned
    return grader


def labelled(answers: Sequence[Answer]) -> list[Answer]:
    kept = [answer for answer in answers if answer.correct is not None]
    if not kept:
        raise InputError(
            "no answer is graded: some need `correct`, as yes or no and not as points; "
            "if that column has another name, give it as --column correct=NAME"
        )
    if missing := [answer.id for answer in answers if answer.correct is None]:
        warn(f"left out {counted(len(missing), 'answer')} with no grade: {listed(missing)}")
    return kept


def _with_labels(answers: Sequence[Answer], y: Any) -> list[Answer]:
    labels = np.asarray(y)
    if labels.shape != (len(answers),) or not np.isin(labels, (0, 1)).all():
        raise InputError(f"y must be true or false for each of {counted(len(answers), 'answer')}")
    return [replace(a, correct=bool(label)) for a, label in zip(answers, labels, strict=True)]


def _answer_digest(case: Case) -> str:
    return digest(case.source.id, case.question_key, case.answer.text.text)
