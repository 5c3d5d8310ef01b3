"""The GitHub App: what it must be allowed, its creation, and its state."""
