"""The flags that every command which routes shares."""

from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from focus.crowdwt.routing.rules import Rules

_PANEL = "When a sentence is settled"
Price = Annotated[float, typer.Option(min=0, help="The price of one vote.")]


@dataclass(frozen=True)
class Stopping:
    min_votes: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="The fewest votes that settle it.",
            show_default=str(Rules.min_votes),
            rich_help_panel=_PANEL,
        ),
    ] = None
    max_votes: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="The most votes that it gets.",
            show_default=str(Rules.max_votes),
            rich_help_panel=_PANEL,
        ),
    ] = None
    cutoff: Annotated[
        float, typer.Option(help="Its cost must be at most this.", rich_help_panel=_PANEL)
    ] = Rules.cutoff
    tolerance: Annotated[
        float,
        typer.Option(
            help="Its expected share of wrong words must be below this.", rich_help_panel=_PANEL
        ),
    ] = Rules.tolerance

    def rules(
        self, seed: int, strategy: str = Rules.strategy, test_share: float = Rules.test_share
    ) -> Rules:
        # A limit that was not given makes way for the one that was.
        least = self.min_votes or min(Rules.min_votes, self.max_votes or Rules.min_votes)
        limits = {"min_votes": least, "max_votes": self.max_votes or max(Rules.max_votes, least)}
        return Rules(**asdict(self) | limits, strategy=strategy, test_share=test_share, seed=seed)
