"""A self-hosted AI code reviewer for GitLab."""

__version__ = "0.1.0"
