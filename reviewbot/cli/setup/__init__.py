"""`reviewbot connect`, `disconnect`, `doctor` and `db`."""
