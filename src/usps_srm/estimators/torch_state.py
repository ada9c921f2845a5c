"""Keeps what a caller has set in torch out of our results, and ours out of the caller's program."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

import torch

from usps_srm.estimators.devices import resolve_device


@contextmanager
def computing_on(name: str) -> Iterator[torch.device]:
    """Gives the device. Inside, torch tracks gradients and works in full single precision."""
    with ExitStack() as stack:
        stack.enter_context(_SINGLE_PRECISION)
        device = resolve_device(name)
        if device.type == "cuda":
            stack.enter_context(_REPEATABLE_CUDNN)
        # Each thread has its own of the rest.
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        stack.enter_context(torch.autocast(device.type, enabled=False))
        if torch.empty(0).device.type != "cpu":  # only then, as it slows every operation
            stack.enter_context(torch.device("cpu"))
        yield device


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """For a user's code, which draws from torch's global generators. They are then put back.

    Threads take turns, as they would otherwise draw each other's numbers.
    """
    cards = [torch.cuda.current_device()] if device.type == "cuda" else []
    with _GENERATORS, torch.random.fork_rng(devices=cards):
        torch.default_generator.manual_seed(seed)  # torch.manual_seed would seed every card too
        if cards:
            torch.cuda.manual_seed(seed)
        yield


class _ProcessWide:
    """A setting that threads share: the first to enter makes it, the last to leave undoes it."""

    def __init__(self, setting: Callable[[], AbstractContextManager]) -> None:
        self.setting, self.users = setting, 0
        self.lock, self.undo = threading.Lock(), ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.undo.enter_context(self.setting())
            self.users += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.undo.close()


@contextmanager
def _single_precision() -> Iterator[None]:
    with ExitStack() as undo:
        undo.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
        with suppress(
            RuntimeError
        ):  # torch will not say, once a backend has a precision of its own
            if (precision := torch.get_float32_matmul_precision()) != "highest":
                undo.callback(torch.set_float32_matmul_precision, precision)
                torch.set_float32_matmul_precision("highest")
        yield


_GENERATORS = threading.RLock()
_SINGLE_PRECISION = _ProcessWide(_single_precision)
_REPEATABLE_CUDNN = _ProcessWide(
    lambda: torch.backends.cudnn.flags(
        enabled=True, benchmark=False, deterministic=True, allow_tf32=False
    )
)
