"""How every entry point treats the terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from usps_srm.common.errors import UserError

INTERRUPTED = 130  # the shell's status after Ctrl-C


@contextmanager
def plain_errors() -> Iterator[None]:
    """No traceback for a user's fault, for Ctrl-C, or for a label that the terminal cannot show."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:  # as after `| head`. Python flushes once more as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        if not error.filename:
            raise
        sys.exit(f"Error: {error.filename}: {error.strerror}.")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
