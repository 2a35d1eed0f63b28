"""The method `calibrated`: an annotator model for token marks, corrected on test items."""
