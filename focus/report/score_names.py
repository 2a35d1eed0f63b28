"""What the page and the terminal call each headline score, and how they show it."""

from typing import TYPE_CHECKING, NamedTuple

from focus.report.blocks import COEFFICIENT, SHARE, shown, shown_interval

if TYPE_CHECKING:
    from focus import Evaluation


class ScoreName(NamedTuple):
    title: str
    number_format: str
    meaning: str


SCORE_NAMES = {
    "agreement": ScoreName("Token agreement with gold", SHARE, "tokens labelled as in the gold"),
    "precision": ScoreName("Token precision", SHARE, "the crowd's focus tokens that are gold"),
    "recall": ScoreName("Token recall", SHARE, "gold focus tokens that the crowd found"),
    "f1": ScoreName("Token F1", SHARE, "the harmonic mean of those two"),
    "span_precision": ScoreName("Span precision", SHARE, "the crowd's spans with both ends exact"),
    "span_recall": ScoreName("Span recall", SHARE, "gold spans found with both ends exact"),
    "span_f1": ScoreName("Span F1", SHARE, "the harmonic mean of those two"),
    "kappa": ScoreName("Cohen's kappa with gold", COEFFICIENT, "agreement with gold beyond chance"),
    "alpha": ScoreName("Krippendorff's alpha", COEFFICIENT, "agreement in the crowd beyond chance"),
    "mean_cost": ScoreName("Mean Consensus Cost", COEFFICIENT, "0 is unanimous, 1 an even split"),
}
_FEW_UNITS = 20


def interval_cautions(result: "Evaluation") -> list[str]:
    units = result.counts.resampled_units
    if not 0 < units < _FEW_UNITS:
        return []
    return [f"The intervals rest on too few sentences or groups to trust: {units}."]


def headline_scores(result: "Evaluation") -> list[tuple[str, str, str]]:
    """Each one's title and value, with its interval or the reason why it is undefined."""
    rows = []
    against_gold = (
        ("agreement", "f1", "kappa") if result.sentences.consensus.corpus.has_gold.any() else ()
    )
    for name in (*against_gold, "alpha", "mean_cost"):
        title, number_format, _ = SCORE_NAMES[name]
        if name in result.undefined:
            rows.append((title, "undefined", result.undefined[name]))
        else:
            bounds = shown_interval(result.intervals.get(name), number_format)
            rows.append((title, shown(getattr(result, name), number_format), bounds))
    return rows
