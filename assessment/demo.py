"""The demo's last stage: the cutoff experiment on the bundled answers."""

from collections.abc import Sequence

from assessment.cutoffs.experiment import run_cutoffs
from assessment.cutoffs.sections import cutoff_sections
from focus.data.answers import Answer
from focus.data.corpus import Corpus
from focus.report.blocks import Section


def grading_sections(answers: Sequence[Answer], consensus: Corpus, *, seed: int) -> list[Section]:
    return cutoff_sections(run_cutoffs(answers, consensus, repeats=1, seed=seed))
