"""Running and fine-tuning a model with PyTorch. NumPy arrays go in and come out."""
