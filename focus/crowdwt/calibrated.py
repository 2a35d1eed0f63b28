"""The names that release 1 exported from here. The model itself is in `focus.models`."""

from focus.models.calibrated.model import Calibrated
from focus.models.calibrated.rates import Rates

__all__ = ["Calibrated", "Rates"]
