"""The ways in which a job can stop early."""


class SetupError(Exception):
    """Something that the user can mend. The message says how."""


class TransientError(Exception):
    """A fault of a service that may be gone on the next attempt."""


class Stopped(Exception):
    """The job was cancelled, or handed to another worker."""


class Overtaken(Stopped):
    """The merge request has moved on, so the job must end. The message says how."""
