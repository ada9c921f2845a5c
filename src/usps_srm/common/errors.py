"""The one exception that is shown to users without a traceback."""


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and, if it can, the fix."""
