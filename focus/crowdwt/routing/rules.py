"""The settings of a collection. Free of heavy imports, since `--help` lists them."""

from dataclasses import dataclass
from enum import StrEnum

from focus._util.errors import InputError
from focus.consensus.choices import chosen


class StrategyName(StrEnum):
    CROWDWT = "crowdwt"
    CROWDWT_PAPER = "crowdwt-paper"
    COST = "cost"
    RANDOM = "random"


STRATEGIES = tuple(name.value for name in StrategyName)


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Which strategy asks, and when a sentence has had enough votes.

    A sentence is settled at `max_votes`, or once it has `min_votes`, its cost is at most `cutoff`
    and its expected share of wrong tokens is below `tolerance`. `cost` ignores the tolerance;
    `random` and pilot sentences always take `max_votes`. `test_share` of each annotator's
    assignments are test items.
    """

    strategy: str = StrategyName.CROWDWT
    min_votes: int = 2
    max_votes: int = 11
    cutoff: float = 0.25
    tolerance: float = 0.03
    test_share: float = 0.2
    seed: int = 0

    def __post_init__(self) -> None:
        chosen(StrategyName, self.strategy)
        if self.min_votes < 1:
            raise InputError(f"the least number of votes must be 1 or more, not {self.min_votes}")
        if self.max_votes < self.min_votes:
            raise InputError(
                f"the most votes for a sentence ({self.max_votes}) "
                f"cannot be below the least ({self.min_votes})"
            )
        for name, share in (("cutoff", self.cutoff), ("tolerance", self.tolerance)):
            if not 0 <= share <= 1:
                raise InputError(f"the {name} must be from 0 to 1, not {share}")
        if not 0 <= self.test_share < 1:
            raise InputError(
                f"the share of test items must be at least 0 and below 1, not {self.test_share}"
            )
