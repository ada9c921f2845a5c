"""The one exception that is shown to users without a traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_OF_THE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM)


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and, if it can, the fix."""


@contextmanager
def plain_os_errors() -> Iterator[None]:
    """A full or read-only disk is the user's to mend."""
    try:
        yield
    except OSError as error:
        if error.errno not in _OF_THE_DISK:
            raise
        raise UserError(f"{error.filename or 'cannot write'}: {error.strerror}.") from error
