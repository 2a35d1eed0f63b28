"""The flags that say how votes become a consensus."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

import focus
from focus.cli.flags import options
from focus.cli.flags.gate import GateFlags
from focus.consensus.choices import Method, Ties

if TYPE_CHECKING:
    from focus import Consensus, Corpus


@dataclass(frozen=True)
class ConsensusFlags(GateFlags):
    method: Annotated[
        Method,
        typer.Option(
            help="How votes become labels. We recommend 'calibrated', which weighs each annotator."
        ),
    ] = Method.VOTE
    ties: Annotated[Ties, typer.Option(help="What a tied token becomes.")] = Ties.RANDOM
    ignore_punctuation: Annotated[
        bool,
        typer.Option("--ignore-punctuation", help="Leave punctuation out of cost and agreement."),
    ] = False
    pipeline: options.Pipeline = None
    seed: options.Seed = 0

    def run(self, corpus: "Corpus") -> "Consensus":
        return focus.find_consensus(
            options.with_tests(corpus, self.tests, self.seed),
            method=self.method,
            ties=self.ties,
            gate=self.as_gate(),
            ignore_punctuation=self.ignore_punctuation,
            pipeline=self.pipeline,
            seed=self.seed,
        )
