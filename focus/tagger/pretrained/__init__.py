"""Focus from a pretrained model: as it is, or fine-tuned."""
