"""The grader and the tagger with pretrained models."""
