"""`reviewbot hook`."""
