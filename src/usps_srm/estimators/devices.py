"""The config's `device`, as a torch device."""

import warnings
from functools import cache

import torch

from usps_srm.common.errors import UserError


def resolve_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if fault := cuda_fault():
        if name == "cuda":
            raise UserError(
                f"device is cuda, but {fault}. "
                "Set device=cpu, or device=auto to use a GPU only where one works."
            )
        warnings.warn(f"The CPU is used, as {fault}.", stacklevel=1)
        return torch.device("cpu")
    return torch.device("cuda")


@cache
def cuda_fault() -> str | None:
    """By trying. A card that is too old for this torch is "available", but runs no kernel."""
    if not torch.cuda.is_available():
        return f"torch {torch.__version__} finds no CUDA device on this machine"
    try:
        square = torch.ones(2, 2, device="cuda")
        (square @ square).sum().item()
    except Exception as error:  # CUDA's failures have no common class
        reason = str(error).strip().partition("\n")[0]
        return f"torch {torch.__version__} cannot compute on this GPU ({reason})"
    return None
