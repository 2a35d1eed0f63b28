"""From answers and a consensus to the experiment's result. Every text is parsed once."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import msgspec
import numpy as np

from assessment.cases import Case, prepare_cases
from assessment.choices import GraderName
from assessment.cutoffs.result import CutoffExperiment
from assessment.cutoffs.splits import given_splits, paper_splits
from assessment.cutoffs.tables import Tables
from assessment.grader import labelled
from assessment.marked import gold_of, with_focus
from assessment.sides import Evidence
from assessment.synonyms import read_synonyms, senses
from focus._util.errors import InputError, chosen, counted, located, option
from focus._util.files import AnyPath
from focus.data.answers import Answer
from focus.data.corpus import Corpus
from focus.data.cost import uneven_votes_caution
from focus.data.signature import sign

log = logging.getLogger(__name__)


def run_cutoffs(
    answers: Sequence[Answer],
    focus: Corpus,
    *,
    tests: Mapping[str, Sequence[Answer]] | None = None,
    expert: Corpus | None = None,
    predicted: Corpus | None = None,
    grader: str = GraderName.DEFAULT,
    pipeline: str | None = None,
    synonyms: AnyPath | None = None,
    min_votes: int = 2,
    seed: int = 0,
    jobs: int = 1,
) -> CutoffExperiment:
    """Does grading gain from the crowd's focus, and up to which cost?

    `focus` is a consensus. Without `tests`, a fifth of the answers and a fifth of the questions
    are held out in turn. Without `expert`, gold on most of the consensus gives that row.
    """
    name = chosen(GraderName, grader, option("grader"))
    if all(sentence.cost is None for sentence in focus):
        raise InputError(
            "the focus file has no costs; make it with `focuscrowd consensus` "
            "from marks with two or more votes a sentence"
        )
    everything, sizes = labelled(answers), {}
    for title, part in (tests or {}).items():
        with located(title):
            everything += (graded := labelled(part))
        sizes[title] = len(graded)
    log.info("Analysing %s", counted(len(everything), "answer"))
    cases = prepare_cases(everything, pipeline, senses(read_synonyms(synonyms) if synonyms else []))
    marked, cautions = _with_enough_votes(with_focus(cases, focus), focus, min_votes)
    crowd = Evidence.of(marked, name)
    splits = given_splits(crowd.given, sizes) if sizes else paper_splits(crowd.given, seed)
    sources = {"expert": _expert_focus(expert, focus, cases), "predicted": predicted}
    others = {}
    for source, corpus in sources.items():
        if corpus is not None:
            with located(f"{source} focus"):
                marked += (own := with_focus(cases, corpus, source=f"{source} focus"))
            others[source] = Evidence.of(own, name, crowd.given)
    signature = sign(
        None,
        data=_hash(marked),
        grader=name,
        pipeline=pipeline and Path(pipeline).name,
        synonyms=synonyms and Path(synonyms).name,
        split="+".join(map(str, sizes.values())) or "80/20",
        min_votes=min_votes,
        seed=seed,
    )
    tables = Tables(crowd, others, name, seed, jobs)
    return CutoffExperiment(name.value, list(map(tables.of, splits)), cautions, signature)


def _expert_focus(named: Corpus | None, consensus: Corpus, cases: list[Case]) -> Corpus | None:
    """Gold on a few test items of the consensus is too little for a row."""
    if named is not None:
        return gold_of(named) or named
    gold = gold_of(consensus)
    return gold if 2 * sum(c.answer.id in gold.positions for c in cases) >= len(cases) else None


def _with_enough_votes(
    cases: list[Case], consensus: Corpus, min_votes: int
) -> tuple[list[Case], list[str]]:
    """An answer with too few votes loses its cost, and so goes to Given."""
    votes = {s.id: count for s in consensus if (count := s.result.votes) is not None}
    kept = [
        case if votes.get(case.answer.id, min_votes) >= min_votes else replace(case, cost=None)
        for case in cases
    ]
    costed = [case for case in kept if case.cost is not None]
    counts = [votes[case.answer.id] for case in costed if case.answer.id in votes]
    cautions = [caution] if (caution := uneven_votes_caution(np.array(counts))) else []
    if left := len(kept) - sum(case.has_focus for case in costed):
        stranded = sum(not case.has_focus for case in costed)
        cautions.append(
            f"At every cutoff Given takes {counted(left, 'answer')}: {left - stranded:,} with "
            f"fewer than {max(min_votes, 2)} votes and {stranded:,} whose target has no focus."
        )
    return kept, cautions


def _hash(cases: Sequence[Case]) -> str:
    """Of the texts, grades, focus and costs, whatever their order."""

    def line(case: Case) -> bytes:
        passages = [
            (p.id, p.text.text, None if p.focus is None else p.focus.tolist())
            for p in (case.answer, *case.targets)
        ]
        return msgspec.json.encode((case.question.text, case.source.correct, case.cost, passages))

    return sha256(b"\n".join(sorted(map(line, cases)))).hexdigest()[:12]
