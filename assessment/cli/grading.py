"""`focuscrowd assess train` and `focuscrowd assess grade`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assessment.choices import MIN_CONFIDENCE, GraderName
from assessment.cli import flags
from focus._util.errors import InputError, counted, located, warn
from focus.cli import console
from focus.cli.flags import options
from focus.cli.flags.groups import with_flag_groups
from focus.cli.flags.models import ModelOut, MovedPipeline
from focus.cli.flags.reading import Reading
from focus.report.blocks import COEFFICIENT, SHARE, shown

if TYPE_CHECKING:
    from assessment.metrics import Scores
    from focus._util.arrays import Bools

_FEW_ANSWERS = 50


@with_flag_groups
def train(
    answers: flags.Answers,
    out: ModelOut,
    reading: Reading,
    focus: flags.Focus = None,
    cutoff: flags.Cutoff = None,
    grader: flags.Grader = GraderName.DEFAULT,
    pipeline: options.Pipeline = None,
    synonyms: flags.Synonyms = None,
    min_confidence: flags.MinConfidence = MIN_CONFIDENCE,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Learn a grader from graded answers, and say how well it does on held-out ones."""
    from assessment.grader import GRADERS

    graded = reading.answers(answers)
    marks = reading.second_corpus(focus) if focus else None
    model = GRADERS[grader](
        pipeline=pipeline,
        synonyms=synonyms,
        cutoff=_checked(cutoff, focus),
        min_confidence=min_confidence,
        validate=True,
        seed=seed,
    )
    with located(answers):
        model.fit(graded, focus=marks)
    model.save(out)
    routes = _route_counts(model.by_focus_)
    if routes["answers"] < _FEW_ANSWERS:
        warn(f"with fewer than {_FEW_ANSWERS} graded answers, do not trust the scores")
    if json:
        scores = {f"unseen_{key}": each and asdict(each) for key, each in model.validation_.items()}
        console.say_json(routes | scores)
        return
    console.say(f"Trained on {_describe(routes)}. Cross-validated:\n")
    _say_scores({f"Unseen {key}": each for key, each in model.validation_.items()})
    console.say(f"\nWrote the grader to {out}")


@with_flag_groups
def grade(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="From `assess train`.")],
    answers: flags.Answers,
    out: Annotated[Path, typer.Option(help="The grades: .jsonl, .csv, .tsv or .xlsx.")],
    reading: Reading,
    focus: flags.Focus = None,
    cutoff: flags.Cutoff = None,
    min_confidence: flags.MinConfidence = MIN_CONFIDENCE,
    report: options.Report = None,
    pipeline: MovedPipeline = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Give each answer a verdict and a probability, and flag those that a person should read."""
    from assessment.grader import load_grader
    from assessment.grades.result import check_grades_path

    check_grades_path(out)
    grader = load_grader(model, pipeline=pipeline)
    marks = reading.second_corpus(focus) if focus else None
    if cutoff is None and grader.cutoff is not None and any(s.cost for s in marks or ()):
        warn(f"all focus is used; to do as in training, add --cutoff {grader.cutoff}")
    grader.set_params(cutoff=_checked(cutoff, focus), min_confidence=min_confidence)
    new = reading.answers(answers)
    with located(answers):
        grades = grader.grade(new, focus=marks)
    grades.write(out)
    if report:
        from assessment.grades.page import TITLE, grade_sections
        from focus.report.page import write_page

        write_page(report, TITLE, grade_sections(grades), subtitle=answers.name)
        console.note(f"Report: {report}")
    if seen := int((grades.seen_answer & grades.is_labelled).sum()):
        warn(f"the scores flatter: the grader was trained on {counted(seen, 'answer')} of these")
    routes, scores = _route_counts(grades.by_focus), grades.scores
    counts = {
        "graded_correct": int(grades.correct.sum()),
        "unsure": int(grades.unsure.sum()),
        "to_unseen_questions": int((~grades.seen_question).sum()),
    }
    if json:
        console.say_json(routes | counts | {"scores": scores and asdict(scores)})
        return
    console.say(
        f"Graded {_describe(routes)}; {counts['to_unseen_questions']:,} to unseen questions."
    )
    console.say(
        f"{counts['graded_correct']:,} graded correct; {counts['unsure']:,} flagged as unsure.\n"
    )
    if scores:
        _say_scores({"Against the labels": scores})
        console.say()
    console.say(f"Wrote the grades to {out}")


def _checked(cutoff: float | None, focus: Path | None) -> float | None:
    if cutoff is not None and focus is None:
        raise InputError("--cutoff needs --focus, the consensus that holds the costs")
    return cutoff


def _route_counts(by_focus: "Bools") -> dict[str, int]:
    return {"answers": len(by_focus), "focus": int(by_focus.sum()), "given": int((~by_focus).sum())}


def _describe(routes: Mapping[str, int]) -> str:
    answers = counted(routes["answers"], "answer")
    return f"{answers} (Focus {routes['focus']:,}, Given {routes['given']:,})"


def _say_scores(columns: "Mapping[str, Scores | None]") -> None:
    rows = (
        ("Answers", "answers", ",d"),
        ("Accuracy", "accuracy", SHARE),
        ("Macro-F1", "macro_f1", SHARE),
        ("Log loss", "log_loss", COEFFICIENT),
        ("Calibration error", "calibration_error", COEFFICIENT),
        ("Unsure", "unsure", ",d"),
        ("Accuracy when sure", "accuracy_when_sure", SHARE),
    )
    console.say_table(
        ("", *columns),
        [
            (title, *(shown(getattr(each, key, None), style) for each in columns.values()))
            for title, key, style in rows
        ],
    )
