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

from assessment.align.attach_focus import attach_focus
from assessment.align.parsing import ParsedAnswer, parse_answers
from assessment.align.synonyms import read_synonyms, senses
from assessment.choices import MIN_CONFIDENCE, GraderName, Unseen
from assessment.grades.result import Grades
from assessment.inputs import Answers, Focus, as_answers, graded_only
from assessment.metrics import Scores, score
from assessment.scorers.comic import ComicScorer
from assessment.scorers.router import FilterTables, FocusGivenRouter, has_both_classes
from focus._util.arrays import Bools, Floats
from focus._util.errors import InputError, counted, option, warn
from focus._util.files import AnyPath
from focus.data.answers import Answer
from focus.data.corpus import as_corpus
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
    router: FocusGivenRouter = msgspec.field(name="sides")


class Grader(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What the two graders share. `DefaultGrader` documents the parameters."""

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

    def fit(self, X: Answers, y: ArrayLike | None = None, *, focus: Focus | None = None) -> Self:
        """Learn from graded answers.

        Args:
            X: A list of `focus.Answer`, or a DataFrame with a sheet's columns.
            y: True or false for each answer. By default, each answer's `correct`.
            focus: A consensus, a tagger's output or gold, for the answers and their targets.
        """
        answers = as_answers(X, "X")
        answers = graded_only(answers if y is None else _with_labels(answers, y))
        synonyms = read_synonyms(self.synonyms) if self.synonyms else []
        parsed = self._parse(answers, synonyms, focus)
        tables = FilterTables.of(parsed, self.name)
        router = FocusGivenRouter.fit(tables, self.name, self.cutoff, self.seed)
        if not has_both_classes(tables.given):
            warn("all the graded answers have the same label, so the grader will give it to all")
        elif focus is not None and router.focus is None:
            warn("the answers with focus all have the same grade, so Given grades them all")
        languages = {answer.language for answer in answers}
        self.learned_ = _Learned(
            language=languages.pop() if len(languages) == 1 else None,
            cutoff=self.cutoff,
            seed=self.seed,
            synonyms=synonyms,
            questions=sorted({digest(each.question_key) for each in parsed}),
            answers=sorted(map(_answer_digest, parsed)),
            router=router,
        )
        self.by_focus_ = tables.goes_to_focus(self.cutoff) & (router.focus is not None)
        self.validation_ = {
            unseen.value: self._cross_validate(tables, unseen) for unseen in Unseen if self.validate
        }
        return self

    @property
    def classes_(self) -> Bools:
        return np.array([False, True])

    def grade(self, X: Answers, *, focus: Focus | None = None) -> Grades:
        """A verdict and a probability for each answer. No answer's grade depends on the others.

        Args:
            X: A list of `focus.Answer`, or a DataFrame with a sheet's columns.
            focus: A consensus, a tagger's output or gold, for the answers and their targets.
        """
        check_is_fitted(self)
        learned, cautions, flag = self.learned_, [], option("focus")
        if focus is not None and learned.router.focus is None:
            cautions.append(f"this grader was trained without {flag}, so the focus is not used")
            focus = None
        elif focus is None and learned.router.focus is not None:
            cautions.append(f"this grader has a Focus model, which is not used without {flag}")
        answers = [
            a if a.language else replace(a, language=learned.language) for a in as_answers(X, "X")
        ]
        parsed = self._parse(answers, learned.synonyms, focus)
        probability, by_focus = learned.router.grade(
            FilterTables.of(parsed, self.name), self.cutoff
        )
        questions, trained_on = set(learned.questions), set(learned.answers)
        seen_question = np.array([digest(each.question_key) in questions for each in parsed])
        if len(questions) < _FEW_QUESTIONS and not seen_question.all():
            cautions.append(
                f"the grader knows only {counted(len(questions), 'question')}, so do not trust "
                f"it on the {counted((~seen_question).sum(), 'answer')} to others"
            )
        for caution in cautions:
            warn(caution)
        return Grades(
            cases=parsed,
            probability=probability,
            by_focus=by_focus,
            seen_question=seen_question,
            seen_answer=np.array([_answer_digest(each) in trained_on for each in parsed]),
            min_confidence=self.min_confidence,
            cautions=cautions,
        )

    def predict(self, X: Answers, *, focus: Focus | None = None) -> Bools:
        """Whether each answer is correct.

        Args:
            X: As for `grade`.
            focus: As for `grade`.
        """
        return self.grade(X, focus=focus).correct

    def predict_proba(self, X: Answers, *, focus: Focus | None = None) -> Floats:
        """Each answer's probability of being incorrect, and of being correct.

        Args:
            X: As for `grade`.
            focus: As for `grade`.
        """
        probability = self.grade(X, focus=focus).probability
        return np.column_stack([1 - probability, probability])

    def save(self, path: AnyPath) -> None:
        """Save the grader as one JSON file, which holds the words of the training answers.

        Args:
            path: The file is compressed if its name ends in .gz.
        """
        check_is_fitted(self)
        save_model(path, _KIND, self.learned_, self.pipeline)

    def _parse(
        self, answers: Sequence[Answer], synonyms: list[list[str]], focus: Focus | None
    ) -> list[ParsedAnswer]:
        log.info("Analysing %s", counted(len(answers), "answer"))
        parsed = parse_answers(answers, self.pipeline, senses(synonyms))
        if focus is None:
            return parsed
        parsed = attach_focus(parsed, as_corpus(focus, "focus"))
        if self.cutoff is not None and all(each.cost is None for each in parsed):
            warn("the focus has no costs, so a cutoff leaves every answer to Given; leave it out")
        return parsed

    def _cross_validate(self, tables: FilterTables, unseen: Unseen) -> Scores | None:
        table = tables.given
        folds = list(table.folds(unseen, self.seed))
        if not folds or not all(table.usable[~fold].any() for fold in folds):
            return None
        probability = np.zeros(len(table))
        for fold in folds:
            router = FocusGivenRouter.fit(tables[~fold], self.name, self.cutoff, self.seed)
            probability[fold], _ = router.grade(tables[fold], self.cutoff)
        return score(probability, table.correct, self.min_confidence)


class DefaultGrader(Grader):
    """Overlap with the target, corrected by the graded answers to the same question.

    Args:
        pipeline: A trained spaCy pipeline, by name or folder. None needs no download.
        synonyms: A file with `a;b;c` on each line, such as OpenThesaurus's, or WordNet's folder.
        cutoff: The highest Consensus Cost at which an answer's focus is used. None uses all.
        min_confidence: A verdict with a lower probability than this is flagged as unsure.
        validate: Whether `fit` stores cross-validated scores in `validation_`, under "answers"
            for unseen answers and "questions" for unseen questions.
        seed: Random seed.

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
    """CoMiC: thirteen features of the alignment, and the nearest graded answers.

    Args:
        pipeline: A trained spaCy pipeline. Without one, the chunk and triple features are 0.
        synonyms: As for `DefaultGrader`.
        cutoff: As for `DefaultGrader`.
        min_confidence: As for `DefaultGrader`.
        validate: As for `DefaultGrader`.
        seed: Random seed.
    """

    name = GraderName.COMIC


GRADERS = {grader.name: grader for grader in (DefaultGrader, ComicGrader)}


def load_grader(path: AnyPath, *, pipeline: str | None = None) -> Grader:
    """Load a grader.

    Args:
        path: A file from `save` or from `focuscrowd assess train`.
        pipeline: Where the grader's spaCy pipeline is now, if it has moved.
    """
    learned, pipeline = load_model(path, _KIND, _Learned, pipeline)
    kind = ComicGrader if isinstance(learned.router.given, ComicScorer) else DefaultGrader
    grader = kind(pipeline=pipeline, cutoff=learned.cutoff, seed=learned.seed)
    grader.learned_ = learned
    return grader


def _with_labels(answers: Sequence[Answer], y: Any) -> list[Answer]:
    labels = np.asarray(y)
    if labels.shape != (len(answers),) or not np.isin(labels, (0, 1)).all():
        raise InputError(f"y must be true or false for each of {counted(len(answers), 'answer')}")
    return [replace(a, correct=bool(label)) for a, label in zip(answers, labels, strict=True)]


def _answer_digest(each: ParsedAnswer) -> str:
    return digest(each.source.id, each.question_key, each.answer.text.text)
