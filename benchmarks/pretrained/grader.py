"""The grader with its default model, beside the lexical grader, on the test splits."""

from collections.abc import Sequence
from pathlib import Path
from time import process_time

import numpy as np
from sklearn.metrics import f1_score

from assessment import DefaultGrader, load_grader
from assessment.align.parsing import parse_answers
from assessment.choices import GradeKind, GraderName
from assessment.features.entailment import Entailment
from assessment.scales.classes import Verdicts
from assessment.scales.kinds import GradeReader
from assessment.scales.metrics import Scores
from assessment.scorers.router import FilterTables, FocusGivenRouter, Recipe
from assessment.training import decode
from assessment.tuning import SCHEDULE
from benchmarks.grading import GradedSet
from benchmarks.pretrained import speed
from focus import Answer
from focus.models.pretrained.checkpoint import Checkpoint
from focus.models.pretrained.defaults import ENTAILMENT
from focus.models.pretrained.windows import Pair

TIMED = "scientsbank-label"
SIZES = (0, 20, 100, 500)
DRAWS = 10
CURVE_SPLITS = ("unseen-answers", "unseen-questions")


def test_splits(folder: Path, job: str, saved: Path) -> list[dict[str, object]]:
    """The grader is saved, so that a run which is stopped after training need not train again.

    Our times are for the whole grader, with its lexical part and with loading the model.
    """
    name, _, kind = job.rpartition("-")
    data, rows = GradedSet(folder / name), list[dict[str, object]]()
    is_timed, model = job == TIMED, ENTAILMENT.english
    if not saved.exists():
        started = process_time()
        DefaultGrader(predicts=kind, model="default").fit(data.train).save(saved)
        rows.append({"split": "training", "CPU seconds": (seconds := process_time() - started)})
        if is_timed:
            plain = speed.plain_training(model, _pairs(data.train), SCHEDULE.epochs)
            rows[-1] |= speed.compared(seconds, plain)
    tuned, lexical = load_grader(saved), DefaultGrader(predicts=kind).fit(data.train)
    for unseen, scores in tuned.learned_.held_out.items():
        rows.append({"split": f"held-out {unseen}", "grader": "model"} | _figures(scores))
    for title, grader in {"lexical": lexical, "model": tuned}.items():
        started = process_time()
        for split, answers in data.tests.items():
            rows.append({"split": split, "grader": title} | _figures(grader.grade(answers).scores))
    rows.append({"split": "grading", "CPU seconds": (seconds := process_time() - started)})
    if is_timed:
        pairs = _pairs([answer for answers in data.tests.values() for answer in answers])
        plain = speed.plain_prediction(model, "SequenceClassification", pairs)
        rows[-1] |= speed.compared(seconds, plain)
    return rows


def _pairs(answers: Sequence[Answer]) -> list[Pair]:
    return [(answer.answer, answer.targets[0]) for answer in answers]


def _figures(scores: Scores | None) -> dict[str, object]:
    if scores is None:
        return {}
    keys = "macro_f1", "pearson", "calibration_error", "accuracy_when_sure", "interval_coverage"
    return {key: getattr(scores, key) for key in keys} | {"unsure": scores.unsure / scores.answers}


def curve(folder: Path) -> list[dict[str, object]]:
    """Two-way macro-F1 from few answers. The model reads each pair once, for all the draws.

    The draws overlap, since they are from the same 1,000 training answers.
    """
    data, random = GradedSet(folder), np.random.default_rng(0)
    pool = [data.train[row] for row in random.permutation(len(data.train))[:1000]]
    draws = [random.permutation(len(pool)) for _ in range(DRAWS)]
    recipe = Recipe(GraderName.DEFAULT, Verdicts(), seed=0)
    tests = {split: parse_answers(data.tests[split], None, {}) for split in CURVE_SPLITS}
    parsed = parse_answers(pool, None, {})
    grades = recipe.scale.encode(parsed, list(map(GradeReader(GradeKind.CORRECT).given, pool)))
    model, rows = Entailment(Checkpoint.find(ENTAILMENT.english, per_piece=False)), []
    for title, entailment in {"lexical": None, "model as it is": model}.items():
        tables = {
            k: FilterTables.of(v, recipe.grader, entailment=entailment) for k, v in tests.items()
        }
        for size in SIZES if entailment else SIZES[1:]:
            known = FilterTables.of(
                parsed, recipe.grader, grades if size else None, entailment=entailment
            )
            found = []
            for draw in draws:
                router = FocusGivenRouter.fit(known[draw[: size or None]], recipe, None)
                found.append(
                    [
                        _macro_f1(
                            data.tests[split],
                            decode(
                                recipe.scale, router.predict(tables[split], recipe, None)[0], own
                            ).grade.tolist(),
                        )
                        for split, own in tests.items()
                    ]
                )
            rows.append(_row(size, f"{title}, mean of the draws", np.mean(found, axis=0)))
            if size == SIZES[-1]:
                rows.append(_row(size, f"{title}, first draw", found[0]))
    tuned = DefaultGrader(model="default").fit([pool[row] for row in draws[0][: SIZES[-1]]])
    figures = [_macro_f1(data.tests[k], tuned.predict(data.tests[k]).tolist()) for k in tests]
    return [*rows, _row(SIZES[-1], "fine-tuned, first draw", figures)]


def _macro_f1(answers: Sequence[Answer], verdicts: list[bool]) -> float:
    return float(f1_score([answer.correct for answer in answers], verdicts, average="macro"))


def _row(size: int, grader: str, figures: Sequence[float]) -> dict[str, object]:
    return {"answers": size, "grader": grader, **dict(zip(CURVE_SPLITS, figures, strict=True))}
