"""The three ways in which a job can stop early."""


class SetupError(Exception):
    """Something that the user can mend. The message says how."""


class TransientError(Exception):
    """A fault of a service that may be gone on the next attempt."""


class Stopped(Exception):
    """The job was cancelled, overtaken or handed to another worker. The message says why."""
