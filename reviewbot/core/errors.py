"""The ways in which a job can stop early."""


class SetupError(Exception):
    """Something that the user can mend. The message says how."""


class TransientError(Exception):
    """A fault of a service that may be gone on the next attempt."""

    # How long the service has asked to be left alone.
    wait_seconds = 0.0


class Stopped(Exception):
    """The job was cancelled, or handed to another worker."""


class BudgetSpent(Stopped):
    """A command's own budget has no room for this work."""

    def __init__(self) -> None:
        super().__init__("the budget ran out")


class JobObsolete(Stopped):
    """The job is no longer wanted, as after a newer push. The message says why."""
