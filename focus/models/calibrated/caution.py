"""Where three good annotators vote, it takes strong evidence to side with one of them."""

import numpy as np

from focus._util.arrays import Floats, ratio
from focus.data.votes import Votes
from focus.models.calibrated.correlation import FEW_VOTES

# The margin, in log odds, grows to this as the crowd's agreement on marks crosses the range.
_MARGIN = 1.5
_AGREEMENT_RANGE = (0.6, 0.75)
# The margin only keeps a token from becoming focus. It pushes none below these log odds.
_FLOOR = -1.0


def with_minority_margin(log_odds: Floats, votes: Votes, weight: float) -> Floats:
    """Lower the log odds of tokens that one voter of three marked, by `weight` of the margin.

    In a poor crowd a lone mark is mostly something that the others missed. In a good one it is
    mostly a wider habit, and three votes cannot show whose habit is the experts'.
    """
    marking, voters = votes.focus_counts, votes.per_token
    confirmed = (marking * (marking - 1) / np.maximum(voters - 1, 1)).sum(keepdims=True)
    # The chance that another annotator confirms a mark.
    agreement = np.nan_to_num(ratio(confirmed, marking[voters > 1].sum(keepdims=True)))
    margin = weight * np.interp(agreement, _AGREEMENT_RANGE, (0, _MARGIN))
    lowered = np.minimum(log_odds, np.maximum(log_odds - margin, _FLOOR))
    return np.where((voters == FEW_VOTES) & (marking <= 1), lowered, log_odds)
