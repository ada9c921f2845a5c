"""The config's `device`, as a torch device."""

import torch

from usps_srm.errors import UserError


def resolve_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UserError(
            f"device is cuda, but torch {torch.__version__} finds no CUDA device on this machine. "
            "Set device=cpu, or device=auto to use a GPU only where there is one."
        )
    torch.backends.cudnn.deterministic = True
    torch.backends.cudnn.allow_tf32 = False  # full single precision, as on the CPU
    return torch.device("cuda")
