"""Where a model runs, and in which precision."""

import torch

from ..schemas.errors import OptionError, SetupError
from .interface import ModelOptions


def choose_device(options: ModelOptions) -> torch.device:
    try:
        device = torch.device(options.device or ("cuda" if torch.cuda.is_available() else "cpu"))
    except RuntimeError:
        raise OptionError(f"--device is cpu, cuda, cuda:N or mps, not {options.device!r}.") from None
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    present = (
        accelerator
        and accelerator.type == device.type
        and (device.index or 0) < torch.accelerator.device_count()
    )
    if device.type != "cpu" and not present:
        raise SetupError(f"PyTorch sees no device {options.device}. Leave out --device to run without it.")
    return device


def choose_dtype(options: ModelOptions, device: torch.device, may_lower: bool = False) -> torch.dtype:
    """`auto` is float32, unless the model is known to bear less (`may_lower`) and the hardware gains."""
    if options.precision != "auto":
        dtype = getattr(torch, options.precision)
    else:
        dtype = torch.bfloat16 if may_lower and is_faster_in_bfloat16(device) else torch.float32
    if dtype == torch.float32:
        use_full_float32(device)
    return dtype


def use_full_float32(device: torch.device) -> None:
    """Switch TF32 off for this process. It keeps 10 bits, and cuDNN's convolutions take it by default."""
    if device.type == "cuda":
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def is_faster_in_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    has_instructions = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return device.type == "cpu" and has_instructions and torch.backends.mkldnn.is_available()
