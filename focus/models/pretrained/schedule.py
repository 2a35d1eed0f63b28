"""How long and how fast a model is fine-tuned."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """A small training set gets more than `epochs`, up to `most_epochs`, to reach `steps`."""

    rate: float
    epochs: int
    most_epochs: int
    steps: int
    batch_size: int = 16

    def epochs_for(self, windows: int) -> int:
        wanted = round(self.steps * self.batch_size / windows)
        return min(max(wanted, self.epochs), self.most_epochs)
