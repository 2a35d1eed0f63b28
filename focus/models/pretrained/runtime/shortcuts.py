"""Two ways to do a model's arithmetic in less time."""

from typing import Any

import torch
from torch import Tensor, nn

# Two products of an input and a weight must add up within 16 bits on AVX2.
_INPUT_LEVELS = 255
_WEIGHT_LEVELS = 63


def has_int8(device: torch.device) -> bool:
    return bool(device.type == "cpu" and "AVX" in torch.backends.cpu.get_cpu_capability())


class Int8Linear(nn.Module):
    """A linear layer in 8-bit integers, with a scale for each piece and for each output.

    PyTorch's dynamic quantisation has one scale per batch, with which a grade would depend on the
    other answers.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.scale = weight.abs().amax(dim=1).clamp(min=1e-12) / _WEIGHT_LEVELS
        rounded = (weight / self.scale[:, None]).round()
        self.packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.sums = rounded.sum(dim=1) * self.scale
        self.bias = linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        lowest = inputs.amin(dim=-1, keepdim=True)
        step = (inputs.amax(dim=-1, keepdim=True) - lowest).clamp(min=1e-6) / _INPUT_LEVELS
        levels = (inputs - (lowest - step / 2)).div_(step).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, 0, self.packed, self.scale, self.zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return product.mul_(step).addcmul_(lowest, self.sums).add_(self.bias)


def quantise(layers: nn.Module) -> None:
    for module in list(layers.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, Int8Linear(child))


def trim_relative_positions(model: nn.Module) -> None:
    """DeBERTa scores every piece against 512 distances. Leave out those that cannot occur."""
    for module in model.modules():
        if hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_trimmed, with_kwargs=True)


def _trimmed(attention: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    table = kwargs["rel_embeddings"]
    middle = len(table) // 2
    reach = attention.pos_ebd_size = min(middle, args[0].shape[1])
    return args, kwargs | {"rel_embeddings": table[middle - reach : middle + reach]}
