"""What the package raises."""


class Error(Exception):
    """Bad input, a file that cannot be used, or a device that failed. The message names the cause."""

    __module__ = "quern"


class RunWarning(UserWarning):
    """Trouble that does not end a run, such as a line of a file that was skipped."""

    __module__ = "quern"
