"""Refuse weights that don't fit a model, and name those that do by a hash."""

import hashlib
from collections.abc import Collection, Mapping, Sequence

import torch

from ..schemas.errors import InputError

NEVER_NEEDED = r"position_ids$"  # an index that older versions of transformers saved with the weights
_KEYS_SHOWN = 8

Misshapen = tuple[str, Sequence[int], Sequence[int]]  # a key, its shape in the file, the shape needed


def refuse_misfits(
    source: str,
    model: str,
    missing: Collection[str] = (),
    misshapen: Collection[Misshapen] = (),
    unused: Collection[str] = (),
) -> None:
    shapes = [f"{key} is {list(found)}, not {list(needed)}" for key, found, needed in misshapen]
    faults = {"missing": missing, "of the wrong shape": shapes, "that nothing uses": unused}
    listed = [f"{len(keys)} {fault} ({_first(keys)})" for fault, keys in faults.items() if keys]
    if not listed:
        return
    remedy = "Check that the file is of this family and size, and has its matching head (`vlfoil models`)"
    if any("lora" in key.lower() for key in unused):
        remedy = "Merge the LoRA weights into the base weights, or score the model through a plug-in"
    raise InputError(source, "", f"the weights don't fit {model}: {'; '.join(listed)}", remedy)


def _first(keys: Collection[str]) -> str:
    more = f", and {len(keys) - _KEYS_SHOWN} more" if len(keys) > _KEYS_SHOWN else ""
    return ", ".join(sorted(keys)[:_KEYS_SHOWN]) + more


def weights_hash(module: torch.nn.Module) -> str:
    """The SHA-256 of a module's weights, whatever file format they came in."""
    return state_hash(module.state_dict())


def state_hash(state: Mapping[str, object], dtype: torch.dtype | None = None) -> str:
    """With `dtype`, the hash that the weights would have if they were loaded in it."""
    digest = hashlib.sha256()
    for name, tensor in sorted(state.items()):
        if isinstance(tensor, torch.Tensor):
            digest.update(f"{name}{list(tensor.shape)}".encode())
            digest.update(tensor_bytes(tensor.to(dtype) if tensor.is_floating_point() else tensor))
    return digest.hexdigest()


def tensor_bytes(tensor: torch.Tensor) -> memoryview:
    if tensor.is_meta:  # offloaded, with no values here
        return memoryview(b"")
    plain = tensor.dequantize() if tensor.is_quantized else tensor.detach().to_dense()
    return plain.cpu().contiguous().flatten().view(torch.uint8).numpy().data
