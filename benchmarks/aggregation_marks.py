"""Every method and peer on the sets of token marks: python -m benchmarks.aggregation_marks DATA"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.stats import spearmanr

import focus
from benchmarks.aggregation_peers import PEERS, print_table, token_votes
from focus import Corpus
from focus._util.arrays import Floats
from focus._util.seeded_random import draw
from focus.consensus.choices import Method
from focus.consensus.methods import Estimate
from focus.evaluation import scores
from focus.evaluation.intervals import resample, resampling_units
from focus.evaluation.methods import agreement, estimate_again, log_loss, paired, sentence_counts
from focus.evaluation.scored import Scored
from focus.models.linear import reported

DRAWS = 10
Sets = dict[str, Corpus]


def counts_of(scored: Scored, estimate: Estimate) -> Floats:
    """Per sentence, with zeros for those that are not scored."""
    return sentence_counts(scored, estimate) * scored.is_scored[:, None]


def cell(counts: Floats) -> str:
    total = counts.sum(axis=0)
    return f"{100 * scores.f1(total):.1f} / {100 * agreement(total):.1f} / {log_loss(total):.3f}"


def f1_gain(corpus: Corpus, counts: Floats, baseline: Floats) -> str:
    gold, units = corpus.has_gold, resampling_units(corpus)
    ours, theirs = (
        np.vstack([table.sum(axis=0), resample(table[gold], units[gold], seed=0)])
        for table in (counts, baseline)
    )
    score = paired(scores.f1, ours, theirs)
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*100 * np.r_[score.gain, score.gain_interval])


def without_gold(sets: Sets, pipeline: str | None) -> None:
    columns = []
    for corpus in sets.values():
        scored, frame = Scored(focus.find_consensus(corpus)), token_votes(corpus)
        tokens = range(corpus.token_starts[-1])
        estimates = {
            name: Estimate(reported(peer(frame)[1].reindex(tokens, fill_value=0.5).to_numpy()))
            for name, peer in PEERS.items()
        }
        for method in (Method.DAWID_SKENE, Method.WBM, Method.CALIBRATED):
            estimates[f"`{method}`"] = estimate_again(scored.consensus, method)
        if pipeline:
            richer = focus.find_consensus(corpus, method=Method.CALIBRATED, pipeline=pipeline)
            estimates["`calibrated` with a pipeline"] = Estimate(richer.probability)
        counts = {name: counts_of(scored, estimate) for name, estimate in estimates.items()}
        best = max(PEERS, key=lambda name: scores.f1(counts[name].sum(axis=0)))
        column = {name: cell(table) for name, table in counts.items()}
        gain = f1_gain(corpus, counts["`calibrated`"], counts[best])
        columns.append(column | {"`calibrated` less the best peer, F1": gain})
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_table("No gold: F1 / accuracy / log loss", ["method", *sets], rows)


def thinned(corpus: Corpus, votes: int | None, seed: int) -> Corpus:
    """At most so many random votes on each sentence but the test items."""

    def kept(sentence: focus.Sentence) -> dict:
        names = sorted(sentence.marks, key=lambda name: draw(seed, sentence.id, name))
        return {name: sentence.marks[name] for name in names[:votes]}

    return Corpus(s if s.test or not votes else replace(s, marks=kept(s)) for s in corpus)


def over_draws(corpus: Corpus, tests: int, votes: int | None) -> Iterator[Scored]:
    for seed in range(DRAWS if tests or votes else 1):
        drawn = thinned(corpus.with_tests(tests, seed=seed), votes, seed)
        yield Scored(focus.find_consensus(drawn, method=Method.CALIBRATED))


def against_vote(corpus: Corpus, tests: int, votes: int | None) -> str:
    if tests > corpus.has_gold.sum() / 2:
        return "–"
    methods = (Method.CALIBRATED, Method.VOTE, Method.DAWID_SKENE)
    ours, vote, dawid_skene = sum(
        np.array([counts_of(scored, estimate_again(scored.consensus, m)) for m in methods])
        for scored in over_draws(corpus, tests, votes)
    )
    losses = (f"{log_loss(table.sum(axis=0)):.3f}" for table in (ours, vote, dawid_skene))
    f1 = 100 * scores.f1(ours.sum(axis=0))
    return f"{f1:.1f}, {f1_gain(corpus, ours, vote)}; {' / '.join(losses)}"


def with_tests(sets: Sets) -> None:
    settings = [(tests, None) for tests in (5, 20, 50, 100)]
    settings += [(tests, votes) for votes in (3, 1) for tests in (0, 20, 100)]
    rows = (
        [str(tests), str(votes or "all"), *(against_vote(c, tests, votes) for c in sets.values())]
        for tests, votes in settings
    )
    title = "`calibrated`: F1, less the vote's; log loss of it / the vote / Dawid-Skene"
    print_table(title, ["test items", "votes", *sets], rows)


def ranking(corpus: Corpus, tests: int) -> str:
    if tests > corpus.has_gold.sum() / 2:
        return "–"
    correlations = []
    for scored in over_draws(corpus, tests, None):
        keep, consensus = scored.is_scored & scored.has_cost, scored.consensus
        actual = scores.agreement(scored.confusion)[keep]
        guesses = (consensus.expected_agreement, -consensus.cost)
        correlations.append([spearmanr(guess[keep], actual).statistic for guess in guesses])
    return "{:.2f} / {:.2f}".format(*np.mean(correlations, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds marks/")
    parser.add_argument("--pipeline", help="an English spaCy pipeline, for one more row")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", focus.FocusWarning)
    files = sorted((arguments.data / "marks").glob("*.jsonl*"))
    corpora = {path.name.split(".")[0]: focus.read(path) for path in files}
    sets = {name: corpus for name, corpus in corpora.items() if corpus.has_gold.any()}
    with_tests(sets)
    print_table(
        "Rank correlation with a sentence's agreement: `expected_agreement` / cost",
        ["test items", *sets],
        ([str(tests), *(ranking(c, tests) for c in sets.values())] for tests in (0, 20, 100)),
    )
    without_gold(sets, arguments.pipeline)


if __name__ == "__main__":
    main()
