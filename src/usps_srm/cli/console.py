"""How every entry point treats the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from usps_srm.errors import UserError

INTERRUPTED = 130  # the shell's status after Ctrl-C


@contextmanager
def plain_errors() -> Iterator[None]:
    """No traceback for a user's fault, for Ctrl-C, or for a label that the terminal cannot show."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
