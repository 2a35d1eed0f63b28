"""Pretrained encoders, for the extra `neural`. Only `runtime` imports PyTorch."""
