"""The strategies, which say how useful one more vote would be.

To add one, subclass `Strategy` in a module here, give it a name in `rules.StrategyName`, and enter
it in one of the two tables below.
"""

from focus.crowdwt.routing.rules import Rules, StrategyName
from focus.crowdwt.routing.strategies.base import Strategy
from focus.crowdwt.routing.strategies.baselines import CostStrategy, RandomStrategy
from focus.crowdwt.routing.strategies.gain import GainStrategy
from focus.crowdwt.routing.strategies.modelled import ModelledStrategy
from focus.crowdwt.routing.strategies.published import PublishedStrategy
from focus.data.corpus import Corpus
from focus.models.token_features import TokenFeatures, token_features

_FROM_VOTES_ALONE: dict[str, type[Strategy]] = {
    StrategyName.COST: CostStrategy,
    StrategyName.RANDOM: RandomStrategy,
}
_WITH_A_MODEL: dict[str, type[ModelledStrategy]] = {
    StrategyName.CROWDWT: GainStrategy,
    StrategyName.CROWDWT_PAPER: PublishedStrategy,
}


def fit_strategy(corpus: Corpus, rules: Rules, features: TokenFeatures | None) -> Strategy:
    if rules.strategy in _FROM_VOTES_ALONE:
        return _FROM_VOTES_ALONE[rules.strategy](corpus, rules)
    return _WITH_A_MODEL[rules.strategy](corpus, rules, features or token_features(corpus))
