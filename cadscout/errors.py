"""The errors that users see: one line that names the cause."""


class CadscoutError(Exception):
    """The job could not be done. A command prints the message and exits with 1."""


class InputError(CadscoutError, ValueError):
    """What the user gave is missing, malformed or ambiguous. A command exits with 2."""
