"""`reviewbot jobs`, `show`, `dismiss`, `rereview` and `cancel`."""
